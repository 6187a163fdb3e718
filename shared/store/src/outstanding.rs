//! Finding the orders that are outstanding, which means pending or unpaid.

use std::pin::pin;

use aws_sdk_dynamodb::types::Select;
use domain::{
    ids::{ItemId, SaleId},
    order::Order,
    sale::Sale,
    stock::Layout,
};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use crate::{
    Result, Store,
    keys::{Buckets, IndexKey, Table, millis, text},
    read::{Decoded, any, pages},
    records::OrderRecord,
};

/// Small, so that what is acted on was read a moment ago.
pub const DUE_PER_PAGE: usize = 100;

const QUERIES_AT_ONCE: usize = 16;

impl Store {
    /// Pages of the pending orders under this key that were accepted by `time`.
    pub fn pending_since(
        &self,
        key: &IndexKey,
        time: Timestamp,
    ) -> impl Stream<Item = Result<Decoded<Order>>> + Send + use<> {
        self.due(Table::Ledger, key, time)
    }

    /// Pages of the unpaid orders under this key that expire by `time`.
    pub fn expiring_by(
        &self,
        key: &IndexKey,
        time: Timestamp,
    ) -> impl Stream<Item = Result<Decoded<Order>>> + Send + use<> {
        self.due(Table::Orders, key, time)
    }

    /// Up to a page of the orders, of any sale, that have owed a refund since `time`.
    pub async fn owing_since(&self, time: Timestamp) -> Result<Vec<Order>> {
        let mut pages = pin!(self.due(Table::Orders, &IndexKey::of_refunds(), time));
        Ok(pages.try_next().await?.map(|page| page.readable).unwrap_or_default())
    }

    /// Whether any order is pending or unpaid. A `false` is certain once no more can be accepted.
    pub async fn has_outstanding_orders(&self, sale: &Sale) -> Result<bool> {
        for (item, layout) in sale.layouts() {
            if self.seems_to_have_outstanding_orders(sale.id(), &item.id, layout).await? {
                return Ok(true);
            }
        }
        // Holds first: an order is written before its hold closes, so none can slip between.
        for buckets in [Buckets::Holds, Buckets::Orders] {
            let outstanding_in = |bucket| {
                let query = self.query_bucket(buckets, sale.id(), bucket);
                any((query.filter_expression("attribute_exists(lane) AND lane <> :refunds"))
                    .expression_attribute_values(":refunds", text(&IndexKey::of_refunds().0)))
            };
            if any_of((0..=u8::MAX).map(outstanding_in).collect()).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes by the indexes, so an order that is just being written may be missed.
    pub(crate) async fn seems_to_have_outstanding_orders(
        &self,
        sale: &SaleId,
        item: &ItemId,
        layout: Layout,
    ) -> Result<bool> {
        let keys: Vec<_> = IndexKey::all(sale, item, layout).collect();
        let mut queries = Vec::new();
        for table in [Table::Orders, Table::Ledger] {
            // Only the keys, which is all that the template lets `sale-api` read of an order.
            let query = |key| self.query_index(table, key).select(Select::SpecificAttributes);
            let first = |key| query(key).projection_expression("pk, sk, lane, due").limit(1);
            queries.extend(keys.iter().map(first).map(any));
        }
        any_of(queries).await
    }

    fn due(
        &self,
        table: Table,
        key: &IndexKey,
        time: Timestamp,
    ) -> impl Stream<Item = Result<Decoded<Order>>> + Send + use<> {
        let query = (self.query_index(table, key).limit(DUE_PER_PAGE as i32))
            .key_condition_expression("lane = :lane AND due <= :time")
            .expression_attribute_values(":time", millis(time));
        pages(query).map_ok(Decoded::new::<OrderRecord>)
    }
}

/// The first query goes alone, since while orders are outstanding it nearly always settles the matter.
async fn any_of(queries: Vec<impl Future<Output = Result<bool>>>) -> Result<bool> {
    let mut queries = queries.into_iter();
    if let Some(first) = queries.next()
        && first.await?
    {
        return Ok(true);
    }
    pin!(stream::iter(queries).buffered(QUERIES_AT_ONCE)).try_any(std::future::ready).await
}
