//! Counting entries without a hot key, and without a write for each in a rush.
//!
//! The counts are shown, and tell when the door may close. No place depends on them.

use fastrand::Rng;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A sale's counts are spread over this many records.
pub const COUNTERS: u32 = 33;

/// Up to this many first entries a second, each is counted.
pub const EXACT_PER_SECOND: u32 = 200;

/// Above that, one in this many is counted, as this many.
const SAMPLE_WEIGHT: u32 = 16;

/// From this many entrants on, the requests that each page makes are most of a sale's bill.
pub const CROWD: u32 = 1000;

/// What one counter, or all of a sale's together, have counted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryCounts {
    /// First entries before the door closed or, under `first_come`, before the opening.
    pub early: u32,
    pub late: u32,
    /// Entries that have ever had a wish.
    pub with_wish: u32,
    /// For each item, how many have joined its latecomers. Items at the end may be left out.
    pub latecomers: Vec<u32>,
    /// When an entry was last turned away by overload or an outage, or may come back after a limit.
    pub refused_at: Option<Timestamp>,
}

impl EntryCounts {
    pub fn entered(&self) -> u32 {
        self.early + self.late
    }

    pub fn latecomers(&self, item_index: usize) -> u32 {
        self.latecomers.get(item_index).copied().unwrap_or(0)
    }

    #[must_use]
    pub fn plus(self, other: &Self) -> Self {
        let items = 0..self.latecomers.len().max(other.latecomers.len());
        Self {
            early: self.early + other.early,
            late: self.late + other.late,
            with_wish: self.with_wish + other.with_wish,
            latecomers: items.map(|item| self.latecomers(item) + other.latecomers(item)).collect(),
            refused_at: self.refused_at.max(other.refused_at),
        }
    }
}

/// What one write of an entry adds to the counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Increment {
    pub early: bool,
    pub late: bool,
    pub with_wish: bool,
    pub latecomer_for: Option<usize>,
}

/// What an entry is to be counted as, at this rate of entries. `None` leaves it out.
pub fn sample_weight(entries_per_second: u32, rng: &mut Rng) -> Option<u32> {
    let weight = if entries_per_second > EXACT_PER_SECOND { SAMPLE_WEIGHT } else { 1 };
    (rng.u32(..weight) == 0).then_some(weight)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trickle_is_counted_exactly_and_a_rush_closely_with_few_writes() {
        let mut rng = Rng::with_seed(1);
        let mut count =
            |rate| Vec::from_iter((0..100_000).filter_map(|_| sample_weight(rate, &mut rng)));
        assert_eq!(count(200), [1; 100_000]);
        let rush = count(201);
        assert!(rush.len() < 7000 && rush.iter().sum::<u32>().abs_diff(100_000) < 4000);
    }
}
