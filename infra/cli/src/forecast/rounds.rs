//! What absent winners cost a draw.
//!
//! A winner who does not pay holds their units for `pay_within` and `pay_grace`, and only then do
//! those go to the next in line. So a sale has room for a fixed number of rounds. If a share `p` of
//! each round's winners never pay, `stock × p^rounds` units are still unsold at the end.

use domain::terms::Terms;
use jiff::SignedDuration;
use serde::Serialize;

/// The shares of absent winners that are shown, in percent. The advice is for the middle one.
const ABSENT_PERCENT: [u32; 3] = [20, 50, 80];

/// A winner who has closed the page must first be told, and then find a moment to pay.
const SHORT_TIME_TO_PAY: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Serialize)]
pub struct Rounds {
    pub count: u32,
    pub stock: u32,
    pub unsold: [Unsold; 3],
    pub advice: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Unsold {
    pub absent_percent: u32,
    pub units: u32,
}

impl Rounds {
    pub fn new(terms: &Terms) -> Self {
        let stock = terms.items.iter().map(|item| item.stock).sum();
        let round = terms.pay_within + terms.pay_grace;
        // An order that is made before the end can still be paid after it.
        let count =
            terms.ends_at.duration_since(terms.starts_at).div_duration_f64(round).ceil() as u32;
        let unsold_after = |rounds: u32, absent_percent: u32| {
            (f64::from(stock) * (f64::from(absent_percent) / 100.0).powf(rounds.into())).round()
                as u32
        };

        let mut advice = Vec::new();
        let needed =
            (1..).find(|&rounds| unsold_after(rounds, ABSENT_PERCENT[1]) == 0).unwrap_or(1);
        if count < needed {
            let length = SignedDuration::from_mins(
                (round * needed as i32).as_secs().cast_unsigned().div_ceil(60).cast_signed(),
            );
            advice.push(format!(
                "To sell everything with half of the winners absent, it needs {needed} rounds: \
                 move ends_at to at least {length:#} after the start."
            ));
        }
        if terms.pay_within < SHORT_TIME_TO_PAY {
            advice.push(format!(
                "A winner who has closed the page is unlikely to pay within {:#}, and then has no \
                 second try. Raise pay_within to {SHORT_TIME_TO_PAY:#} or more, and have winners \
                 told, by MailFrom or by the shop.",
                terms.pay_within
            ));
        }
        let unsold = ABSENT_PERCENT.map(|absent_percent| Unsold {
            absent_percent,
            units: unsold_after(count, absent_percent),
        });
        Self { count, stock, unsold, advice }
    }
}
