//! The reads with which support finds one buyer.

use std::collections::HashSet;

use domain::{
    eligibility::Exclusion,
    entry::Entry,
    ids::{EntryId, OrderId, SaleId},
    order::Order,
};
use futures::{StreamExt, TryStreamExt, stream};

use crate::{
    Result, Store,
    keys::{Buckets, Key, number, text},
    read::all_patiently,
    records::{EntryRecord, ExclusionRecord, OrderRecord, decode},
};

/// Somebody is waiting on the telephone, so the buckets are read in four round trips.
const BUCKETS_AT_ONCE: usize = 64;

impl Store {
    pub async fn entry(&self, sale: &SaleId, id: EntryId) -> Result<Option<Entry>> {
        Ok(self.get::<EntryRecord>(&Key::entry(sale, id)).await?.map(Entry::from))
    }

    /// Those of the exclusions that the sale has.
    pub async fn exclusions_among(
        &self,
        sale: &SaleId,
        possible: &[Exclusion],
    ) -> Result<HashSet<Exclusion>> {
        let keys: Vec<_> = possible.iter().map(|&one| Key::exclusion(sale, one)).collect();
        let records = self.get_each::<ExclusionRecord>(&keys).await?;
        Ok(records.into_iter().flatten().map(|record| record.exclusion).collect())
    }

    /// Reads all of the sale's orders, since an index would cost every payment a further write.
    pub async fn orders_with_payment(
        &self,
        sale: &SaleId,
        payment_id: &str,
    ) -> Result<Vec<OrderId>> {
        let read_bucket = |bucket| {
            // A filter cannot look into the refunds, and few orders have any.
            let query = (self.query_bucket(Buckets::Orders, sale, bucket))
                .filter_expression("payment_id = :id OR size(refunds_due) > :none")
                .expression_attribute_values(":id", text(payment_id))
                .expression_attribute_values(":none", number(0));
            all_patiently(query, |record| {
                let order = Order::from(decode::<OrderRecord>(record)?);
                Ok(order.payment(payment_id).map(|_| order.id))
            })
        };
        let buckets = stream::iter(0..=u8::MAX).map(read_bucket).buffered(BUCKETS_AT_ONCE);
        Ok(buckets.try_concat().await?.into_iter().flatten().collect())
    }
}
