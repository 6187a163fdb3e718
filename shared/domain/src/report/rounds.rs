//! How many times an item's units had to be offered.
//!
//! A unit's first order is in round 1, and if that order lapses, its next is in round 2. Units have
//! no identity, so each order is taken to get those that have been offered least.

use jiff::Timestamp;
use serde::Serialize;

use crate::order::{Order, OrderState};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Round {
    pub units_ordered: u32,
    pub units_paid: u32,
}

/// As much of an order as the rounds need.
pub struct Offer {
    created_at: Timestamp,
    place: Option<u32>,
    units: u32,
    state: OrderState,
}

impl From<&Order> for Offer {
    fn from(order: &Order) -> Self {
        let &Order { created_at, place, state, .. } = order;
        Self { created_at, place, units: order.quantity(), state }
    }
}

pub fn rounds(stock: u32, mut offers: Vec<Offer>) -> Vec<Round> {
    offers.sort_unstable_by_key(|offer| (offer.created_at, offer.place));
    let (mut finished, mut current) = (Vec::new(), Round::default());
    let (mut on_offer, mut returned) = (stock, 0);
    for state in offers.iter().flat_map(|offer| (0..offer.units).map(|_| offer.state)) {
        // A running sale's orders are not read in one instant, so none may seem to have come back.
        if current.units_ordered >= on_offer && returned > 0 {
            finished.push(std::mem::take(&mut current));
            on_offer = std::mem::take(&mut returned);
        }
        current.units_ordered += 1;
        current.units_paid += u32::from(state == OrderState::Paid);
        returned += u32::from(!state.holds_units());
    }
    finished.extend((current.units_ordered > 0).then_some(current));
    finished
}

#[cfg(test)]
mod tests {
    use OrderState::{Cancelled, Expired, Paid};

    use super::*;
    use crate::fixtures::at;

    fn ordered_and_paid(stock: u32, orders: &[(u32, OrderState)]) -> Vec<[u32; 2]> {
        let offer =
            |(second, &(units, state))| Offer { created_at: at(second), place: None, units, state };
        let rounds = rounds(stock, (0..).zip(orders).map(offer).collect());
        rounds.iter().map(|round| [round.units_ordered, round.units_paid]).collect()
    }

    #[test]
    fn a_round_ends_when_its_units_have_all_been_offered() {
        let orders = [(1, Paid), (2, Expired), (1, Cancelled), (1, Paid), (1, Paid)];
        assert_eq!(ordered_and_paid(3, &orders), [[3, 1], [2, 1], [1, 1]]);
        assert_eq!(ordered_and_paid(9, &orders), [[6, 3]]);
        assert!(ordered_and_paid(3, &[]).is_empty());
    }
}
