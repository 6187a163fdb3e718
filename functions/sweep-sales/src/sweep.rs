//! One pass over one sale.

use std::pin::pin;

use domain::sale::Sale;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;
use runtime::metrics::{self, Metric};
use store::{IndexKey, StoreError};

use crate::SweepSales;

/// An order's message has had its chance by then.
const QUEUE_PATIENCE: SignedDuration = SignedDuration::from_secs(5);

/// No request that began before the end can still be accepting an order after this.
const SETTLE_AFTER: SignedDuration = SignedDuration::from_secs(60);

const INDEX_KEYS_AT_ONCE: usize = 4;

impl SweepSales {
    /// Tells whether all the work was done. A failure stops nothing else.
    pub(crate) async fn sweep(&self, sale: Sale) -> bool {
        // So that the sale opens, and its snapshot stays fresh, whether or not anybody is asking.
        // A failure has been reported where it arose.
        let live = self.sales.live(sale.id()).await;
        let keys =
            sale.layouts().flat_map(|(item, layout)| IndexKey::all(sale.id(), &item.id, layout));
        let sweeps: Vec<_> = keys.map(|key| self.sweep_key(&sale, key)).collect();
        let mut errors = stream::iter(sweeps).buffer_unordered(INDEX_KEYS_AT_ONCE).concat().await;
        if let Ok(live) = live {
            errors.extend(self.announce(&live).await.err());
            // A sale that is settled is not swept again, so all must have been told by then.
            if errors.is_empty() && live.sale == sale && self.has_announced_end(sale.id()) {
                errors.extend(self.settle(sale).await.err());
            }
        }
        errors.iter().for_each(metrics::report);
        errors.is_empty()
    }

    async fn sweep_key(&self, sale: &Sale, key: IndexKey) -> Vec<StoreError> {
        let mut errors = Vec::new();
        let rescued = self.rescue(&key, &mut errors).await;
        errors.extend(rescued.err());
        if !sale.paused {
            let expired = self.expire(sale.id(), &key, &mut errors).await;
            errors.extend(expired.err());
        }
        errors
    }

    async fn rescue(&self, key: &IndexKey, errors: &mut Vec<StoreError>) -> store::Result<()> {
        let mut pages = pin!(self.store.pending_since(key, self.clock.now() - QUEUE_PATIENCE));
        while let Some(page) = pages.try_next().await? {
            let failed = self.store.write_pending(&page.readable, self.clock.now()).await;
            Metric::OrdersRescued.add(page.readable.len() - failed.len());
            errors.extend(failed.into_iter().map(|(_, error)| error).chain(page.unreadable));
        }
        Ok(())
    }

    /// Takes a finished sale off the list, so that old sales cost a sweep nothing.
    async fn settle(&self, seen: Sale) -> store::Result<()> {
        if self.clock.now() < seen.ends_at() + SETTLE_AFTER || seen.draw.is_under_way() {
            return Ok(());
        }
        // The list lags, and may show a sale whose end has since been moved.
        let current = self.store.sale(seen.id()).await?;
        if current.as_ref() == Some(&seen) && !self.store.has_outstanding_orders(&seen).await? {
            let version = seen.version;
            self.store
                .change_sale(seen, |sale| (sale.version == version).then(|| sale.settled()))
                .await?;
        }
        Ok(())
    }
}
