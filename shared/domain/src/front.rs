//! How far along the line an item's turn has come.

use serde::{Deserialize, Serialize};

/// Each second makes up for no-shows by this fraction of the round so far.
const DRIFT_DIVISOR: u32 = 20;

/// Those just admitted take a few seconds to show in the stock. Admitting at most this fraction of
/// what is left in each of them keeps the front from running far past the last unit, where speed
/// would decide among those admitted.
const TAPER_DIVISOR: u32 = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Front {
    /// The turn has come for every place below this.
    pub admitted: u32,
    /// How far the last step moved.
    pub per_second: u32,
    /// Admissions in this round; 0 between rounds.
    round: u32,
    /// Buyers whom the stock is sure to serve and who are not yet admitted.
    owed: u32,
    /// The returned units that have been accounted for.
    returned: u32,
}

/// What a front sees of its sale and item as it takes a step.
#[derive(Debug, Clone, Copy)]
pub struct Outlook {
    /// One past the last place in the line.
    pub tail: u32,
    pub left: u32,
    /// All units that have ever come back on sale.
    pub returned: u32,
    pub max_per_buyer: u32,
    pub orders_per_second: u32,
    pub paused: bool,
}

impl Front {
    /// The front of a sale without a line.
    pub fn wide_open(outlook: Outlook) -> Self {
        Self { admitted: u32::MAX, per_second: outlook.orders_per_second, ..Self::default() }
    }

    /// Takes one second's step.
    #[must_use]
    pub fn advance(self, outlook: Outlook) -> Self {
        if outlook.left == 0 {
            return Self { admitted: self.admitted, returned: outlook.returned, ..Self::default() };
        }
        if outlook.paused {
            return Self { per_second: 0, ..self };
        }

        let sure = (outlook.left / outlook.max_per_buyer).max(1);
        let owed = if self.round == 0 {
            sure
        } else {
            let returned = outlook.returned.saturating_sub(self.returned);
            (self.owed + returned / outlook.max_per_buyer).min(sure)
        };
        let drift = (self.round / DRIFT_DIVISOR).min(outlook.left / TAPER_DIVISOR).max(1);
        // Running ahead of the tail gives a newcomer their turn at once. It stops at what the
        // stock and the table could take if that many came in one second.
        let furthest = outlook.tail + sure.min(outlook.orders_per_second);
        let step = owed
            .max(drift)
            .min(outlook.orders_per_second)
            .min(furthest.saturating_sub(self.admitted));

        let admitted = self.admitted + step;
        let round = self.round + step;
        Self {
            admitted,
            per_second: step,
            // A long trickle of no-shows earns no speed to be spent on a later crowd.
            round: if admitted > outlook.tail { round.min(sure) } else { round },
            owed: owed.saturating_sub(step),
            returned: outlook.returned,
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const CROWD: Outlook = Outlook {
        tail: 300_000,
        left: 1000,
        returned: 0,
        max_per_buyer: 1,
        orders_per_second: 500,
        paused: false,
    };

    fn admitted(outlooks: impl IntoIterator<Item = Outlook>) -> Vec<u32> {
        let mut front = Front::default();
        let step = |outlook| {
            front = front.advance(outlook);
            front.admitted
        };
        outlooks.into_iter().map(step).collect()
    }

    #[test]
    fn the_sure_buyers_come_first_and_then_a_twentieth_a_second() {
        assert_eq!(admitted([CROWD; 4]), [500, 1000, 1050, 1102]);
        assert_eq!(admitted([Outlook { max_per_buyer: 4, ..CROWD }; 2]), [250, 262]);
    }

    #[test]
    fn returned_units_start_a_round_of_their_own_size() {
        let gone = Outlook { left: 0, ..CROWD };
        let back = Outlook { left: 3, returned: 3, ..CROWD };
        assert_eq!(admitted([CROWD, CROWD, gone, back, back]), [500, 1000, 1000, 1003, 1004]);
    }

    #[test]
    fn an_empty_line_earns_no_credit() {
        let empty = Outlook { tail: 0, left: 10, ..CROWD };
        let crowded = Outlook { tail: 5000, ..empty };
        let steps = admitted([empty; 600].into_iter().chain([crowded]));
        assert_eq!(steps[599..], [10, 11]);
    }

    #[test]
    fn a_front_never_retreats_rushes_or_stalls() {
        for seed in 0..300 {
            let mut rng = Rng::with_seed(seed);
            let mut outlook = Outlook { tail: 0, max_per_buyer: rng.u32(1..=20), ..CROWD };
            let mut front = Front::default();
            for _ in 0..200 {
                let scale = 10_u32.pow(rng.u32(0..5));
                outlook.tail += rng.u32(..scale);
                outlook.returned += rng.u32(..scale) * u32::from(rng.u8(..4) == 0);
                outlook.left = rng.u32(..=scale);
                outlook.orders_per_second = rng.u32(1..=scale);
                outlook.paused = rng.u8(..8) == 0;

                let next = front.advance(outlook);
                let step = next.admitted.checked_sub(front.admitted).expect("never moves back");
                assert!(step <= outlook.orders_per_second, "seed {seed}");
                if outlook.paused || outlook.left == 0 {
                    assert_eq!(step, 0, "seed {seed}");
                } else if front.admitted <= outlook.tail {
                    assert!(step > 0, "seed {seed}: stalled");
                }
                front = next;
            }
        }
    }
}
