//! Orders: finding and listing them, and writing each for the first time.

use domain::{
    ids::{OrderId, SaleId},
    order::Order,
};
use futures::{StreamExt, future::join_all, stream, stream::BoxStream};
use jiff::Timestamp;

use crate::{
    Result, Store, StoreError,
    keys::{Buckets, IndexKey, Key, Record},
    read::pages,
    records::{OrderRecord, decode, decode_if_present, missing},
    write::Write,
};

const BUCKETS_AT_ONCE: usize = 4;

/// Memory for listing is this many orders for each bucket in hand, however large the sale.
const ORDERS_PER_PAGE: i32 = 100;

/// Written orders in no set order, each page with the fraction of the sale read so far.
pub type OrderPages<'a> = BoxStream<'a, Result<(Vec<Order>, f64)>>;

impl Store {
    /// The order as it stands, pending or written.
    pub async fn order(&self, id: &OrderId) -> Result<Option<Order>> {
        if let Some(order) = self.written_order(id).await? {
            return Ok(Some(order));
        }
        match self.get::<OrderRecord>(&Key::hold(id)).await? {
            None => Ok(None),
            Some(hold) if hold.is_outstanding() => Ok(Some(hold.into())),
            // It was written between the two reads.
            Some(_) => self.written_order(id).await,
        }
    }

    pub fn orders<'a>(&'a self, sale: &'a SaleId) -> OrderPages<'a> {
        let pages_of = move |bucket: u8| {
            let query = self.query_bucket(Buckets::Orders, sale, bucket);
            let progress = f64::from(bucket) / 256.0;
            let orders = move |page: Vec<Record>| {
                let orders =
                    page.into_iter().map(|record| decode::<OrderRecord>(record).map(Order::from));
                Ok((orders.collect::<Result<_>>()?, progress))
            };
            pages(query.limit(ORDERS_PER_PAGE)).map(move |page| page.and_then(orders)).boxed()
        };
        stream::iter(0..=u8::MAX).map(pages_of).flatten_unordered(BUCKETS_AT_ONCE).boxed()
    }

    async fn written_order(&self, id: &OrderId) -> Result<Option<Order>> {
        Ok(self.get::<OrderRecord>(&Key::order(id)).await?.map(Order::from))
    }

    /// Writes those of the orders that are still pending. Gives the ones that failed,
    /// among them any that was never accepted.
    pub async fn write_accepted(
        &self,
        ids: &[OrderId],
        now: Timestamp,
    ) -> Vec<(OrderId, StoreError)> {
        let keys: Vec<_> = ids.iter().map(Key::hold).collect();
        let holds = match self.get_many(&keys).await {
            Ok(holds) => holds,
            Err(error) => return ids.iter().map(|id| (id.clone(), error.clone())).collect(),
        };
        let (mut pending, mut failed) = (Vec::new(), Vec::new());
        for (id, hold) in ids.iter().zip(holds) {
            match decode_if_present::<OrderRecord>(hold) {
                Ok(Some(hold)) => pending.extend(hold.is_outstanding().then(|| hold.into())),
                Ok(None) => failed.push((id.clone(), missing(&Key::hold(id)))),
                Err(error) => failed.push((id.clone(), error)),
            }
        }
        failed.extend(self.write_pending(&pending, now).await);
        failed
    }

    /// Writes pending orders and closes their holds. Gives the ones that failed.
    pub async fn write_pending(
        &self,
        pending: &[Order],
        now: Timestamp,
    ) -> Vec<(OrderId, StoreError)> {
        let results = join_all(pending.iter().map(|order| self.write_one(order, now))).await;
        let outcomes = pending.iter().zip(results);
        outcomes.filter_map(|(order, result)| Some((order.id.clone(), result.err()?))).collect()
    }

    /// Needs no transaction, which would cost double. Until the second write lands the hold stays
    /// outstanding, so the order is written again, and repeating either write changes nothing.
    async fn write_one(&self, pending: &Order, now: Timestamp) -> Result<()> {
        self.write(put_order(&pending.written(now))).await?.passed()?;
        // This leaves personal data in the order alone.
        let close = Write::update(&Key::hold(&pending.id), "REMOVE lane, due, contact");
        self.write(close.only_if("attribute_exists(lane)")).await?.passed().map(drop)
    }
}

pub(crate) fn put_order(order: &Order) -> Write {
    let while_unpaid = order.expires_at().map(|due| IndexKey::of_order(order).attributes(due));
    // A purge is the operator's word that whatever is still due has been settled.
    let owes_since = order.owes_since().filter(|_| order.contact.is_some());
    let while_owing = owes_since.map(|since| IndexKey::of_refunds().attributes(since));
    Write::put(&Key::order(&order.id), &OrderRecord::from(order.clone()))
        .with(while_unpaid.or(while_owing).unwrap_or_default())
        .if_version(order.version - 1)
}
