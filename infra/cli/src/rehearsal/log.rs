//! What the crowd has seen so far.

use std::{collections::BTreeMap, time::Duration};

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Entry,
    Turn,
    Order,
    /// Asking for the order that the draw has made.
    Result,
    Payment,
}

#[derive(Default)]
pub struct Log {
    /// Answers that were 429 or 503.
    pub sent_away: u32,
    /// Other server errors.
    pub failed: u32,
    pub units_paid: u32,
    pub latencies: BTreeMap<Step, Vec<Duration>>,
}
