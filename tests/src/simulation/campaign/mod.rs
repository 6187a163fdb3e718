//! Whole sales under faults: drawn at random from a seed, or laid out so that each call is struck.

mod planted;
pub mod provider;
mod random;
mod step;
mod storm;
mod systematic;

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use futures::future::join_all;
pub use planted::contested;
pub use random::{Rules, admission, random};
pub use step::{Activity, Step};
pub use systematic::{Pass, Strike, strike_every_step, systematic};
use tokio::task::JoinHandle;

pub use super::actors::Moment;
use super::{
    Fault, World,
    actors::{Behaviour, Eligibility, Identity, Payment, Plan, Trial},
    checker::EntryRequest,
    pause,
};
use crate::call::Call;

/// What came of one sale.
#[derive(Debug)]
pub struct Run {
    pub violations: Vec<String>,
    pub history: u64,
    pub calls: u64,
    pub injected_faults: u64,
    pub orders: usize,
    /// What happened, and how often. It shows that a campaign reaches what it is meant to try.
    pub coverage: BTreeMap<String, u64>,
}

impl Run {
    /// Waits for the actors to finish, and for the sale to come to rest.
    async fn finish(trial: &Trial, actors: Vec<JoinHandle<()>>) -> Self {
        for gave_up in join_all(actors).await.into_iter().filter_map(Result::err) {
            trial.complain(gave_up.to_string());
        }
        let violations = trial.verdict().await;
        let (usage, checker) = (trial.world.usage().clone(), trial.checker());
        Self {
            violations,
            history: trial.world.history(),
            calls: usage.calls,
            injected_faults: usage.injected_faults,
            orders: checker.orders.ids().len(),
            coverage: checker.history.coverage(),
        }
    }

    /// The first broken promises, and how to see them again.
    pub fn failure(&self, seed: u64, rules: Rules) -> Option<String> {
        let shown = self.violations.iter().take(3).map(|violation| format!("  {violation}\n"));
        let flag = if rules == Rules::All { " --rules" } else { "" };
        let replay =
            format!("cargo run -p flashsale-tests --bin simulate -- --from {seed} --seeds 1{flag}");
        (!self.violations.is_empty())
            .then(|| format!("seed {seed}:\n{}replay it with: {replay}", shown.collect::<String>()))
    }
}

pub fn total_coverage<'a>(runs: impl IntoIterator<Item = &'a Run>) -> BTreeMap<&'a str, u64> {
    let mut totals = BTreeMap::new();
    for (what, count) in runs.into_iter().flat_map(|run| &run.coverage) {
        *totals.entry(what.as_str()).or_default() += count;
    }
    totals
}

fn spawn_buyers(trial: &Arc<Trial>, plans: impl IntoIterator<Item = Plan>) -> Vec<JoinHandle<()>> {
    (0..).zip(plans).map(|(number, plan)| tokio::spawn(trial.clone().buyer(number, plan))).collect()
}

/// Somebody who enters in time for one unit of `a`, and keeps looking.
fn punctual(payment: Payment) -> Plan {
    Plan {
        arrives: Moment::BeforeStart,
        identity: Identity::Single,
        eligibility: Eligibility::Eligible { chances: 1 },
        first_request: EntryRequest::Wish { item: "a".into(), quantity: 1 },
        changes: Vec::new(),
        behaviour: Behaviour::Attentive,
        payment,
    }
}

/// If the fault kills a scheduled function, has its schedule fire again soon. That leaves the next
/// run to meet leases and writes of the dead one, where a minute's wait would let all of them lapse.
fn refire_if_killed(world: &Weak<World>, call: &Call, fault: Fault) {
    if let Some(world) = world.upgrade().filter(|_| fault.kills() && call.is_scheduled()) {
        let function = call.caller;
        tokio::spawn(async move {
            pause(0..=2000).await;
            world.fire(function).await;
        });
    }
}
