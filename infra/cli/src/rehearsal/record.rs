//! What the crowd saw, and the figures made of it.

use std::{collections::BTreeMap, time::Duration};

use domain::{
    audit::Report,
    sale::{Admission, Terms},
};
use serde::Serialize;

use super::buyer::Kind;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Entry,
    Turn,
    Order,
    Payment,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Group {
    pub came: u32,
    pub won: u32,
}

#[derive(Default)]
pub struct Record {
    people: Group,
    scripts: Group,
    pub given_a_turn: u32,
    pub sent_away: u32,
    orders_paid: u32,
    pub units_paid: u32,
    latencies: BTreeMap<Step, Vec<Duration>>,
}

impl Record {
    pub fn count_entrant(&mut self, kind: Kind) {
        self.group(kind).came += u32::from(kind != Kind::NoShow);
    }

    pub fn count_winner(&mut self, kind: Kind) {
        self.group(kind).won += 1;
    }

    pub fn count_payment(&mut self, units: u32) {
        self.orders_paid += 1;
        self.units_paid += units;
    }

    pub fn count_request(&mut self, step: Step, latency: Duration) {
        self.latencies.entry(step).or_default().push(latency);
    }

    fn group(&mut self, kind: Kind) -> &mut Group {
        if kind == Kind::Script { &mut self.scripts } else { &mut self.people }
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
    pub buyers: u32,
    pub people: Group,
    pub scripts: Group,
    pub given_a_turn: u32,
    pub order_attempts: usize,
    pub orders_paid: u32,
    /// Answers that were 429 or 503.
    pub sent_away: u32,
    pub all_held_after_seconds: Option<f64>,
    pub latencies: Vec<Latency>,
    pub timeline: Vec<Moment>,
    pub audit: Report,
}

impl Outcome {
    pub fn new(
        terms: &Terms,
        buyers: u32,
        record: &Record,
        timeline: Vec<Moment>,
        audit: Report,
    ) -> Self {
        let latency = |(&step, samples): (&Step, &Vec<Duration>)| {
            let mut sorted = samples.clone();
            sorted.sort_unstable();
            let percentile = |rank: usize| sorted[sorted.len() * rank / 100].as_secs_f64() * 1000.0;
            Latency {
                step,
                requests: sorted.len(),
                median_ms: percentile(50),
                p99_ms: percentile(99),
            }
        };
        Self {
            title: terms.title.clone(),
            admission: terms.admission,
            buyers,
            people: record.people,
            scripts: record.scripts,
            given_a_turn: record.given_a_turn,
            order_attempts: record.latencies.get(&Step::Order).map_or(0, Vec::len),
            orders_paid: record.orders_paid,
            sent_away: record.sent_away,
            all_held_after_seconds: timeline
                .iter()
                .find(|moment| moment.left == 0)
                .map(|moment| moment.second),
            latencies: record.latencies.iter().map(latency).collect(),
            timeline,
            audit,
        }
    }

    pub fn orders(&self) -> u32 {
        self.people.won + self.scripts.won
    }

    /// The scripts' percentage of those who came, and of the orders.
    pub fn script_shares(&self) -> (f64, f64) {
        let percent = |scripts: u32, people: u32| {
            100.0 * f64::from(scripts) / f64::from((scripts + people).max(1))
        };
        (percent(self.scripts.came, self.people.came), percent(self.scripts.won, self.people.won))
    }
}
