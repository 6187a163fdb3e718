//! Serving an item's line: first the drawn places in order, and then the latecomers by arrival.
//!
//! A run may die, overlap with another or repeat at any step. So it first stores a batch, which is
//! the next buyers in line and the units that each is to get, by a conditional write on the line's
//! cursor. Every run finishes that batch before it plans another. Accepting an order twice changes
//! nothing, so all runs make the same orders.

use std::fmt;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

use crate::{
    draw::Score,
    ids::EntryId,
    stock::{Allocation, Availability},
};

/// The most entries that one batch deals with.
pub const LARGEST_BATCH: u32 = 500;

/// Entries are read this far beyond the units left, since some will have withdrawn.
const READ_AHEAD: u32 = 16;

/// Other runs leave a line alone for this long after one has moved its cursor. That only saves
/// work: nothing goes wrong if two serve it at once.
const LEASE: SignedDuration = SignedDuration::from_secs(2);

/// Where somebody stands in an item's line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Drawn { place: u32 },
    Late { arrived_at: Timestamp },
}

/// One of the next in line.
#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    pub entry: EntryId,
    pub position: Position,
    /// `None` for a latecomer.
    pub score: Option<Score>,
    /// The quantity that they want, or why they get none here.
    pub wanted: Result<u32, PassReason>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub entry: EntryId,
    pub position: Position,
    /// Empty for somebody who is passed without an order.
    pub allocations: Vec<Allocation>,
}

/// What became of a member of a batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Ordered,
    /// They had given up their position, or been blocked, when the batch was planned.
    Skipped,
    /// They ordered another item after the batch was planned.
    OrderedElsewhere,
    /// A latecomer whose units were sold first come in the moment after they arrived. They keep
    /// their position.
    Deferred,
}

/// An entry of the list that a cursor has passed without an order. Each is published.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PassedOver {
    pub entry: EntryId,
    pub reason: PassReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PassReason {
    /// They withdrew, or took another item, after the sealing.
    Withdrawn,
    Blocked,
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason {
            PassReason::Withdrawn => write!(f, "{} withdrawn", self.entry),
            PassReason::Blocked => write!(f, "{} blocked", self.entry),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cursor {
    /// Every write is conditional on it. A cursor that has never moved has 0.
    pub version: u64,
    /// The first drawn place that no finished batch has dealt with.
    pub place: u32,
    /// How many latecomers finished batches have dealt with.
    pub latecomers: u32,
    pub passed_over: u32,
    /// The batch in flight, or empty.
    pub batch: Vec<Member>,
    /// The score of the last drawn place that a batch has had.
    pub reached_score: Option<Score>,
    /// The latest arrival that a batch has had.
    pub reached_arrival: Option<Timestamp>,
    /// The run that last moved it, and when.
    pub moved_by: u64,
    pub moved_at: Timestamp,
}

/// A cursor's next version, and those whom it passes over. Both are stored in one write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CursorMove {
    pub cursor: Cursor,
    pub passed_over: Vec<PassedOver>,
}

/// How many of the next in line to read for a batch: one for each unit, and some more in place of
/// those who have withdrawn. A batch makes at most a second's orders.
pub fn candidates_to_read(units_left: u32, orders_per_second: u32) -> u32 {
    (units_left + READ_AHEAD).min(orders_per_second).min(LARGEST_BATCH)
}

impl Cursor {
    pub fn is_leased_to_another(&self, run: u64, now: Timestamp) -> bool {
        self.moved_by != run && now < self.moved_at + LEASE
    }

    /// One past the last drawn place that a batch has had, the one in flight included.
    pub fn reach(&self) -> u32 {
        let is_drawn = |member: &&Member| matches!(member.position, Position::Drawn { .. });
        self.place + self.batch.iter().filter(is_drawn).count() as u32
    }

    /// Plans a batch for `candidates`, who are the next in line, in order. Each gets their wish,
    /// or what is left if that is less. `None` if there is nobody, or no unit.
    pub fn with_batch(
        &self,
        candidates: &[Candidate],
        mut stock: Availability,
        rng: &mut Rng,
    ) -> Option<CursorMove> {
        let (mut next, mut passed_over) = (self.clone(), Vec::new());
        for &Candidate { entry, position, score, wanted } in candidates {
            let left = stock.left();
            if left == 0 {
                break;
            }
            let allocations = wanted.ok().and_then(|wanted| stock.pick(wanted.min(left), rng));
            let member = Member { entry, position, allocations: allocations.unwrap_or_default() };
            stock.remove(&member.allocations);
            match position {
                Position::Drawn { .. } => next.reached_score = score,
                Position::Late { arrived_at } => {
                    next.reached_arrival = next.reached_arrival.max(Some(arrived_at));
                }
            }
            passed_over.extend(wanted.err().and_then(|reason| member.passed_over(reason)));
            next.batch.push(member);
        }
        (!next.batch.is_empty()).then(|| next.passing(passed_over))
    }

    /// Moves past the batch in flight, given what became of each member.
    pub fn with_batch_finished(&self, outcomes: &[Outcome]) -> CursorMove {
        let mut next = Self { place: self.reach(), batch: Vec::new(), ..self.clone() };
        let mut passed_over = Vec::new();
        for (member, &outcome) in self.batch.iter().zip(outcomes) {
            let is_late = matches!(member.position, Position::Late { .. });
            next.latecomers += u32::from(is_late && outcome != Outcome::Deferred);
            passed_over.extend(
                member
                    .passed_over(PassReason::Withdrawn)
                    .filter(|_| outcome == Outcome::OrderedElsewhere),
            );
        }
        next.passing(passed_over)
    }

    fn passing(mut self, passed_over: Vec<PassedOver>) -> CursorMove {
        self.version += 1;
        self.passed_over += passed_over.len() as u32;
        CursorMove { cursor: self, passed_over }
    }
}

impl CursorMove {
    #[must_use]
    pub fn by(self, run: u64, now: Timestamp) -> Self {
        Self { cursor: Cursor { moved_by: run, moved_at: now, ..self.cursor }, ..self }
    }
}

impl Member {
    pub fn place(&self) -> Option<u32> {
        match self.position {
            Position::Drawn { place } => Some(place),
            Position::Late { .. } => None,
        }
    }

    /// What to publish if they get no order. Latecomers are not in the list, and so not published.
    fn passed_over(&self, reason: PassReason) -> Option<PassedOver> {
        self.place().map(|_| PassedOver { entry: self.entry, reason })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stock::{Layout, ShardCount, units};

    fn plan(stock: u32, wishes: &[Option<u32>]) -> Option<CursorMove> {
        let candidate = |(place, &wanted): (u32, &Option<u32>)| Candidate {
            entry: EntryId([place as u8; 16]),
            position: Position::Drawn { place },
            score: Some(Score([place as u8; 32])),
            wanted: wanted.ok_or(PassReason::Withdrawn),
        };
        let stock = Availability::new(Layout { stock, shards: 3 }, &[ShardCount::default(); 3]);
        let candidates: Vec<_> = (0..).zip(wishes).map(candidate).collect();
        Cursor::default().with_batch(&candidates, stock, &mut Rng::with_seed(1))
    }

    #[test]
    fn each_gets_their_wish_or_what_is_left_and_nobody_beyond_the_last_unit_is_touched() {
        let CursorMove { cursor, passed_over } =
            plan(4, &[Some(3), None, Some(3), None, Some(1)]).unwrap();
        assert_eq!(
            Vec::from_iter(cursor.batch.iter().map(|member| units(&member.allocations))),
            [3, 0, 1]
        );
        assert_eq!(Vec::from_iter(passed_over.iter().map(|passed| passed.entry.0[0])), [1]);
        assert_eq!(
            (cursor.place, cursor.reach(), cursor.reached_score),
            (0, 3, Some(Score([2; 32])))
        );
        assert_eq!([plan(0, &[Some(1)]), plan(1, &[])], [None, None]);
    }

    #[test]
    fn whoever_ordered_elsewhere_meanwhile_is_published_when_the_batch_ends() {
        let planned = plan(9, &[Some(1), None, Some(1)]).unwrap().cursor;
        let CursorMove { cursor, passed_over } = planned.with_batch_finished(&[
            Outcome::Ordered,
            Outcome::Skipped,
            Outcome::OrderedElsewhere,
        ]);
        assert_eq!((cursor.place, cursor.passed_over, cursor.version), (3, 2, 2));
        assert_eq!(passed_over[0].to_string(), format!("{} withdrawn", "02".repeat(16)));
    }
}
