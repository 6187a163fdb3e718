//! Expiring the unpaid orders whose time is up.

use std::{collections::BTreeMap, pin::pin};

use domain::{ids::SaleId, order::Order, timing::EXPIRE_WITHIN};
use futures::{TryStreamExt, future::join_all};
use jiff::SignedDuration;
use store::{DUE_PER_PAGE, IndexKey, StoreError, Work};

use crate::SweepSales;

/// It is extended at each page, and a run that dies holds up the others no longer than this.
const BACKLOG_LEASE: SignedDuration = SignedDuration::from_secs(2);

impl SweepSales {
    /// What fails for only some of the orders is added to `errors`, and stops no others.
    pub(crate) async fn expire(
        &self,
        sale: &SaleId,
        key: &IndexKey,
        errors: &mut Vec<StoreError>,
    ) -> store::Result<()> {
        let mut pages = pin!(self.store.expiring_by(key, self.clock.now()));
        while let Some(page) = pages.try_next().await? {
            errors.extend(page.unreadable);
            let is_backlog = page.readable.len() == DUE_PER_PAGE;
            let orders = if !is_backlog {
                self.as_they_stand(page.readable).await
            } else if self.may_work_on_backlog(sale, key).await {
                page.readable
            } else {
                break;
            };
            let expiries = by_shard(orders).map(|orders| self.expire_together(sale, orders));
            errors.extend(join_all(expiries).await.into_iter().filter_map(Result::err));
        }
        Ok(())
    }

    /// The index goes on listing an order for a moment after a sweep has expired it. Reading it costs
    /// a twentieth of the transaction that would be cancelled, but is too slow for a backlog.
    async fn as_they_stand(&self, listed: Vec<Order>) -> Vec<Order> {
        // The transaction checks the order itself, so the index's copy does where a read fails.
        let current = |order: Order| async move {
            self.store.order(&order.id).await.ok().flatten().unwrap_or(order)
        };
        join_all(Vec::from_iter(listed.into_iter().map(current))).await
    }

    /// Two runs on one backlog would spend the table's capacity on cancelling each other.
    async fn may_work_on_backlog(&self, sale: &SaleId, key: &IndexKey) -> bool {
        let now = self.clock.now();
        let lease =
            self.store.lease(Work::Backlog(sale, key), self.holder, now, now + BACKLOG_LEASE);
        lease.await.unwrap_or(true)
    }

    async fn expire_together(&self, sale: &SaleId, orders: Vec<Order>) -> store::Result<()> {
        let sale = self.sales.sale(sale).await?;
        let too_late = self.clock.now() + EXPIRE_WITHIN;
        let decide = |order: &Order| {
            let now = self.clock.now();
            order.reclaimed(&sale, now).filter(|_| now < too_late)
        };
        self.store.change_orders(orders, decide).await
    }
}

/// Transactions that return units to one shard would cancel each other, so its orders share one.
fn by_shard(orders: Vec<Order>) -> impl Iterator<Item = Vec<Order>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for order in orders {
        let shard = order.allocations.first().map(|allocation| allocation.shard);
        groups.entry(shard).or_default().push(order);
    }
    groups.into_values()
}
