//! A buyer's entry, and their turn to order first come.

use domain::{
    entry::{Entry, Wish},
    ids::EntryId,
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Time;

/// A wish. A first entry may leave it out.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct EntryRequest {
    pub item: Option<String>,
    /// Up to how many; 1 if left out. After the sealing it can only fall, and a higher one is ignored.
    #[schemars(range(min = 1, max = 20))]
    pub quantity: Option<u32>,
    /// If true, the wish is ignored where the entry has one, which another device may have made.
    pub keep_wish: Option<bool>,
    /// The buyer's language tag, for mail. If it is left out, `Accept-Language` says.
    pub language: Option<String>,
    /// What the widget gave for a solved challenge. A first entry needs it if the status says so.
    pub challenge: Option<String>,
}

/// Nothing in it tells of the place before the draw.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Entry")]
pub struct EntryView {
    /// Authorizes the buyer's other requests, until a week after the end.
    pub ticket: String,
    /// Its name in the public list.
    pub entry_id: EntryId,
    pub wish: Option<Wish>,
    pub state: EntryState,
    /// From 0 in the item's line, and null until the draw. A latecomer's is an estimate.
    pub place: Option<u32>,
    /// Whether the wish is in the draw's list, or is sure to be.
    pub in_draw: bool,
    /// How many tries the draw gives it at a good place.
    pub chances: u8,
    /// When a latecomer joined the item's line, behind the draw.
    #[schemars(with = "Option<Time>")]
    pub arrived_at: Option<Timestamp>,
}

/// `entered` is not yet drawn, or has no wish. `waiting` stands in a line, and `served` has an order.
/// `excluded` has been blocked, or has been found to have won an earlier sale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryState {
    Entered,
    Waiting,
    Served,
    Withdrawn,
    Excluded,
}

impl EntryState {
    pub fn new(entry: &Entry, has_order: bool, is_excluded: bool, is_in_line: bool) -> Self {
        if has_order {
            Self::Served
        } else if is_excluded {
            Self::Excluded
        } else if entry.withdrawn {
            Self::Withdrawn
        } else if is_in_line {
            Self::Waiting
        } else {
            Self::Entered
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TurnRequest {
    pub item: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    /// A path that works for this buyer, item and sale.
    pub order_url: Option<String>,
    /// When to ask again, if there is no URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 30_000))]
    pub retry_after_ms: Option<u32>,
}
