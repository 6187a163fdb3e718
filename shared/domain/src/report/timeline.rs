//! A running total over time, in bounded memory.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

const MOST_POINTS: usize = 200;
const FINEST_STEP_MS: i64 = 125;

/// Amounts by the step of time in which they came. The step doubles whenever there are too many.
pub struct Timeline {
    step_ms: i64,
    steps: BTreeMap<i64, Step>,
}

#[derive(Clone, Copy, Default)]
struct Step {
    latest: Timestamp,
    amount: u64,
}

/// The total is exact: it is all that had come by then.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Point {
    pub at: Timestamp,
    pub total: u64,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { step_ms: FINEST_STEP_MS, steps: BTreeMap::new() }
    }
}

impl Timeline {
    pub fn add(&mut self, time: Timestamp, amount: u32) {
        self.merge(Step { latest: time, amount: amount.into() });
        while self.steps.len() > MOST_POINTS {
            self.step_ms *= 2;
            std::mem::take(&mut self.steps).into_values().for_each(|step| self.merge(step));
        }
    }

    pub fn into_points(self) -> Vec<Point> {
        let running = |total: &mut u64, step: Step| {
            *total += step.amount;
            Some(Point { at: step.latest, total: *total })
        };
        self.steps.into_values().scan(0, running).collect()
    }

    fn merge(&mut self, other: Step) {
        let step = self.steps.entry(other.latest.as_millisecond() / self.step_ms).or_default();
        *step = Step { latest: step.latest.max(other.latest), amount: step.amount + other.amount };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::at;

    #[test]
    fn every_point_is_exact_in_whatever_order_the_amounts_come() {
        let mut seconds = Vec::from_iter(1..=10_000);
        fastrand::Rng::with_seed(1).shuffle(&mut seconds);
        let mut timeline = Timeline::default();
        seconds.into_iter().for_each(|second| timeline.add(at(second), 2));
        let points = timeline.into_points();
        assert!((MOST_POINTS / 2..=MOST_POINTS).contains(&points.len()));
        assert!(points.iter().all(|point| point.total == 2 * point.at.as_second() as u64));
        assert_eq!(points.last().unwrap().at, at(10_000));
    }
}
