//! Values that the unit tests share.

use jiff::{SignedDuration, Timestamp};

use crate::{
    contact::{Contact, Identifier, Identity},
    eligibility::Eligibility,
    key::SaleKey,
    money::Currency,
    order::Order,
    phone::Phone,
    refund::Payment,
    sale::Sale,
    stock::Allocation,
    terms::{Admission, Item, Limits, Terms},
};

pub fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

pub fn sale(stocks: &[u32]) -> Sale {
    Sale::new(terms(stocks), SaleKey::new([7; 32]), None)
}

/// A draw that runs from second 100 to second 200.
pub fn terms(stocks: &[u32]) -> Terms {
    let item = |(index, &stock)| Item {
        id: format!("item{index}").parse().unwrap(),
        name: "Item".into(),
        price: 100,
        stock,
    };
    Terms {
        id: "sale".parse().unwrap(),
        title: "Sale".into(),
        starts_at: at(100),
        ends_at: at(200),
        timezone: None,
        currency: Currency::CNY,
        pay_within: SignedDuration::from_secs(10),
        pay_grace: SignedDuration::from_secs(2),
        max_per_buyer: 2,
        admission: Admission::Draw,
        entries_open_at: None,
        identity: Identity::Phone,
        eligibility: Eligibility::default(),
        phone_region: None,
        items: stocks.iter().enumerate().map(item).collect(),
        limits: Limits::default(),
    }
}

pub fn contact() -> Contact {
    Contact {
        mail: None,
        sub: "u1".into(),
        identifier: Identifier::Phone(Phone::parse("+8613800138000", None).unwrap()),
    }
}

/// One unit at 100, to be paid by second 110 and expiring at 112.
pub fn unpaid(sale: &Sale) -> Order {
    let allocations = vec![Allocation { shard: 0, units: 1 }];
    Order::pending(sale, &sale.terms.items[0], contact(), allocations, at(100)).written(at(100))
}

pub fn payment(id: &str, amount: u64) -> Payment {
    Payment { payment_id: id.into(), amount, currency: "CNY".into() }
}
