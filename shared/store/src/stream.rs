//! The orders table's stream, from which all events come, and putting a sale's own into it.

use domain::{ids::SaleId, order::Order};
use serde::{Deserialize, Serialize};

use crate::{
    Result, Store,
    keys::{Key, Record},
    records::{OrderRecord, decode},
    write::Write,
};

/// Something that has happened to a sale, once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Announcement {
    pub sale: SaleId,
    /// The event's type.
    pub name: String,
    /// The sale's status at the time, as JSON.
    pub status: String,
}

/// One side of a record of the stream.
pub enum Image {
    Absent,
    Order(Box<Order>),
    Announcement(Announcement),
}

impl Image {
    pub fn read(image: serde_dynamo::Item) -> Result<Self> {
        let record = Record::from(image);
        Ok(if record.is_empty() {
            Self::Absent
        } else if record.contains_key("status") {
            Self::Announcement(decode(record)?)
        } else {
            Self::Order(Box::new(decode::<OrderRecord>(record)?.into()))
        })
    }
}

impl Store {
    /// Only the first of each name is kept.
    pub async fn announce(&self, announcement: &Announcement) -> Result<()> {
        let key = Key::announcement(&announcement.sale, &announcement.name);
        self.write(Write::put(&key, announcement).if_absent()).await?.passed().map(drop)
    }
}
