//! Every key. All of a sale's begin with its id, and none takes a whole sale's writes.

use std::{collections::HashMap, fmt::Display};

use aws_sdk_dynamodb::types::AttributeValue;
use domain::{
    draw::Digest,
    eligibility::Exclusion,
    ids::{AccountId, EntryId, ItemId, OrderId, SaleId},
    order::Order,
    stock::Layout,
};
use jiff::Timestamp;

pub(crate) type Record = HashMap<String, AttributeValue>;

/// Both tables have this sparse index, on `lane` and `due`, of the records that still need work.
/// Its name and those of its keys are part of the stored format.
pub(crate) const WORK_INDEX: &str = "open";

/// At full pace 16 shards make 320 index writes a second, a third of what one key allows.
pub const SHARDS_PER_INDEX_KEY: u16 = 16;

/// The partition keys of one item's latecomers. Together they take more than the entries that a new
/// table can, and each look at the head of the line reads them all.
const LATECOMER_PARTITIONS: u8 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Table {
    Ledger,
    Orders,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub table: Table,
    pub pk: String,
    pub sk: String,
}

impl Key {
    pub fn sale(sale: &SaleId) -> Self {
        Self::alone(sale, "sale")
    }

    pub fn page(sale: &SaleId) -> Self {
        Self::alone(sale, "page")
    }

    pub fn page_part(sale: &SaleId, hash: &Digest) -> Self {
        Self::alone(sale, format_args!("page#{hash}"))
    }

    pub fn snapshot(sale: &SaleId) -> Self {
        Self::alone(sale, "snapshot")
    }

    pub fn shard(sale: &SaleId, item: &ItemId, shard: u16) -> Self {
        Self::alone(sale, format_args!("stock#{item}#{shard}"))
    }

    pub fn counter(sale: &SaleId, counter: u32) -> Self {
        Self::alone(sale, format_args!("count#{counter}"))
    }

    pub fn entry(sale: &SaleId, id: EntryId) -> Self {
        Self::in_bucket(Buckets::Entries, sale, id.0[0], id)
    }

    pub fn account(sale: &SaleId, id: AccountId) -> Self {
        Self::in_bucket(Buckets::Accounts, sale, id.0[0], id)
    }

    pub fn exclusion(sale: &SaleId, exclusion: Exclusion) -> Self {
        let (bucket, name) = match exclusion {
            Exclusion::BlockedEntry(id) => (id.0[0], format!("entry#{id}")),
            Exclusion::BlockedAccount(id) => (id.0[0], format!("account#{id}")),
            Exclusion::EarlierWinner(id) => (id.0[0], format!("winner#{id}")),
        };
        Self::in_bucket(Buckets::Exclusions, sale, bucket, name)
    }

    /// An entry of format 1.
    pub fn format_1_entry(id: &OrderId) -> Self {
        Self::alone(&id.sale, format_args!("entry#{}", id.buyer))
    }

    pub fn draw_lease(sale: &SaleId) -> Self {
        Self::alone(sale, "lease")
    }

    pub fn backlog_lease(sale: &SaleId, key: &IndexKey) -> Self {
        Self::alone(sale, format_args!("lease#{}", key.0))
    }

    pub fn list(sale: &SaleId, digest: &Digest) -> Self {
        Self::alone(sale, format_args!("list#{digest}"))
    }

    pub fn list_part(sale: &SaleId, hash: &Digest) -> Self {
        Self::alone(sale, format_args!("part#{hash}"))
    }

    pub fn line(sale: &SaleId, item: &ItemId) -> Self {
        Self::alone(sale, format_args!("line#{item}"))
    }

    pub fn line_page(sale: &SaleId, item: &ItemId, page: usize) -> Self {
        Self::alone(sale, format_args!("line#{item}#{page}"))
    }

    pub fn cursor(sale: &SaleId, item: &ItemId) -> Self {
        Self::alone(sale, format_args!("cursor#{item}"))
    }

    /// Sorted by time of arrival within each of [`latecomer_partitions`].
    pub fn latecomer(sale: &SaleId, item: &ItemId, arrived_at: Timestamp, id: EntryId) -> Self {
        let pk = latecomer_partition(sale, item, id.0[0] % LATECOMER_PARTITIONS);
        Self { table: Table::Ledger, pk, sk: format!("{:015}#{id}", arrived_at.as_millisecond()) }
    }

    /// Those whom one move of a cursor passed over, of whom the first is the sale's `number`th.
    pub fn passed_over(sale: &SaleId, number: u32) -> Self {
        Self { table: Table::Ledger, pk: format!("{sale}#passed"), sk: format!("{number:010}") }
    }

    pub fn attempt(id: &OrderId) -> Self {
        Self::alone(&id.sale, format_args!("attempt#{}", id.buyer))
    }

    pub fn address(sale: &SaleId, purpose: &str, alias: &str) -> Self {
        Self::alone(sale, format_args!("address#{purpose}#{alias}"))
    }

    pub fn hold(id: &OrderId) -> Self {
        Self::in_bucket(Buckets::Holds, &id.sale, id.buyer.0[0], id.buyer)
    }

    pub fn order(id: &OrderId) -> Self {
        Self::in_bucket(Buckets::Orders, &id.sale, id.buyer.0[0], id.buyer)
    }

    /// It lies among the orders, since only their table has a stream.
    pub fn announcement(sale: &SaleId, name: &str) -> Self {
        Self { table: Table::Orders, pk: format!("{sale}#announcements"), sk: name.into() }
    }

    pub fn sending(order: &OrderId, event_id: &str) -> Self {
        Self {
            sk: event_id.into(),
            ..Self::alone(&order.sale, format_args!("sent#{}", order.buyer))
        }
    }

    pub fn of(table: Table, record: &Record) -> Self {
        let text = |name| record.get(name).and_then(|value| value.as_s().ok()).cloned();
        Self { table, pk: text("pk").unwrap_or_default(), sk: text("sk").unwrap_or_default() }
    }

    pub fn attributes(&self) -> Record {
        Record::from([("pk".into(), text(&self.pk)), ("sk".into(), text(&self.sk))])
    }

    /// A record with a partition key to itself.
    fn alone(sale: &SaleId, name: impl Display) -> Self {
        Self { table: Table::Ledger, pk: format!("{sale}#{name}"), sk: "-".into() }
    }

    fn in_bucket(buckets: Buckets, sale: &SaleId, bucket: u8, id: impl Display) -> Self {
        Self { table: buckets.table(), pk: buckets.partition(sale, bucket), sk: id.to_string() }
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.pk, self.sk)
    }
}

/// Records that a sale spreads over 256 partition keys, by the first byte of their id. They can be
/// listed consistently and in order of id, with no scan and no index to pay for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Buckets {
    Entries,
    Accounts,
    Exclusions,
    Holds,
    Orders,
}

impl Buckets {
    pub fn table(self) -> Table {
        if matches!(self, Self::Orders) { Table::Orders } else { Table::Ledger }
    }

    pub fn partition(self, sale: &SaleId, bucket: u8) -> String {
        let name = match self {
            Self::Entries => "entries",
            Self::Accounts => "accounts",
            Self::Exclusions => "exclusions",
            Self::Holds | Self::Orders => "orders",
        };
        format!("{sale}#{name}#{bucket:02x}")
    }
}

pub(crate) fn latecomer_partitions(sale: &SaleId, item: &ItemId) -> Vec<String> {
    (0..LATECOMER_PARTITIONS).map(|number| latecomer_partition(sale, item, number)).collect()
}

fn latecomer_partition(sale: &SaleId, item: &ItemId, number: u8) -> String {
    format!("{sale}#late#{item}#{number}")
}

/// A partition key of the index. A sale has only as many as its pace needs, so sweeping a small
/// one costs little.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IndexKey(pub(crate) String);

impl IndexKey {
    pub fn all(sale: &SaleId, item: &ItemId, layout: Layout) -> impl Iterator<Item = Self> {
        (0..layout.shards)
            .step_by(SHARDS_PER_INDEX_KEY.into())
            .map(|shard| Self::of_shard(sale, item, shard))
    }

    pub(crate) fn of_order(order: &Order) -> Self {
        Self::of_shard(
            &order.id.sale,
            &order.item,
            order.allocations.first().map_or(0, |allocation| allocation.shard),
        )
    }

    pub(crate) fn of_sales(settled: bool) -> Self {
        Self(if settled { "settled sales" } else { "sales" }.into())
    }

    /// The orders of all sales that owe a refund, and are not outstanding.
    pub(crate) fn of_refunds() -> Self {
        Self("refunds due".into())
    }

    /// The attributes that put a record into the index under this key.
    pub(crate) fn attributes(&self, due: Timestamp) -> Record {
        Record::from([("lane".into(), text(&self.0)), ("due".into(), millis(due))])
    }

    fn of_shard(sale: &SaleId, item: &ItemId, shard: u16) -> Self {
        Self(format!("{sale}#{item}#{}", shard / SHARDS_PER_INDEX_KEY))
    }
}

pub(crate) fn text(value: &str) -> AttributeValue {
    AttributeValue::S(value.to_owned())
}

pub(crate) fn number(value: impl Into<i128>) -> AttributeValue {
    AttributeValue::N(value.into().to_string())
}

pub(crate) fn millis(time: Timestamp) -> AttributeValue {
    number(time.as_millisecond())
}

pub(crate) fn read_number<T: std::str::FromStr>(record: &Record, name: &str) -> Option<T> {
    record.get(name)?.as_n().ok()?.parse().ok()
}
