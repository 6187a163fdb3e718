//! An event as its readers get it: CloudEvents 1.0 in JSON.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CloudEvent<Data> {
    pub specversion: String,
    /// A repeat has the same.
    pub id: String,
    pub source: String,
    pub r#type: String,
    /// The order's id, or the sale's.
    pub subject: String,
    pub time: Option<Timestamp>,
    pub datacontenttype: String,
    pub data: Data,
}
