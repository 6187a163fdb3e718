//! A sale: the terms that its operator wrote, and what has happened to it since.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    ids::{ItemId, OrderId, SaleId},
    key::{SaleKey, Ticket},
    money::Currency,
    phone::{Phone, Region},
    stock::{self, Layout},
};

const TICKETS_OUTLIVE_SALE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// What every request needs. It is kept small, since each instance reads it once a second.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub id: SaleId,
    pub title: String,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub currency: Currency,
    pub pay_within: SignedDuration,
    pub pay_grace: SignedDuration,
    pub max_per_buyer: u32,
    pub admission: Admission,
    pub phone_region: Option<Region>,
    pub items: Vec<Item>,
    pub limits: Limits,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    pub name: String,
    pub price: u64,
    pub stock: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Admission {
    #[default]
    Draw,
    FirstCome,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub orders_per_second: u32,
    pub buyer_interval: SignedDuration,
    /// 0 turns the limit off.
    pub address_per_minute: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            orders_per_second: 500,
            buyer_interval: SignedDuration::from_secs(5),
            address_per_minute: 120,
        }
    }
}

/// What only the buyer's page needs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// Markdown.
    pub description: String,
    pub images: BTreeMap<ItemId, String>,
    pub reviews: Vec<Review>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub author: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sale {
    pub terms: Terms,
    pub key: SaleKey,
    /// Every write is conditional on it, so an edit and the opening cannot both win.
    pub version: u64,
    pub opening: Option<Opening>,
    pub paused: bool,
    pub resumed_at: Option<Timestamp>,
    /// Set when the operator ends the sale ahead of `ends_at`.
    pub ended_at: Option<Timestamp>,
    /// Ended, with no order pending or unpaid, so there is nothing left to sweep.
    pub settled: bool,
    pub purged: bool,
}

/// What the opening fixes for good.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    /// How many entered before it.
    pub drawn: u32,
    /// The number of stock shards of each item.
    shards: Vec<u16>,
}

/// As much of a sale's state as can be told without counting stock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Upcoming,
    Selling,
    Paused,
    Ended,
}

impl Terms {
    pub fn item_index(&self, id: &ItemId) -> Option<usize> {
        self.items.iter().position(|item| item.id == *id)
    }
}

impl Sale {
    pub fn new(terms: Terms, key: SaleKey) -> Self {
        Self {
            terms,
            key,
            version: 1,
            opening: None,
            paused: false,
            resumed_at: None,
            ended_at: None,
            settled: false,
            purged: false,
        }
    }

    pub fn id(&self) -> &SaleId {
        &self.terms.id
    }

    pub fn ends_at(&self) -> Timestamp {
        self.ended_at.unwrap_or(self.terms.ends_at)
    }

    pub fn phase(&self, now: Timestamp) -> Phase {
        if self.ended_at.is_some() || now >= self.terms.ends_at {
            Phase::Ended
        } else if self.paused {
            Phase::Paused
        } else if self.opening.is_none() {
            Phase::Upcoming
        } else {
            Phase::Selling
        }
    }

    pub fn is_due_to_open(&self, now: Timestamp) -> bool {
        self.phase(now) == Phase::Upcoming && now >= self.terms.starts_at
    }

    /// How an item's stock is split. Until the opening there is no stock to take.
    pub fn layout(&self, item_index: usize) -> Option<Layout> {
        let shards = self.opening.as_ref()?.shards[item_index];
        Some(Layout { stock: self.terms.items[item_index].stock, shards })
    }

    /// Every item that has stock to take, with its layout.
    pub fn layouts(&self) -> impl Iterator<Item = (&Item, Layout)> {
        let items = self.terms.items.iter().enumerate();
        items.filter_map(|(index, item)| Some((item, self.layout(index)?)))
    }

    pub fn order_id(&self, phone: &Phone) -> OrderId {
        OrderId { sale: self.id().clone(), buyer: self.key.buyer(phone) }
    }

    pub fn verify_ticket(&self, text: &str, now: Timestamp) -> Option<Ticket> {
        let lapsed = now.duration_since(self.ends_at()) > TICKETS_OUTLIVE_SALE;
        self.key.verify_ticket(text).filter(|_| !lapsed)
    }

    pub fn opened(&self, drawn: u32) -> Self {
        let opening = Opening { drawn, shards: stock::shard_counts(&self.terms) };
        Self { opening: Some(opening), ..self.next() }
    }

    pub fn paused(&self) -> Self {
        Self { paused: true, ..self.next() }
    }

    pub fn resumed(&self, now: Timestamp) -> Self {
        Self { paused: false, resumed_at: Some(now), ..self.next() }
    }

    /// Ending also lifts a pause, which would otherwise keep unpaid orders from ever expiring.
    pub fn ended(&self, now: Timestamp) -> Self {
        let next = if self.paused { self.resumed(now) } else { self.next() };
        Self { ended_at: Some(self.ends_at().min(now)), ..next }
    }

    pub fn settled(&self) -> Self {
        Self { settled: true, ..self.next() }
    }

    /// With the old key gone, no buyer id that remains can be matched to a phone.
    pub fn purged(&self, key: SaleKey) -> Self {
        Self { key, purged: true, ..self.next() }
    }

    pub(crate) fn next(&self) -> Self {
        Self { version: self.version + 1, ..self.clone() }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// Runs from second 100 to second 200.
    pub fn sale(stocks: &[u32]) -> Sale {
        let item = |(index, &stock)| Item {
            id: format!("item{index}").parse().unwrap(),
            name: "Item".into(),
            price: 100,
            stock,
        };
        let terms = Terms {
            id: "sale".parse().unwrap(),
            title: "Sale".into(),
            starts_at: at(100),
            ends_at: at(200),
            currency: Currency::CNY,
            pay_within: SignedDuration::from_secs(10),
            pay_grace: SignedDuration::from_secs(2),
            max_per_buyer: 2,
            admission: Admission::Draw,
            phone_region: None,
            items: stocks.iter().enumerate().map(item).collect(),
            limits: Limits::default(),
        };
        Sale::new(terms, SaleKey::new([7; 32]))
    }

    #[test]
    fn a_sale_opens_only_while_it_is_neither_paused_nor_over() {
        let sale = sale(&[1]);
        assert!(!sale.is_due_to_open(at(99)));
        assert!(sale.is_due_to_open(at(100)));
        assert!(!sale.paused().is_due_to_open(at(100)));
        assert!(!sale.opened(0).is_due_to_open(at(100)));
        assert!(!sale.is_due_to_open(at(200)));
    }

    #[test]
    fn tickets_work_until_a_week_after_the_end() {
        let sale = sale(&[1]);
        let contact = crate::order::tests::contact();
        let ticket = Ticket { contact, standing: crate::line::Standing::Place(0) };
        let text = sale.key.sign_ticket(&ticket);
        assert!(sale.verify_ticket(&text, at(200 + 7 * 86_400)).is_some());
        assert!(sale.verify_ticket(&text, at(201 + 7 * 86_400)).is_none());
    }
}
