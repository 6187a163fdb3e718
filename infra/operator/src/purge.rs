//! Erasing the personal data of a sale that is over.

use std::collections::HashSet;

use domain::{
    eligibility::Exclusion,
    ids::SaleId,
    key::SaleKey,
    order::Order,
    sale::{Phase, Sale},
    timing::TAKES_HOLD_WITHIN,
};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::sleep;

use crate::{Operator, OperatorError, Result};

const ORDERS_AT_ONCE: usize = 16;
const BUCKETS_AT_ONCE: usize = 4;

/// How many records still had personal data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Erased {
    pub orders: usize,
    pub entries: usize,
}

impl Operator {
    /// Refuses a sale that can still change hands, since then the shop needs to know its buyers.
    pub async fn check_purgeable(&self, sale: &Sale) -> Result<()> {
        let (id, now) = (sale.id().clone(), self.clock.now());
        if sale.phase(now) != Phase::Ended {
            return Err(OperatorError::NotEnded(id));
        }
        if sale.draw.is_under_way() {
            return Err(OperatorError::DrawUnderWay(id));
        }
        let is_unfinished =
            |later: &Sale| later.phase(now) != Phase::Ended || later.draw.is_under_way();
        let mut unsettled = self.store.sales(false).await?.readable.into_iter();
        if let Some(later) = unsettled.find(|later| {
            later.terms.eligibility.not_winners_of.contains(&id) && is_unfinished(later)
        }) {
            return Err(OperatorError::NamedByLaterSale { sale: id, later: later.terms.id });
        }
        let holds_at = sale.ends_at() + TAKES_HOLD_WITHIN;
        sleep(holds_at.duration_since(now).try_into().unwrap_or_default()).await;
        if self.store.has_outstanding_orders(sale).await? {
            return Err(OperatorError::OrdersOutstanding { sale: id, paused: sale.paused });
        }
        Ok(())
    }

    /// Refuses a sale that owes somebody money, since a purge erases who that is.
    pub async fn check_nothing_owed(&self, sale: &Sale) -> Result<()> {
        match self.store.audit_stock(sale).await?.refunds_due {
            0 => Ok(()),
            count => Err(OperatorError::RefundsDue { sale: sale.id().clone(), count }),
        }
    }

    /// `key` replaces the sale's own, and `progress` is told the fraction done.
    pub async fn purge(&self, sale: Sale, key: &SaleKey, progress: impl Fn(f64)) -> Result<Erased> {
        // Every order has an entry, and most entries have no order.
        let orders = self.erase_orders(sale.id(), |done| progress(0.1 * done)).await?;
        let entries = self.erase_entrants(&sale, |done| progress(0.1 + 0.9 * done)).await?;
        self.store
            .change_sale(sale, |sale| (!sale.purged).then(|| sale.purged(key.clone())))
            .await?;
        Ok(Erased { orders, entries })
    }

    async fn erase_orders(&self, id: &SaleId, progress: impl Fn(f64)) -> Result<usize> {
        let (mut pages, mut erased) = (self.store.orders(id), 0);
        while let Some((mut orders, done)) = pages.try_next().await? {
            orders.retain(|order| order.contact.is_some());
            erased += orders.len();
            let purges =
                stream::iter(orders).map(|order| self.store.change_order(order, Order::purged));
            purges.buffer_unordered(ORDERS_AT_ONCE).try_collect::<Vec<_>>().await?;
            progress(done);
        }
        Ok(erased)
    }

    async fn erase_entrants(&self, sale: &Sale, progress: impl Fn(f64)) -> Result<usize> {
        let mut blocked_accounts = self.store.all_exclusions(sale).await?;
        blocked_accounts.retain(|exclusion| matches!(exclusion, Exclusion::BlockedAccount(_)));
        let erase = async |bucket| {
            self.move_blocks_to_entries(sale, bucket, &blocked_accounts).await?;
            self.store.erase_entrants(sale.id(), bucket).await
        };
        let buckets = stream::iter(0..=u8::MAX).map(erase);
        let (mut buckets, mut erased) = (buckets.buffered(BUCKETS_AT_ONCE).enumerate(), 0);
        while let Some((bucket, count)) = buckets.next().await {
            erased += count?;
            progress(bucket as f64 / 256.0);
        }
        Ok(erased)
    }

    /// An entry with no contact cannot be matched to a blocked account, and the report must still
    /// count it as blocked.
    async fn move_blocks_to_entries(
        &self,
        sale: &Sale,
        bucket: u8,
        blocked_accounts: &HashSet<Exclusion>,
    ) -> store::Result<()> {
        if blocked_accounts.is_empty() {
            return Ok(());
        }
        let mut entries = self.store.entries_in_bucket(sale.id(), bucket).await?;
        entries.retain(|entry| {
            entry.contact.as_ref().is_some_and(|contact| sale.excludes(contact, blocked_accounts))
        });
        let blocks = entries.iter().map(|entry| Exclusion::BlockedEntry(entry.id));
        self.store.add_exclusions(sale, blocks.collect()).await
    }
}
