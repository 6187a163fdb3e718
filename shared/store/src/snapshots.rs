//! A sale's snapshot, the lease on renewing it, and the reading that a renewal needs.

use aws_sdk_dynamodb::types::AttributeValue;
use domain::{
    ids::SaleId,
    sale::Sale,
    snapshot::{Reading, Snapshot},
    stock::Availability,
};
use futures::future::try_join_all;
use jiff::Timestamp;
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};

use crate::{
    Result, Store,
    keys::{Key, Record, millis, number, read_number},
    read::Batch,
    records::{SaleRecord, decode_if_present},
    write::{Write, WriteOutcome},
};

const COMPRESSION_LEVEL: u8 = 6;

#[derive(Debug, Default)]
pub struct StoredSnapshot {
    pub snapshot: Option<Snapshot>,
    /// Until then another instance is renewing it.
    pub leased_until: Timestamp,
    /// `None` if there is no record, or none that has a version.
    version: Option<u64>,
}

/// The right to write the next snapshot. It lapses once another instance takes a lease.
#[derive(Debug)]
pub struct Lease(u64);

impl From<Record> for StoredSnapshot {
    /// A snapshot holds nothing that cannot be worked out again. So one that cannot be read, such
    /// as another release's, counts as missing, and the next renewal replaces it.
    fn from(record: Record) -> Self {
        let summary = record.get("summary").and_then(|summary| summary.as_b().ok());
        let leased_until = read_number(&record, "leased_until").map(Timestamp::from_millisecond);
        Self {
            snapshot: summary.and_then(|summary| unpack(summary.as_ref())),
            leased_until: leased_until.and_then(Result::ok).unwrap_or_default(),
            version: read_number(&record, "version"),
        }
    }
}

/// Every instance reads the snapshot once a second, and one key gives 3,000 reads of 4 KB a second.
/// Uncompressed, that of thousands of shards would take several such reads.
fn pack(snapshot: &Snapshot) -> Vec<u8> {
    let json = serde_json::to_vec(snapshot).expect("a snapshot is plain data");
    compress_to_vec(&json, COMPRESSION_LEVEL)
}

fn unpack(packed: &[u8]) -> Option<Snapshot> {
    serde_json::from_slice(&decompress_to_vec(packed).ok()?).ok()
}

impl Store {
    /// Both in one call, since a new instance's first buyer waits for it. Either can be the newer.
    ///
    /// The snapshot is `None` if its partition is throttled. A crowd that all asked again at once
    /// would only make that worse.
    pub async fn sale_and_snapshot(
        &self,
        id: &SaleId,
    ) -> Result<Option<(Sale, Option<StoredSnapshot>)>> {
        let keys = [Key::sale(id), Key::snapshot(id)];
        let Batch { mut records, unread } = self.try_batch(&keys).await?;
        let [sale, snapshot] = keys
            .map(|key| (!unread.contains(&key)).then(|| records.remove(&key).unwrap_or_default()));
        let sale = match sale {
            Some(record) => decode_if_present::<SaleRecord>(record)?.map(Sale::from),
            None => self.sale(id).await?,
        };
        Ok(sale.map(|sale| (sale, snapshot.map(StoredSnapshot::from))))
    }

    pub async fn lease_snapshot(
        &self,
        sale: &SaleId,
        seen: &StoredSnapshot,
        until: Timestamp,
    ) -> Result<Option<Lease>> {
        let lease = Lease(seen.version.unwrap_or(0) + 1);
        let write =
            Write::update(&Key::snapshot(sale), "SET version = :next, leased_until = :until")
                .value(":next", number(lease.0))
                .value(":until", millis(until));
        let write = match seen.version {
            Some(version) => write.if_version(version),
            None => write.only_if("attribute_not_exists(version)"),
        };
        Ok(matches!(self.write(write).await?, WriteOutcome::Passed).then_some(lease))
    }

    /// `false` if the lease has passed to another instance, whose snapshot then counts.
    pub async fn save_snapshot(
        &self,
        sale: &SaleId,
        lease: &Lease,
        snapshot: &Snapshot,
    ) -> Result<bool> {
        let expression = "SET version = :next, leased_until = :none, summary = :summary";
        let write = Write::update(&Key::snapshot(sale), expression)
            .value(":next", number(lease.0 + 1))
            .value(":none", number(0))
            .value(":summary", AttributeValue::B(pack(snapshot).into()))
            .if_version(lease.0);
        self.write(write).await?.passed()
    }

    /// Reads each item's stock and line. Whether any order is outstanding, and whether any
    /// latecomer waits, are looked up only where they decide something.
    pub async fn read_items(
        &self,
        sale: &Sale,
        previous: Option<&Snapshot>,
    ) -> Result<Vec<Reading>> {
        if !sale.has_begun_selling() {
            return Ok(Vec::new());
        }
        // The cursors come first, so that a line never looks served while its units look unsold.
        let cursors = self.cursors(sale).await?;
        let counts = self.all_shard_counts(sale).await?;
        let items = sale.layouts().zip(counts).zip(cursors).enumerate();
        let readings = items.map(|(index, (((item, layout), counts), cursor))| async move {
            let availability = Availability::new(layout, &counts);
            let returned = counts.iter().map(|count| count.returned).sum();
            let before = previous.and_then(|snapshot| snapshot.items.get(index));
            let drained = availability.left() == 0
                && (before.is_some_and(|item| item.is_still_sold_out(returned))
                    || !self.seems_to_have_outstanding_orders(sale.id(), &item.id, layout).await?);

            let latecomers_are_next =
                sale.is_draw() && cursor.place == sale.draw.line_length(index);
            let has_latecomers = if latecomers_are_next && availability.left() > 0 {
                Some(self.has_latecomers(sale.id(), &item.id).await?)
            } else {
                None
            };
            Ok(Reading { availability, returned, drained, cursor, has_latecomers })
        });
        try_join_all(readings.collect::<Vec<_>>()).await
    }
}
