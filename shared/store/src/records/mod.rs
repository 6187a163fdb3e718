//! Records as they are stored. They have types of their own, so that the domain's can change
//! without changing what is in the tables. Ids, times and the names of states are stored as the
//! API writes them.
//!
//! | format | what it has |
//! |---|---|
//! | 1 | No `format` attribute. Entries have no wish and cannot be listed, and a sale has no draw. |
//! | 2 | Today's. |
//!
//! A record of an earlier format is upgraded as it is read, and stored anew when it next changes.

mod contact;
mod cursor;
mod entry;
mod list;
mod mirror;
mod order;
mod packed;
mod page;
mod sale;

pub(crate) use contact::AccountRecord;
pub(crate) use cursor::{CursorRecord, PassedOverRecord};
pub(crate) use entry::{ApplicationRecord, EntryRecord, ExclusionRecord, LatecomerRecord};
pub(crate) use list::{LineRecord, ListEntriesRecord, ListRecord};
pub(crate) use order::{OrderRecord, ShardRecord};
pub(crate) use page::PageRecord;
pub(crate) use sale::SaleRecord;
use serde::de::DeserializeOwned;

use crate::{
    Result, StoreError,
    keys::{Key, Record, Table, read_number},
};

/// Every record that is put carries it.
pub(crate) const FORMAT: u32 = 2;

pub(crate) fn decode<T: DeserializeOwned>(record: Record) -> Result<T> {
    let key = Key::of(Table::Ledger, &record);
    let unreadable = |cause| StoreError::Unreadable { key: key.to_string(), cause };
    if let Some(format) = read_number::<u32>(&record, "format").filter(|&format| format > FORMAT) {
        return Err(unreadable(format!("it has format {format}, and needs a later release")));
    }
    let attributes = serde_dynamo::AttributeValue::M(serde_dynamo::Item::from(record).into());
    let decoder = serde_dynamo::Deserializer::from_attribute_value(attributes);
    serde_path_to_error::deserialize(decoder).map_err(|error| {
        // The decoder's other messages can quote a value, which could be a phone.
        let message = error.inner().to_string();
        let is_safe = message.starts_with("missing field");
        unreadable(if is_safe { message } else { format!("{} is malformed", error.path()) })
    })
}

/// An empty record stands for none.
pub(crate) fn decode_if_present<T: DeserializeOwned>(record: Record) -> Result<Option<T>> {
    (!record.is_empty()).then(|| decode(record)).transpose()
}

pub(crate) fn missing(key: &Key) -> StoreError {
    StoreError::Unreadable { key: key.to_string(), cause: "it does not exist".into() }
}
