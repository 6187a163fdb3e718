//! The ways to read, each carried on until the answer is whole.

use std::collections::{HashMap, HashSet};

use aws_sdk_dynamodb::{operation::query::builders::QueryFluentBuilder, types::KeysAndAttributes};
use domain::ids::SaleId;
use futures::{Stream, StreamExt, TryStreamExt, future::try_join_all, stream};
use serde::de::DeserializeOwned;

use crate::{
    Result, Store, StoreError, TRIES, back_off,
    keys::{self, Buckets, IndexKey, Key, Record, Table, WORK_INDEX},
    records::{decode, decode_if_present, missing},
    until_not_busy,
};

const KEYS_PER_BATCH: usize = 100;

/// What one call gave of the ledger. A key that is in neither part has no record.
pub(crate) struct Batch {
    pub records: HashMap<Key, Record>,
    /// Those whose partitions were throttled.
    pub unread: Vec<Key>,
}

impl Store {
    pub(crate) async fn get<T: DeserializeOwned>(&self, key: &Key) -> Result<Option<T>> {
        let request = self.client.get_item().table_name(self.table_name(key.table));
        let output = request.set_key(Some(key.attributes())).consistent_read(true).send().await?;
        output.item.map(decode).transpose()
    }

    /// For a record that another names, and that so must exist.
    pub(crate) async fn get_existing<T: DeserializeOwned>(&self, key: &Key) -> Result<T> {
        self.get(key).await?.ok_or_else(|| missing(key))
    }

    /// The ledger's records for `keys`, in the same order. One that is
    /// missing is empty.
    pub(crate) async fn get_many(&self, keys: &[Key]) -> Result<Vec<Record>> {
        // DynamoDB refuses a batch that has a key twice.
        let mut seen = HashSet::new();
        let distinct: Vec<_> = keys.iter().filter(|&key| seen.insert(key)).collect();
        let batches =
            try_join_all(distinct.chunks(KEYS_PER_BATCH).map(|keys| self.get_batch(keys))).await?;
        let mut found: HashMap<_, _> = batches.into_iter().flatten().collect();
        let has_repeats = distinct.len() < keys.len();
        let record = |key| if has_repeats { found.get(key).cloned() } else { found.remove(key) };
        Ok(keys.iter().map(record).map(Option::unwrap_or_default).collect())
    }

    /// As [`Self::get_many`], decoded.
    pub(crate) async fn get_each<T: DeserializeOwned>(
        &self,
        keys: &[Key],
    ) -> Result<Vec<Option<T>>> {
        self.get_many(keys).await?.into_iter().map(decode_if_present).collect()
    }

    /// For each group of keys, whether any of its records exists.
    pub(crate) async fn any_exists(&self, groups: Vec<Vec<Key>>) -> Result<Vec<bool>> {
        let mut records = self.get_many(&groups.concat()).await?.into_iter();
        let found_in = |group: &Vec<Key>| {
            records.by_ref().take(group.len()).filter(|record| !record.is_empty()).count() > 0
        };
        Ok(groups.iter().map(found_in).collect())
    }

    async fn get_batch(&self, keys: &[&Key]) -> Result<Vec<(Key, Record)>> {
        let (mut found, mut wanted) = (Vec::new(), Vec::from_iter(keys.iter().copied().cloned()));
        for tries in 0..TRIES {
            let Batch { records, unread } = self.try_batch(&wanted).await?;
            found.extend(records);
            if unread.is_empty() {
                return Ok(found);
            }
            wanted = unread;
            back_off(tries).await;
        }
        Err(StoreError::Busy)
    }

    pub(crate) async fn try_batch(&self, keys: &[Key]) -> Result<Batch> {
        let keys = keys.iter().map(Key::attributes).collect();
        let batch = KeysAndAttributes::builder().set_keys(Some(keys)).consistent_read(true);
        let batch = batch.build().expect("the keys are set");
        let output =
            self.client.batch_get_item().request_items(&self.ledger_table, batch).send().await?;
        let key_of = |record: &Record| Key::of(Table::Ledger, record);
        let records = output.responses.unwrap_or_default().into_values().flatten();
        let unread = output.unprocessed_keys.unwrap_or_default().into_values();
        Ok(Batch {
            records: records.map(|record| (key_of(&record), record)).collect(),
            unread: unread.flat_map(|batch| batch.keys).map(|key| key_of(&key)).collect(),
        })
    }

    pub(crate) fn query_bucket(
        &self,
        buckets: Buckets,
        sale: &SaleId,
        bucket: u8,
    ) -> QueryFluentBuilder {
        self.query_partition(buckets.table(), &buckets.partition(sale, bucket))
    }

    pub(crate) fn query_partition(&self, table: Table, partition: &str) -> QueryFluentBuilder {
        (self.client.query().table_name(self.table_name(table)).consistent_read(true))
            .key_condition_expression("pk = :pk")
            .expression_attribute_values(":pk", keys::text(partition))
    }

    pub(crate) fn query_index(&self, table: Table, key: &IndexKey) -> QueryFluentBuilder {
        (self.client.query().table_name(self.table_name(table)).index_name(WORK_INDEX))
            .key_condition_expression("lane = :lane")
            .expression_attribute_values(":lane", keys::text(&key.0))
    }
}

/// A page can be empty with more to come. Left to itself, the SDK would take one that made no
/// headway for the last.
pub(crate) fn pages(query: QueryFluentBuilder) -> impl Stream<Item = Result<Vec<Record>>> + Send {
    stream::try_unfold(
        query.into_paginator().stop_on_duplicate_token(false).send(),
        |mut pages| async {
            Ok(pages.try_next().await?.map(|page| (page.items.unwrap_or_default(), pages)))
        },
    )
}

pub(crate) async fn all(query: QueryFluentBuilder) -> Result<Vec<Record>> {
    pages(query).try_concat().await
}

/// As [`all`], for a bulk read. Each page is tried again while the table is busy, and is handed to
/// `convert` at once, so that only one is ever held as records.
pub(crate) async fn all_patiently<T>(
    query: QueryFluentBuilder,
    convert: impl Fn(Record) -> Result<T>,
) -> Result<Vec<T>> {
    let (mut converted, mut start) = (Vec::new(), None);
    loop {
        let request = query.clone().set_exclusive_start_key(start);
        let page = until_not_busy(|| async { Ok(request.clone().send().await?) }).await?;
        for record in page.items.unwrap_or_default() {
            converted.push(convert(record)?);
        }
        start = page.last_evaluated_key;
        if start.is_none() {
            return Ok(converted);
        }
    }
}

/// The first `count` records, or all if there are fewer.
pub(crate) async fn first(query: QueryFluentBuilder, count: usize) -> Result<Vec<Record>> {
    let records = pages(query.limit(count as i32)).map_ok(|page| stream::iter(page).map(Ok));
    records.try_flatten().take(count).try_collect().await
}

pub(crate) async fn any(query: QueryFluentBuilder) -> Result<bool> {
    pages(query).try_any(|page| std::future::ready(!page.is_empty())).await
}

/// Many records, of which one that cannot be read hides no other.
pub struct Decoded<T> {
    pub readable: Vec<T>,
    pub unreadable: Vec<StoreError>,
}

impl<T> Decoded<T> {
    pub(crate) fn new<Stored: DeserializeOwned + Into<T>>(records: Vec<Record>) -> Self {
        let mut unreadable = Vec::new();
        let decoded = records.into_iter().map(|record| decode::<Stored>(record).map(Into::into));
        let readable =
            decoded.filter_map(|item| item.map_err(|error| unreadable.push(error)).ok()).collect();
        Self { readable, unreadable }
    }
}
