//! Sales to test with.

use domain::{
    contact::Identity,
    eligibility::Eligibility,
    money::Currency,
    phone::Region,
    terms::{Admission, Item, Limits, Terms},
};
use jiff::{SignedDuration, Timestamp};

pub const SALE: &str = "sale";
pub const PRICE: u64 = 149_900;

/// A plain race for items `a`, `b` and so on, with the limits off.
pub fn race(stocks: &[u32], starts_at: Timestamp) -> Terms {
    let item = |(letter, &stock): (char, &u32)| Item {
        id: letter.to_string().parse().unwrap(),
        name: format!("Item {letter}"),
        price: PRICE,
        stock,
    };
    Terms {
        id: SALE.parse().unwrap(),
        title: "A sale".into(),
        entries_open_at: None,
        starts_at,
        ends_at: starts_at + SignedDuration::from_hours(1),
        timezone: None,
        currency: Currency::CNY,
        pay_within: SignedDuration::from_mins(15),
        pay_grace: SignedDuration::ZERO,
        max_per_buyer: 3,
        admission: Admission::FirstCome,
        identity: Identity::Phone,
        eligibility: Eligibility::default(),
        phone_region: Some(Region::CN),
        items: ('a'..).zip(stocks).map(item).collect(),
        limits: Limits {
            buyer_interval: SignedDuration::ZERO,
            address_per_minute: 0,
            ..Limits::default()
        },
    }
}

/// The same items with every default: a draw, one unit each, and the limits on.
pub fn draw(stocks: &[u32], starts_at: Timestamp) -> Terms {
    Terms {
        admission: Admission::Draw,
        max_per_buyer: 1,
        limits: Limits::default(),
        pay_grace: SignedDuration::from_secs(30),
        ..race(stocks, starts_at)
    }
}

pub fn phone(number: u32) -> String {
    format!("+86138{number:08}")
}
