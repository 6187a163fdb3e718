//! Money, as reports show it.

use domain::{
    audit::{Money, Takings},
    money::{Currency, major_units_of},
};

use super::document::Block;
use crate::terminal::count;

/// Such as `1,499.00 CNY`.
pub fn amount(minor: u64, code: &str) -> String {
    let major = major_units_of(minor, code).to_string();
    let (whole, fraction) = major.split_at(major.find('.').unwrap_or(major.len()));
    format!("{}{fraction} {code}", whole.parse::<u64>().map_or(whole.into(), count))
}

/// The sale's own currency, and then any other in which somebody has paid.
pub fn money_blocks(takings: &Takings, currency: Currency) -> Vec<Block> {
    let facts = |money: &Money, code: &str| {
        let rows = [
            ("Received", money.received),
            ("Kept", money.kept),
            ("Refunded", money.refunded),
            ("Still to refund", money.refunds_due),
        ];
        Block::Facts(rows.map(|(name, minor)| (name, amount(minor, code))).into())
    };
    let others = takings.other_currencies.iter().map(|(code, money)| facts(money, code));
    [facts(&takings.money, currency.code())].into_iter().chain(others).collect()
}
