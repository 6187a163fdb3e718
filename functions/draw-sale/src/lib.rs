//! Takes each draw from its open door to its stored lines: it closes the door, seals the list,
//! waits for the beacon, and draws. Each step is one conditional write on the sale, so a run may die
//! or overlap with another at any of them.

mod door;
mod relays;
mod steps;

use std::{convert::Infallible, time::Duration};

use domain::{
    draw::Stage,
    ids::SaleId,
    sale::{Phase, Sale},
};
use door::Doors;
use jiff::SignedDuration;
use relays::Relays;
use runtime::{
    Clock, Environment, Error, EventFunction, Function, SettingError,
    metrics::{self, Metric},
};
use sales::{Job, LOOK_AHEAD, run_job};
use serde::de::IgnoredAny;
use store::{Store, Work};

/// Another run takes over this long after the one that was drawing has died.
const LEASE: SignedDuration = SignedDuration::from_secs(4);
const LEASE_EXTENDED_EVERY: Duration = Duration::from_secs(1);

pub struct DrawSale {
    store: Store,
    /// For reading and writing whole lists, where a call may take seconds.
    bulk_store: Store,
    doors: Doors,
    relays: Relays,
    clock: Clock,
    /// Tells this instance's lease from another's.
    holder: u64,
}

impl Function for DrawSale {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            bulk_store: environment.clone().patient().store()?,
            doors: Doors::new(store.clone(), clock.clone()),
            relays: Relays::new(environment)?,
            holder: fastrand::u64(..),
            store,
            clock,
        })
    }
}

impl EventFunction for DrawSale {
    type Event = IgnoredAny;
    type Answer = ();

    async fn handle(&self, _: IgnoredAny) -> Result<(), Error> {
        run_job(self, &self.store).await;
        Ok(())
    }
}

impl Job for DrawSale {
    const TICK: Duration = Duration::from_millis(500);
    /// Long enough for a sealing of millions that begins late in a run.
    const STOP_BY: Duration = Duration::from_secs(590);
    const CLEAN_RUNS: Metric = Metric::CleanDrawingRuns;

    fn tasks(&self, sale: &Sale) -> usize {
        let now = self.clock.now();
        let closes_soon = sale.is_draw()
            && sale.draw.stage == Stage::Collecting
            && sale.phase(now) != Phase::Ended
            && sale.terms.starts_at <= now + LOOK_AHEAD;
        (closes_soon || sale.draw.is_under_way()).into()
    }

    async fn pass(&self, indexed: Sale, _: usize) -> bool {
        if !indexed.draw.is_under_way() && !self.doors.needs_watching(&indexed) {
            return true;
        }
        let outcome = self.advance(indexed.id()).await.inspect_err(metrics::report);
        if outcome.is_err() && !indexed.draw.is_under_way() {
            self.doors.note_outage();
        }
        outcome.is_ok()
    }

    fn listing_failed(&self) {
        self.doors.note_outage();
    }
}

impl DrawSale {
    async fn advance(&self, id: &SaleId) -> store::Result<()> {
        // While the door is open this write also finds out whether the table takes writes.
        let has_lease = self.lease(id).await?;
        let Some(mut sale) = self.store.sale(id).await? else { return Ok(()) };
        if self.doors.needs_watching(&sale) {
            sale = self.doors.close_if_quiet(sale).await?;
        }
        if !has_lease {
            return Ok(());
        }
        tokio::select! {
            biased;
            outcome = self.take_steps(sale) => outcome,
            never = self.keep_lease(id) => match never {},
        }
    }

    async fn lease(&self, id: &SaleId) -> store::Result<bool> {
        let now = self.clock.now();
        self.store.lease(Work::Draw(id), self.holder, now, now + LEASE).await
    }

    /// Losing it is no reason to stop: on a throttled table two runs would then take it from each
    /// other in turn, and neither would finish.
    async fn keep_lease(&self, id: &SaleId) -> Infallible {
        loop {
            tokio::time::sleep(LEASE_EXTENDED_EVERY).await;
            if let Err(error) = self.lease(id).await {
                metrics::report(&error);
            }
        }
    }
}
