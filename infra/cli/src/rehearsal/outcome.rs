//! The figures of a rehearsal.

use std::time::Duration;

use anyhow::Result;
use domain::{audit::Report, ids::SaleId, order::OrderState, terms::Admission};
use futures::TryStreamExt;
use jiff::SignedDuration;
use serde::Serialize;
use store::Store;

use super::{
    kind::Kind,
    log::{Log, Step},
};
use crate::report::SaleReport;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Group {
    pub entered: u32,
    pub won: u32,
}

/// Who got an order, going by the orders table: an absent winner never finds out.
#[derive(Default, Serialize)]
pub struct Winners {
    pub scripts: Group,
    pub people: Group,
    pub absent: Group,
    pub orders_paid: u32,
}

impl Winners {
    pub async fn count(store: &Store, sale: &SaleId, buyers: u32) -> Result<Self> {
        let mut winners = Self::default();
        for number in 0..buyers {
            winners.group(Kind::of(number, buyers)).entered += 1;
        }
        let mut pages = store.orders(sale);
        while let Some((orders, _)) = pages.try_next().await? {
            for order in orders {
                let sub = order.contact.map(|contact| contact.sub).unwrap_or_default();
                for kind in Kind::ALL {
                    winners.group(kind).won += u32::from(sub.starts_with(kind.account_prefix()));
                }
                winners.orders_paid += u32::from(order.state == OrderState::Paid);
            }
        }
        Ok(winners)
    }

    pub fn all(&self) -> Group {
        let groups = [self.scripts, self.people, self.absent];
        Group {
            entered: groups.iter().map(|group| group.entered).sum(),
            won: groups.iter().map(|group| group.won).sum(),
        }
    }

    /// The scripts' percentage of all entrants, and of the orders.
    pub fn script_shares(&self) -> (f64, f64) {
        let percent = |part: u32, whole: u32| 100.0 * f64::from(part) / f64::from(whole.max(1));
        (
            percent(self.scripts.entered, self.all().entered),
            percent(self.scripts.won, self.all().won),
        )
    }

    fn group(&mut self, kind: Kind) -> &mut Group {
        match kind {
            Kind::Script => &mut self.scripts,
            Kind::Person => &mut self.people,
            Kind::Absent => &mut self.absent,
        }
    }
}

/// The wanted items' units, some time after the opening.
#[derive(Serialize)]
pub struct Moment {
    pub second: f64,
    pub left: u32,
    pub paid: u32,
}

#[derive(Serialize)]
pub struct Latency {
    pub step: Step,
    pub requests: usize,
    pub median_ms: f64,
    pub p99_ms: f64,
}

#[derive(Serialize)]
pub struct Outcome {
    pub title: String,
    pub admission: Admission,
    pub is_deployed: bool,
    pub pay_within: SignedDuration,
    pub buyers: u32,
    #[serde(flatten)]
    pub winners: Winners,
    /// At order URLs.
    pub order_attempts: usize,
    /// Answers that were 429 or 503.
    pub sent_away: u32,
    /// Other server errors.
    pub failed: u32,
    pub all_held_after_seconds: Option<f64>,
    pub latencies: Vec<Latency>,
    pub timeline: Vec<Moment>,
    pub audit: Report,
    pub advice: Vec<String>,
    /// As `sale report` has it.
    pub sales: [SaleReport; 1],
}

impl Latency {
    pub fn of_each_step(log: &Log) -> Vec<Self> {
        let latency = |(&step, samples): (&Step, &Vec<Duration>)| {
            let mut sorted = samples.clone();
            sorted.sort_unstable();
            let percentile = |rank: usize| sorted[sorted.len() * rank / 100].as_secs_f64() * 1000.0;
            Self { step, requests: sorted.len(), median_ms: percentile(50), p99_ms: percentile(99) }
        };
        log.latencies.iter().map(latency).collect()
    }
}
