//! A sale's status, which is the same for everyone.

use std::collections::BTreeMap;

use domain::{
    contact::Identity,
    draw::{Digest, Score},
    ids::{ItemId, SaleId},
    money::{Currency, decimals},
    page::{Page, Translation},
    sale::Sale,
    snapshot::{SaleState, Snapshot},
    terms::Admission,
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{draw::DrawState, time::Time};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub id: SaleId,
    pub title: String,
    /// What the shop has to tell everybody just now.
    pub notice: Option<String>,
    /// By language tag.
    pub translations: BTreeMap<String, TranslatedText>,
    /// It lags by at most 5 s at the origin, except that the end, and the opening of a `first_come`
    /// sale, do not lag. A draw is `upcoming` until it has been drawn.
    pub state: SaleState,
    pub admission: Admission,
    /// What buyers are told apart by.
    pub identity: Identity,
    /// Whether a first entry needs a solved challenge.
    pub challenge: bool,
    /// No first entry is taken before it.
    #[schemars(with = "Option<Time>")]
    pub entries_open_at: Option<Timestamp>,
    #[schemars(with = "Time")]
    pub starts_at: Timestamp,
    #[schemars(with = "Time")]
    pub ends_at: Timestamp,
    #[schemars(with = "String")]
    pub currency: Currency,
    /// How many decimal places the currency's major unit has.
    pub decimals: u32,
    pub max_per_buyer: u32,
    /// How long a new order has to be paid.
    pub pay_within_seconds: i64,
    pub items: Vec<ItemStatus>,
    pub line: LineStatus,
}

/// Whatever it lacks is shown as the sale has it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TranslatedText {
    pub title: Option<String>,
    pub notice: Option<String>,
    /// Names, by the item's id.
    pub items: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ItemStatus {
    pub id: ItemId,
    pub name: String,
    pub price: u64,
    pub stock: u32,
    pub left: u32,
    /// Nothing is left, and no order can return any.
    pub sold_out: bool,
    /// How many places of its line have been passed. Once a `first_come` sale has opened it is
    /// 4294967295.
    pub admitted: u32,
    /// How many places were passed in the last second.
    pub per_second: u32,
    /// How many are still in its line. The latecomers among them are an estimate.
    pub waiting: u32,
    /// Every entry of the draw whose score is at most this has been served, or is being served.
    pub reached_score: Option<Score>,
    /// The same for a latecomer's `arrived_at`. One whose entry was slow to be written is served a
    /// moment after this has passed them.
    #[schemars(with = "Option<Time>")]
    pub reached_arrival: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct LineStatus {
    /// Above 200 entries a second it is sampled, until the sealing counts exactly.
    pub entered: u32,
    /// How many of those have never sent a wish.
    pub without_wish: u32,
    /// How many are in the draw, or entered before a `first_come` sale opened. Null until it sells.
    pub drawn: Option<u32>,
    /// The `state` of the draw's record. Null if the sale has none.
    pub draw_state: Option<DrawState>,
    /// The digest of the sealed list, as in the draw's record.
    pub digest: Option<Digest>,
    /// The fastest that an item's line is served.
    pub most_per_second: u32,
    #[schemars(with = "Time")]
    pub as_of: Timestamp,
}

impl From<&Translation> for TranslatedText {
    fn from(text: &Translation) -> Self {
        Self {
            title: text.title.clone(),
            notice: text.notice.clone(),
            items: text.items.iter().map(|(id, name)| (id.to_string(), name.clone())).collect(),
        }
    }
}

impl Status {
    pub fn new(sale: &Sale, page: &Page, snapshot: &Snapshot, now: Timestamp) -> Self {
        let terms = &sale.terms;
        let items = terms.items.iter().enumerate().map(|(index, item)| {
            let seen = snapshot.items.get(index);
            let line = seen.map(|seen| seen.line).unwrap_or_default();
            ItemStatus {
                id: item.id.clone(),
                name: item.name.clone(),
                price: item.price,
                stock: item.stock,
                left: snapshot.left(sale, index),
                sold_out: seen.is_some_and(|seen| seen.is_sold_out()),
                admitted: if seen.is_some() && !sale.is_draw() { u32::MAX } else { line.admitted },
                per_second: line.per_second,
                waiting: line.waiting,
                reached_score: line.reached_score,
                reached_arrival: line.reached_arrival,
            }
        });
        let seal = sale.draw.seal.as_ref();
        let opening = sale.opening.as_ref().filter(|_| sale.has_begun_selling());
        Self {
            id: terms.id.clone(),
            title: terms.title.clone(),
            notice: page.notice.clone(),
            translations: (page.translations.iter())
                .map(|(tag, text)| (tag.to_string(), text.into()))
                .collect(),
            state: snapshot.state(sale, now),
            admission: terms.admission,
            identity: terms.identity,
            challenge: terms.eligibility.challenge,
            entries_open_at: terms.entries_open_at,
            starts_at: terms.starts_at,
            ends_at: sale.ends_at(),
            currency: terms.currency,
            decimals: decimals(terms.currency),
            max_per_buyer: terms.max_per_buyer,
            pay_within_seconds: terms.pay_within.as_secs(),
            items: items.collect(),
            line: LineStatus {
                entered: snapshot.entered(sale),
                without_wish: snapshot.counts.entered().saturating_sub(snapshot.counts.with_wish),
                drawn: opening.map(|opening| seal.map_or(opening.entered, |seal| seal.listed())),
                draw_state: DrawState::of(sale),
                digest: seal.map(|seal| seal.digest),
                most_per_second: terms.limits.orders_per_second,
                as_of: snapshot.as_of,
            },
        }
    }
}
