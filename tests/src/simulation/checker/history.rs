//! What each actor asked and was told, and when. A request takes effect at some unknown moment
//! between its beginning and its end or, if it got no answer, a little later or never.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use jiff::Timestamp;
use serde_json::Value;

use super::{
    Bar, LATE_WRITE, SKEW,
    json::{number, text},
};
use crate::client::Answer;

/// One person, whichever accounts and phone numbers they show.
pub type BuyerNumber = u32;

#[derive(Debug, Clone)]
pub struct Exchange {
    pub began: Timestamp,
    pub ended: Timestamp,
    pub answer: Answer,
}

impl Exchange {
    pub fn is_ok(&self) -> bool {
        self.answer.status == 200
    }

    pub(super) fn field(&self, name: &str) -> &Value {
        &self.answer.body[name]
    }

    /// The item and quantity that an entry's answer shows.
    pub(super) fn wish(&self) -> (&str, u64) {
        (text(&self.field("wish")["item"]), number(&self.field("wish")["quantity"]))
    }

    /// Whether this may have taken effect after what `other` shows.
    pub(super) fn may_follow(&self, other: &Self) -> bool {
        other.began <= if self.is_ok() { self.ended } else { self.ended + LATE_WRITE }
    }

    /// Whether a function may have dealt with this after a time on a server's clock.
    pub(super) fn may_be_after(&self, time: Timestamp) -> bool {
        self.ended + SKEW >= time
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EntryRequest {
    /// Also a login that carries no wish.
    Look,
    Wish {
        item: String,
        quantity: u32,
    },
    Withdraw,
}

impl EntryRequest {
    /// Whether it would take its sender out of this item's line.
    pub(super) fn leaves(&self, line: &str) -> bool {
        *self != Self::Look && self.quantity_of(line).is_none()
    }

    pub(super) fn quantity_of(&self, line: &str) -> Option<u64> {
        match self {
            Self::Wish { item, quantity } if item == line => Some((*quantity).into()),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Entrant {
    pub exchanges: Vec<(EntryRequest, Exchange)>,
    pub items_tried_at_url: BTreeSet<String>,
    /// An order URL told them that it had made their order.
    pub ordered_at_url: bool,
}

impl Entrant {
    /// The answers that showed their entry.
    pub fn views(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().map(|(_, exchange)| exchange).filter(|exchange| exchange.is_ok())
    }

    pub fn entry_id(&self) -> Option<&str> {
        self.views().next().map(|view| text(view.field("entry_id")))
    }

    fn was_shown(&self, field: &str) -> bool {
        self.views().any(|view| !matches!(view.field(field), Value::Null | Value::Bool(false)))
    }

    fn was_told(&self, code_or_state: &str) -> bool {
        self.exchanges.iter().any(|(_, exchange)| exchange.answer.brief().1 == code_or_state)
    }

    /// Each request for this item, with its quantity.
    pub fn wishes_for(&self, item: &str) -> impl Iterator<Item = (u64, &Exchange)> {
        let exchanges = self.exchanges.iter();
        exchanges
            .filter_map(move |(request, exchange)| Some((request.quantity_of(item)?, exchange)))
    }

    /// Each request that would take them out of this item's line.
    pub fn departures_from(&self, item: &str) -> impl Iterator<Item = &Exchange> {
        let departures = self.exchanges.iter().filter(move |(request, _)| request.leaves(item));
        departures.map(|(_, exchange)| exchange)
    }

    /// Whether they were told that they are a latecomer for the item before this period, and asked
    /// for nothing else until its end.
    pub fn is_latecomer_throughout(&self, item: &str, period: &Range<Timestamp>) -> bool {
        let is_undisturbed = |view: &Exchange| {
            !self.departures_from(item).any(|it| it.began <= period.end && it.may_follow(view))
        };
        self.views()
            .filter(|view| view.ended <= period.start && view.field("arrived_at").is_string())
            .any(|view| view.wish().0 == item && is_undisturbed(view))
    }
}

#[derive(Default)]
pub struct History {
    pub entrants: BTreeMap<BuyerNumber, Entrant>,
    pub statuses: Vec<Exchange>,
    /// The draw's record.
    pub records: Vec<Exchange>,
    /// When the sale was certainly paused or over.
    pub halts: Vec<Range<Timestamp>>,
    pub bars: BTreeMap<BuyerNumber, Bar>,
    /// What each buyer's token gives them, if that is not 1.
    pub chances: BTreeMap<BuyerNumber, u8>,
    pub operator_waived_beacon: bool,
    pub attempts_while_waiting: u64,
}

impl History {
    /// How often the things happened that the checks are about.
    pub fn coverage(&self) -> BTreeMap<String, u64> {
        let entrants = |counts: fn(&Entrant) -> bool| {
            self.entrants.values().filter(|entrant| counts(entrant)).count() as u64
        };
        let passed_over = self.records.last().map_or(0, |it| number(it.field("passed_over")));
        let counts = [
            ("buyers told that they were in", entrants(|it| it.was_shown("in_draw"))),
            ("latecomers", entrants(|it| it.was_shown("arrived_at"))),
            ("entries passed over", passed_over),
            ("buyers told that they are not eligible", entrants(|it| it.was_told("not_eligible"))),
            ("entries shown as excluded", entrants(|it| it.was_told("excluded"))),
            ("orders at an order URL", entrants(|it| it.ordered_at_url)),
            ("attempts at an order URL while somebody waited", self.attempts_while_waiting),
            (
                "draws that the operator let go on without the beacon",
                self.operator_waived_beacon.into(),
            ),
        ];
        counts.map(|(what, count)| (what.to_owned(), count)).into()
    }

    pub fn may_be_barred(&self, buyer: BuyerNumber, by: Timestamp) -> bool {
        self.bars.get(&buyer).is_some_and(|bar| bar.may_hold_by(by))
    }

    /// Whoever was shown this entry. If nobody was, it can be that of somebody who was blocked after
    /// the answers to their wish were lost, and so never got to see it.
    pub fn possible_owners(&self, entry_id: &str) -> Vec<(BuyerNumber, &Entrant)> {
        if let Some(owner) = self.entrant_with(entry_id) {
            return vec![owner];
        }
        let is_lost = |(_, exchange): &(_, Exchange)| matches!(exchange.answer.status, 0 | 500..);
        let may_own = |(buyer, entrant): &(BuyerNumber, &Entrant)| {
            matches!(self.bars.get(buyer), Some(Bar::Block { .. }))
                && entrant.entry_id().is_none()
                && entrant.exchanges.iter().any(is_lost)
        };
        self.entrants.iter().map(|(&buyer, entrant)| (buyer, entrant)).filter(may_own).collect()
    }

    pub fn entrant_with(&self, entry_id: &str) -> Option<(BuyerNumber, &Entrant)> {
        let mut entrants = self.entrants.iter().map(|(&buyer, entrant)| (buyer, entrant));
        entrants.find(|(_, entrant)| entrant.entry_id() == Some(entry_id))
    }
}
