//! Keeps each running sale in order: it expires unpaid orders, writes accepted ones whose message
//! is late or lost, keeps the snapshot fresh, announces the draw and the end, and settles the sale
//! once nothing is left to do.

mod announce;
mod expire;
mod sweep;

use std::time::Duration;

use domain::{ids::SaleId, refund::OVERDUE_AFTER, sale::Sale};
use runtime::{
    BoundedCache, Clock, Environment, Error, EventFunction, Function, SettingError,
    metrics::{self, Metric},
};
use sales::{Job, LOOK_AHEAD, Sales, run_job};
use serde::de::IgnoredAny;
use store::Store;

const ANNOUNCEMENTS_REMEMBERED: usize = 1000;

pub struct SweepSales {
    store: Store,
    sales: Sales,
    clock: Clock,
    announced: BoundedCache<(SaleId, &'static str), ()>,
    /// Tells this instance's leases from another's.
    holder: u64,
}

impl Function for SweepSales {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            announced: BoundedCache::new(ANNOUNCEMENTS_REMEMBERED),
            holder: fastrand::u64(..),
            store,
            clock,
        })
    }
}

impl EventFunction for SweepSales {
    type Event = IgnoredAny;
    type Answer = ();

    async fn handle(&self, _: IgnoredAny) -> Result<(), Error> {
        futures::join!(run_job(self, &self.store), self.report_overdue_refunds());
        Ok(())
    }
}

impl SweepSales {
    async fn report_overdue_refunds(&self) {
        let owing = self.store.owing_since(self.clock.now() - OVERDUE_AFTER).await;
        if let Some(order) = owing.inspect_err(metrics::report).unwrap_or_default().first() {
            let cause = format!("the order {} has owed a refund for over a day", order.id);
            metrics::alert(Metric::RefundsOverdue, &cause);
        }
    }
}

impl Job for SweepSales {
    const TICK: Duration = Duration::from_secs(1);
    const STOP_BY: Duration = Duration::from_secs(140);
    const CLEAN_RUNS: Metric = Metric::CleanRuns;

    fn tasks(&self, sale: &Sale) -> usize {
        (sale.terms.starts_at.min(sale.ends_at()) <= self.clock.now() + LOOK_AHEAD).into()
    }

    async fn pass(&self, sale: Sale, _: usize) -> bool {
        self.sweep(sale).await
    }
}
