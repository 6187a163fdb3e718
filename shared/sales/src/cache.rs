//! Sales and their snapshots, from an instance's memory.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use domain::{ids::SaleId, sale::Sale, snapshot::Snapshot, stock::Availability};
use futures::future::try_join_all;
use runtime::{Clock, ExpiringCache};
use store::Store;
use tokio::sync::OnceCell;

use crate::{error::LookupError, renewal};

/// About as long as an order takes.
const REFUSAL_TAKES: Duration = Duration::from_millis(50);

/// A sale with its snapshot, at most a few seconds old, and what this instance has found out since.
pub struct LiveSale {
    pub sale: Sale,
    pub snapshot: Snapshot,
    estimates: Vec<Mutex<StockEstimate>>,
    has_latecomers: Vec<OnceCell<bool>>,
}

/// An item's stock as the snapshot has it, corrected by the shards that this instance has met.
pub struct StockEstimate {
    pub availability: Availability,
    /// A recount has found it too far behind to choose a shard by.
    pub is_stale: bool,
}

impl LiveSale {
    fn new(sale: Sale, snapshot: Snapshot) -> Self {
        let items = snapshot.items.iter();
        let estimate = |availability| Mutex::new(StockEstimate { availability, is_stale: false });
        Self {
            estimates: items.clone().map(|item| estimate(item.availability.clone())).collect(),
            has_latecomers: items.map(|_| OnceCell::new()).collect(),
            sale,
            snapshot,
        }
    }

    pub fn stock_estimate(&self, item_index: usize) -> MutexGuard<'_, StockEstimate> {
        self.estimates[item_index].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether anybody is in the item's line. A snapshot can be too old to show a new latecomer in
    /// the time that is promised, so one that shows nobody is checked against the rows themselves.
    pub async fn anybody_waits(&self, store: &Store, item_index: usize) -> store::Result<bool> {
        if !self.sale.is_draw() {
            return Ok(false);
        }
        if self.snapshot.items[item_index].line.waiting > 0 {
            return Ok(true);
        }
        let look = || store.has_latecomers(self.sale.id(), &self.sale.terms.items[item_index].id);
        self.has_latecomers[item_index].get_or_try_init(look).await.copied()
    }
}

pub struct Sales {
    store: Store,
    clock: Clock,
    sales: ExpiringCache<SaleId, Sale, LookupError>,
    live: ExpiringCache<SaleId, LiveSale, LookupError>,
}

impl Sales {
    pub fn new(store: Store, clock: Clock) -> Self {
        Self {
            store,
            sales: ExpiringCache::new(clock.clone()),
            live: ExpiringCache::new(clock.clone()),
            clock,
        }
    }

    /// The sale alone. This writes nothing, and so does not open a sale that is due.
    pub async fn sale(&self, id: &SaleId) -> Result<Arc<Sale>, LookupError> {
        let load = async { self.store.sale(id).await?.ok_or(LookupError::UnknownSale) };
        unhurried(self.sales.get(id, load).await).await
    }

    /// Those whose winners this sale keeps out.
    pub async fn earlier(&self, sale: &Sale) -> Result<Vec<Arc<Sale>>, LookupError> {
        let named = sale.terms.eligibility.not_winners_of.iter();
        try_join_all(Vec::from_iter(named.map(|id| self.sale(id)))).await
    }

    /// The sale and its snapshot, which this instance renews if it is the first to find that due.
    pub async fn live(&self, id: &SaleId) -> Result<Arc<LiveSale>, LookupError> {
        let load = |last: Option<Arc<LiveSale>>| async move {
            let last = last.as_ref().map(|live| &live.snapshot);
            let (sale, snapshot) = renewal::current(&self.store, &self.clock, id, last).await?;
            Ok(LiveSale::new(sale, snapshot))
        };
        // Opening and ending by the clock do not lag, and an end that was just moved is not met.
        let is_outdated = |live: &LiveSale, read_at| {
            let now = self.clock.now();
            live.sale.is_due_to_open(now) || live.sale.phase(read_at) != live.sale.phase(now)
        };
        unhurried(self.live.get_unless(id, is_outdated, load).await).await
    }
}

/// Lambda gives a request to an instance that is free. One that refused from memory at once would
/// always be, and would draw the requests that all the healthy instances could have served.
async fn unhurried<T>(outcome: Result<T, LookupError>) -> Result<T, LookupError> {
    if matches!(outcome, Err(LookupError::Unavailable)) {
        tokio::time::sleep(REFUSAL_TAKES).await;
    }
    outcome
}
