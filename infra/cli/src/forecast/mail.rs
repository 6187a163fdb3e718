//! Whether winners can be told in time to pay.

use domain::terms::Terms;
use jiff::SignedDuration;
use serde::Serialize;

/// The last winner should lose no more than this share of their time to pay.
const TOLERABLE_SHARE: f64 = 0.1;

/// What SES usually allows an account that has just left its sandbox.
const USUAL_DAILY_QUOTA: u32 = 50_000;

#[derive(Debug, Serialize)]
pub struct Mailing {
    /// If each takes one unit.
    pub winners: u32,
    pub per_second: u32,
    /// Until the last of them has been sent their mail.
    pub seconds: u32,
    pub advice: Vec<String>,
}

impl Mailing {
    pub fn new(terms: &Terms, buyers: Option<u32>, per_second: u32) -> Self {
        let stock: u32 = terms.items.iter().map(|item| item.stock).sum();
        let winners = stock.min(buyers.unwrap_or(stock));
        let seconds = winners.div_ceil(per_second);
        let mut advice = Vec::new();
        let tolerable = terms.pay_within.as_secs_f64() * TOLERABLE_SHARE;
        if f64::from(seconds) > tolerable {
            advice.push(format!(
                "That is over a tenth of their {:#} to pay. Ask SES for {} mails a second, or raise \
                 pay_within to {:#}.",
                terms.pay_within,
                (f64::from(winners) / tolerable).ceil(),
                SignedDuration::from_mins((f64::from(seconds) / TOLERABLE_SHARE / 60.0).ceil() as i64),
            ));
        }
        // Each hears that they must pay, and then that they have paid or are too late.
        if 2 * winners > USUAL_DAILY_QUOTA {
            advice.push(format!("Ask SES for a daily quota of at least {} mails.", 3 * winners));
        }
        Self { winners, per_second, seconds, advice }
    }
}
