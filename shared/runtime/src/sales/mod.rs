//! Sales and their snapshots, from an instance's memory.

mod cache;
mod renewal;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use cache::Cache;
use domain::{ids::SaleId, line::Tally, sale::Sale, snapshot::Snapshot, stock::Shelves};
use store::Store;

use crate::{Clock, Problem};

/// A sale with its snapshot, at most a few seconds old.
pub struct Live {
    pub sale: Sale,
    pub snapshot: Snapshot,
    learnt: Mutex<Learnt>,
}

/// The snapshot's figures, corrected by what this instance has met since. They last only until the
/// next snapshot is read.
pub struct Learnt {
    pub tally: Tally,
    pub shelves: Vec<Shelves>,
    /// For each item, whether a recount has found the snapshot too far behind to steer by.
    pub outrun: Vec<bool>,
}

impl Live {
    fn new(sale: Sale, snapshot: Snapshot) -> Self {
        let shelves = snapshot.items.iter().map(|item| item.shelves.clone()).collect();
        let outrun = vec![false; snapshot.items.len()];
        let learnt = Mutex::new(Learnt { tally: snapshot.tally.clone(), shelves, outrun });
        Self { sale, snapshot, learnt }
    }

    pub fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Sales {
    store: Store,
    clock: Clock,
    terms: Cache<Sale>,
    live: Cache<Live>,
}

impl Sales {
    pub fn new(store: Store, clock: Clock) -> Self {
        Self { store, terms: Cache::new(clock.clone()), live: Cache::new(clock.clone()), clock }
    }

    /// The sale alone. This writes nothing, and so neither opens a sale nor moves its line.
    pub async fn sale(&self, id: &SaleId) -> Result<Arc<Sale>, Problem> {
        let load = async { self.store.sale(id).await?.ok_or(Problem::UnknownSale) };
        self.terms.get(id, |_, _| false, load).await
    }

    /// The sale and its snapshot, which this instance renews if it is the first to find that due.
    pub async fn live(&self, id: &SaleId) -> Result<Arc<Live>, Problem> {
        let load = async {
            let (sale, snapshot) = renewal::current(&self.store, &self.clock, id).await?;
            Ok(Live::new(sale, snapshot))
        };
        // Opening and ending by the clock do not lag, and an end that was just moved is not met.
        let overtaken = |live: &Live, read_at| {
            let now = self.clock.now();
            live.sale.is_due_to_open(now) || live.sale.phase(read_at) != live.sale.phase(now)
        };
        self.live.get(id, overtaken, load).await
    }

    /// A name that could not be a sale's is an unknown sale like any other.
    pub fn id(segment: &str) -> Result<SaleId, Problem> {
        segment.parse().map_err(|_| Problem::UnknownSale)
    }
}
