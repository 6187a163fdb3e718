//! What the operator sets: what is sold, when, and under which limits.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    contact::Identity,
    eligibility::Eligibility,
    ids::{ItemId, SaleId},
    money::Currency,
    phone::Region,
};

/// What every request needs. It is kept small, since each instance reads it once a second.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Terms {
    pub id: SaleId,
    pub title: String,
    /// Without it, entries are taken as soon as the sale exists.
    pub entries_open_at: Option<Timestamp>,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    /// The IANA name of the zone in which its times are told to people.
    pub timezone: Option<String>,
    pub currency: Currency,
    pub pay_within: SignedDuration,
    pub pay_grace: SignedDuration,
    pub max_per_buyer: u32,
    pub admission: Admission,
    pub identity: Identity,
    pub eligibility: Eligibility,
    pub phone_region: Option<Region>,
    pub items: Vec<Item>,
    pub limits: Limits,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Item {
    pub id: ItemId,
    pub name: String,
    pub price: u64,
    pub stock: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Admission {
    #[default]
    Draw,
    FirstCome,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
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
            // A mobile carrier puts thousands of one sale's buyers behind one address.
            address_per_minute: 3000,
        }
    }
}

/// Why a buyer's choice is not on offer. It names the field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ChoiceError {
    #[error("item: the sale has no such item")]
    UnknownItem,
    #[error("quantity: must be from 1 to {most}")]
    Quantity { most: u32 },
}

impl Terms {
    /// The index of the item that a buyer has named.
    pub fn find_item(&self, name: &str) -> Result<usize, ChoiceError> {
        self.items.iter().position(|item| item.id.as_str() == name).ok_or(ChoiceError::UnknownItem)
    }

    pub fn check_quantity(&self, quantity: u32) -> Result<u32, ChoiceError> {
        let most = self.max_per_buyer;
        if (1..=most).contains(&quantity) {
            Ok(quantity)
        } else {
            Err(ChoiceError::Quantity { most })
        }
    }

    pub fn item_index(&self, id: &ItemId) -> Option<usize> {
        self.items.iter().position(|item| item.id == *id)
    }
}
