//! A sale's status as it is published: the same for everyone.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    ids::{ItemId, SaleId},
    money::Currency,
    sale::Sale,
    snapshot::{Snapshot, State},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Status {
    pub id: SaleId,
    pub title: String,
    pub state: State,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub currency: Currency,
    pub max_per_buyer: u32,
    pub items: Vec<ItemStatus>,
    pub line: Line,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ItemStatus {
    pub id: ItemId,
    pub name: String,
    pub price: u64,
    pub stock: u32,
    pub left: u32,
    pub sold_out: bool,
    pub admitted: u32,
    pub per_second: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Line {
    pub entered: u32,
    pub drawn: Option<u32>,
    /// The fastest that a front can move, which tells a page how long it can safely sleep.
    pub most_per_second: u32,
    pub as_of: Timestamp,
}

impl Status {
    pub fn new(sale: &Sale, snapshot: &Snapshot, now: Timestamp) -> Self {
        let terms = &sale.terms;
        let items = terms.items.iter().enumerate().map(|(index, item)| {
            let seen = snapshot.items.get(index);
            let front = seen.map(|seen| seen.front).unwrap_or_default();
            ItemStatus {
                id: item.id.clone(),
                name: item.name.clone(),
                price: item.price,
                stock: item.stock,
                left: snapshot.left(sale, index),
                sold_out: seen.is_some_and(|seen| seen.is_sold_out()),
                admitted: front.admitted,
                per_second: front.per_second,
            }
        });
        Self {
            id: terms.id.clone(),
            title: terms.title.clone(),
            state: snapshot.state(sale, now),
            starts_at: terms.starts_at,
            ends_at: sale.ends_at(),
            currency: terms.currency,
            max_per_buyer: terms.max_per_buyer,
            items: items.collect(),
            line: Line {
                entered: snapshot.tally.entered(),
                drawn: sale.opening.as_ref().map(|opening| opening.drawn),
                most_per_second: terms.limits.orders_per_second,
                as_of: snapshot.as_of,
            },
        }
    }
}
