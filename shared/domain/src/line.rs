//! Where a buyer stands in the line, and how entrants are counted without a hot key.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

/// Counters that share a rush between them. At API Gateway's 10,000 requests a second the busiest
/// takes under two thirds of what one DynamoDB key allows.
const STRIPES: u32 = 32;

/// More newcomers than this between two snapshots are a rush.
const CALM_ARRIVALS: u32 = 64;

/// A position in [0, 1) among those who entered before the opening.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draw(u32);

impl Draw {
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0) / 2_f64.powi(32)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Entered before the opening.
    Draw(Draw),
    /// Entered later, and stands behind every draw.
    Place(u32),
}

impl Standing {
    /// The place, counted from 0, in a line that was sealed with `drawn` entrants.
    pub fn place(self, drawn: u32) -> u32 {
        match self {
            // In floating point, so that a browser works out the very same place.
            Self::Draw(draw) => (draw.fraction() * f64::from(drawn)) as u32,
            Self::Place(place) => place,
        }
    }
}

/// One of a sale's counters of entrants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Counter(pub u32);

impl Counter {
    /// Newcomers who arrive slowly all use this one, which keeps them in exact order.
    const CALM: Self = Self(STRIPES);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..=STRIPES).map(Self)
    }

    pub fn any_stripe(rng: &mut Rng) -> Self {
        Self(rng.u32(..STRIPES))
    }
}

/// What one counter has counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Count {
    pub draws: u32,
    pub places: u32,
}

/// All of a sale's counters, as last read.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub draws: u32,
    stripes: [u32; STRIPES as usize],
    calm: u32,
    /// Newcomers since the reading before this one.
    recent: u32,
}

impl Tally {
    /// `counts` are in the order of [`Counter::all`].
    pub fn new(counts: &[Count], previous: &Self) -> Self {
        let mut tally = Self {
            draws: counts.iter().map(|count| count.draws).sum(),
            stripes: std::array::from_fn(|stripe| counts[stripe].places),
            calm: counts[Counter::CALM.0 as usize].places,
            recent: 0,
        };
        tally.recent = tally.places().saturating_sub(previous.places());
        tally
    }

    pub fn entered(&self) -> u32 {
        self.draws + self.places()
    }

    /// One past the furthest place that has been given out. A rush leaves a few unused before it.
    pub fn tail(&self, drawn: u32) -> u32 {
        drawn + self.calm + STRIPES * self.stripes.into_iter().max().unwrap_or(0)
    }

    /// The counter that the next newcomer should take a number from.
    pub fn counter_for_newcomer(&self, rng: &mut Rng) -> Counter {
        if self.recent <= CALM_ARRIVALS {
            return Counter::CALM;
        }
        // Taking the lower of two keeps the stripes level, and so places in order of arrival.
        let pair = [Counter::any_stripe(rng), Counter::any_stripe(rng)];
        std::cmp::min_by_key(pair[0], pair[1], |counter| self.stripes[counter.0 as usize])
    }

    /// The place of the newcomer who raised `counter` to `count`.
    pub fn place_newcomer(&mut self, drawn: u32, counter: Counter, count: u32) -> u32 {
        if counter == Counter::CALM {
            // Noticing a rush here, ahead of the next snapshot, is what keeps this key cool.
            self.recent += count.saturating_sub(self.calm);
            let place = self.tail(drawn) - self.calm + count - 1;
            self.calm = self.calm.max(count);
            place
        } else {
            drawn + self.calm + (count - 1) * STRIPES + counter.0
        }
    }

    fn places(&self) -> u32 {
        self.calm + self.stripes.iter().sum::<u32>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAWN: u32 = 1000;

    /// Plays `arrivals` newcomers a second. Gives their places, and the most that one counter took
    /// in a second.
    fn play(seed: u64, arrivals: &[u32]) -> (Vec<u32>, u32) {
        let mut rng = Rng::with_seed(seed);
        let mut counts = vec![Count::default(); Counter::all().count()];
        let (mut snapshot, mut places, mut hottest) = (Tally::default(), Vec::new(), 0);
        for &newcomers in arrivals {
            let before = counts.clone();
            let mut instances = vec![snapshot.clone(); 4];
            for _ in 0..newcomers {
                let instance = &mut instances[rng.usize(..4)];
                let counter = instance.counter_for_newcomer(&mut rng);
                let count = &mut counts[counter.0 as usize].places;
                *count += 1;
                places.push(instance.place_newcomer(DRAWN, counter, *count));
            }
            snapshot = Tally::new(&counts, &snapshot);
            assert!(places.iter().all(|place| (DRAWN..snapshot.tail(DRAWN)).contains(place)));
            let taken = counts.iter().zip(before).map(|(now, before)| now.places - before.places);
            hottest = hottest.max(taken.max().unwrap());
        }
        assert_eq!(snapshot.entered() as usize, places.len());
        (places, hottest)
    }

    #[test]
    fn slow_arrivals_are_placed_in_exact_order() {
        let (places, _) = play(1, &[3, 0, 20, 1, 20]);
        assert_eq!(places, (DRAWN..DRAWN + 44).collect::<Vec<_>>());
    }

    #[test]
    fn a_rush_makes_no_hot_key_and_keeps_rough_order() {
        for seed in 0..5 {
            let (places, hottest) = play(seed, &[0, 10_000, 10_000, 10_000, 500, 5, 5]);
            assert!(hottest < 750, "seed {seed}: {hottest} writes on one key");
            for (arrival, place) in (DRAWN..).zip(places) {
                assert!(place.abs_diff(arrival) < 10_000, "seed {seed}: more than a second off");
            }
        }
    }

    #[test]
    fn the_last_draw_stands_before_the_first_newcomer() {
        assert_eq!(Standing::Draw(Draw(u32::MAX)).place(3_000_000), 2_999_999);
    }
}
