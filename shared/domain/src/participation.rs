//! One entrant's part in a sale, and what has become of it.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    draw::{ListEntry, Stage},
    eligibility::Exclusion,
    entry::{Arrival, Entry, Standing},
    ids::ItemId,
    order::{Order, OrderState},
    sale::{Phase, Sale},
};

/// Why somebody has, or has not, got what they came for. The order is the funnel's, from its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Paid,
    Unpaid,
    Pending,
    Expired,
    Cancelled,
    /// Holds a drawn place, and the sale goes on.
    Waiting,
    /// Held a drawn place when the sale ended.
    NotReached,
    /// Stands, or stood at the end, behind the drawn line.
    Latecomer,
    AwaitingDraw,
    /// The sale ended before its door closed.
    NotDrawn,
    /// Has not ordered in a `first_come` sale.
    NoOrder,
    /// Was excluded when the line reached them, and no longer is.
    PassedOver,
    /// Has a wish that the list lacks, and has not come back to join the latecomers.
    LeftOut,
    ItemRemoved,
    NoWish,
    Withdrawn,
    Blocked,
    EarlierWinner,
    NeverEntered,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Participation {
    /// As the list has it, once there is one.
    pub entry: Entry,
    /// Whether the list has the entry, even if it has since given up its place.
    pub is_listed: bool,
    /// In the drawn line, unless it has been given up.
    pub place: Option<u32>,
    /// `Blocked` or `EarlierWinner`.
    pub exclusion: Option<Outcome>,
    /// The line has gone past them without making an order.
    pub is_passed_over: bool,
    pub order: Option<OrderSummary>,
    is_left_out: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OrderSummary {
    pub state: OrderState,
    pub item: ItemId,
    pub quantity: u32,
    pub has_refund_due: bool,
}

/// An entry's line in the list, and its place once that is drawn.
#[derive(Debug, Clone, Copy)]
pub struct Listing {
    pub entry: ListEntry,
    pub place: Option<u32>,
}

impl From<&Order> for OrderSummary {
    fn from(order: &Order) -> Self {
        Self {
            state: order.state,
            item: order.item.clone(),
            quantity: order.quantity(),
            has_refund_due: order.owes_since().is_some(),
        }
    }
}

impl From<OrderState> for Outcome {
    fn from(state: OrderState) -> Self {
        match state {
            OrderState::Pending => Self::Pending,
            OrderState::Unpaid => Self::Unpaid,
            OrderState::Paid => Self::Paid,
            OrderState::Expired => Self::Expired,
            OrderState::Cancelled => Self::Cancelled,
        }
    }
}

impl From<Exclusion> for Outcome {
    fn from(exclusion: Exclusion) -> Self {
        match exclusion {
            Exclusion::BlockedEntry(_) | Exclusion::BlockedAccount(_) => Self::Blocked,
            Exclusion::EarlierWinner(_) => Self::EarlierWinner,
        }
    }
}

impl Participation {
    /// `exclusions` are the sale's, or at least those that could concern this entry.
    pub fn new(
        sale: &Sale,
        mut entry: Entry,
        listing: Option<Listing>,
        exclusions: &HashSet<Exclusion>,
        order: Option<OrderSummary>,
    ) -> Self {
        let is_unreconciled = entry.standing == Standing::Early && sale.draw.stage >= Stage::Sealed;
        if is_unreconciled {
            let arrival = Arrival { time: entry.entered_at, after: 0 };
            entry = entry.reconciled(listing.map(|listing| listing.entry), &sale.terms, arrival);
        }
        let possible = sale.exclusions_of_entry(entry.id, entry.contact.as_ref());
        Self {
            is_listed: listing.is_some(),
            place: listing
                .and_then(|listing| listing.place)
                .filter(|_| entry.standing == Standing::Listed),
            exclusion: possible.into_iter().find(|one| exclusions.contains(one)).map(Outcome::from),
            is_passed_over: false,
            is_left_out: is_unreconciled && listing.is_none(),
            order,
            entry,
        }
    }

    /// When they joined the latecomers, if they are among them.
    pub fn arrival(&self) -> Option<Arrival> {
        match self.entry.standing {
            Standing::Late(arrival) if !self.is_left_out => Some(arrival),
            _ => None,
        }
    }

    /// The first of these that holds.
    pub fn outcome(&self, sale: &Sale, now: Timestamp) -> Outcome {
        let (entry, has_ended) = (&self.entry, sale.phase(now) == Phase::Ended);
        if let Some(outcome) =
            self.order.as_ref().map(|order| order.state.into()).or(self.exclusion)
        {
            outcome
        } else if entry.withdrawn {
            Outcome::Withdrawn
        } else if !sale.is_draw() {
            Outcome::NoOrder
        } else if entry.wish.is_none() {
            Outcome::NoWish
        } else if entry.item_index(&sale.terms).is_none() {
            Outcome::ItemRemoved
        } else if self.is_left_out {
            Outcome::LeftOut
        } else if self.is_passed_over {
            Outcome::PassedOver
        } else if self.arrival().is_some() {
            Outcome::Latecomer
        } else if has_ended && sale.draw.stage == Stage::Collecting {
            Outcome::NotDrawn
        } else if !sale.is_drawn() {
            Outcome::AwaitingDraw
        } else if has_ended {
            Outcome::NotReached
        } else {
            Outcome::Waiting
        }
    }
}
