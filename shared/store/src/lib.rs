//! Sales, stock and orders on DynamoDB and SQS: one method for each state change, and the only
//! crate that knows a key. Methods answer in the domain's words; `Err` is kept for real faults.
//!
//! Every read of a table is strongly consistent. Indexes lag, so we use one only to find
//! candidates, and the write that follows checks the record itself.

mod applications;
mod audit;
mod changes;
mod counters;
mod cursors;
mod entries;
mod erasure;
mod error;
mod exclusions;
mod keys;
mod latecomers;
mod lease;
mod limits;
mod lines;
mod list;
mod lookup;
mod orders;
mod outstanding;
mod pages;
mod queue;
mod read;
mod records;
mod sales;
mod sendings;
mod snapshots;
mod stock;
mod stream;
mod winners;
mod write;

use std::time::Duration;

pub use applications::Applications;
pub use entries::Entrant;
pub use error::StoreError;
pub use keys::{IndexKey, SHARDS_PER_INDEX_KEY};
pub use latecomers::Latecomer;
pub use lease::Work;
pub use limits::{AddressUse, Allowance};
pub use orders::OrderPages;
pub use outstanding::DUE_PER_PAGE;
pub use queue::{LARGEST_MESSAGE, Message, Queue};
pub use read::Decoded;
pub use sendings::{Claim, Sending};
pub use snapshots::{Lease, StoredSnapshot};
pub use stock::Acceptance;
pub use stream::{Announcement, Image};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// How often a step is tried before its caller is told that the table is busy.
const TRIES: u32 = 8;
const BULK_TRIES: u32 = 250;

/// How many calls of a bulk read or write are in flight together.
const BULK_CALLS_AT_ONCE: usize = 16;

#[derive(Debug, Clone)]
pub struct Store {
    client: aws_sdk_dynamodb::Client,
    ledger_table: String,
    orders_table: String,
}

impl Store {
    pub fn new(
        client: aws_sdk_dynamodb::Client,
        ledger_table: String,
        orders_table: String,
    ) -> Self {
        Self { client, ledger_table, orders_table }
    }

    fn table_name(&self, table: keys::Table) -> &str {
        match table {
            keys::Table::Ledger => &self.ledger_table,
            keys::Table::Orders => &self.orders_table,
        }
    }
}

/// Repeats a call that is safe to repeat while the table is busy, for some 20 s. Bulk work fills a
/// table's capacity by design, and one throttled call must not undo the rest.
pub async fn until_not_busy<T, F: Future<Output = Result<T>>>(call: impl Fn() -> F) -> Result<T> {
    for tries in 0..BULK_TRIES {
        match call().await {
            Err(StoreError::Busy) => back_off(tries).await,
            outcome => return outcome,
        }
    }
    Err(StoreError::Busy)
}

/// Waits a random time that grows with `tries`, so that writers who have met do not meet again.
pub async fn back_off(tries: u32) {
    tokio::time::sleep(Duration::from_millis(fastrand::u64(..=(5 << tries.min(5))))).await;
}
