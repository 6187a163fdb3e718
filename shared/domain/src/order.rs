//! An order's life. Each step gives the next version of the order, or `None` where it changes
//! nothing, so repeating any step is harmless. The steps that concern money are in `payments.rs`.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    checkout::CheckoutState,
    contact::Contact,
    delivery::Delivery,
    ids::{ItemId, OrderId},
    money::Currency,
    refund::{PartialRefund, Refund},
    sale::Sale,
    stock::{self, Allocation},
    terms::Item,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Order {
    pub id: OrderId,
    /// `None` once purged.
    pub contact: Option<Contact>,
    pub item: ItemId,
    pub allocations: Vec<Allocation>,
    /// The place in the item's drawn line for which it was made, if any.
    pub place: Option<u32>,
    pub amount: u64,
    pub currency: Currency,
    pub state: OrderState,
    /// Every write after the first is conditional on it.
    pub version: u64,
    pub created_at: Timestamp,
    pub pay_within: SignedDuration,
    pub pay_grace: SignedDuration,
    pub pay_by: Option<Timestamp>,
    pub payment_id: Option<String>,
    pub paid_at: Option<Timestamp>,
    /// When a payment last failed.
    pub declined_at: Option<Timestamp>,
    /// Used only by a checkout that is part of the stack.
    pub checkout: CheckoutState,
    /// `None` once purged, and where the shop's own checkout keeps the address.
    pub delivery: Option<Delivery>,
    /// Those that have been made stay in the list.
    pub refunds_due: Vec<Refund>,
    pub partial_refunds: Vec<PartialRefund>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OrderState {
    Pending,
    Unpaid,
    Paid,
    Expired,
    Cancelled,
}

impl OrderState {
    pub fn holds_units(self) -> bool {
        matches!(self, Self::Pending | Self::Unpaid | Self::Paid)
    }
}

impl Order {
    pub fn pending(
        sale: &Sale,
        item: &Item,
        contact: Contact,
        allocations: Vec<Allocation>,
        now: Timestamp,
    ) -> Self {
        Self {
            id: sale.order_id(&contact.identifier),
            contact: Some(contact),
            item: item.id.clone(),
            amount: item.price * u64::from(stock::units(&allocations)),
            allocations,
            place: None,
            currency: sale.terms.currency,
            state: OrderState::Pending,
            version: 0,
            created_at: now,
            pay_within: sale.terms.pay_within,
            pay_grace: sale.terms.pay_grace,
            pay_by: None,
            payment_id: None,
            paid_at: None,
            declined_at: None,
            checkout: CheckoutState::default(),
            delivery: None,
            refunds_due: Vec::new(),
            partial_refunds: Vec::new(),
        }
    }

    pub fn quantity(&self) -> u32 {
        stock::units(&self.allocations)
    }

    /// The time to pay starts when the order is written, so a slow queue costs the buyer nothing.
    pub fn written(&self, now: Timestamp) -> Self {
        Self { pay_by: Some(self.deadline_from(now)), ..self.next(OrderState::Unpaid) }
    }

    /// When the order expires, while it is unpaid.
    pub fn expires_at(&self) -> Option<Timestamp> {
        Some(self.pay_by.filter(|_| self.state == OrderState::Unpaid)? + self.pay_grace)
    }

    /// The order with the deadline that applies: resuming a sale gives a full time to pay again,
    /// at once and without a write to each order.
    #[must_use]
    pub fn with_deadline_after_resume(mut self, sale: &Sale) -> Self {
        if self.state == OrderState::Unpaid {
            self.pay_by = self.pay_by.max(sale.resumed_at.map(|at| self.deadline_from(at)));
        }
        self
    }

    /// Expires an order that is overdue, or records the later deadline that a resume gave it.
    pub fn reclaimed(&self, sale: &Sale, now: Timestamp) -> Option<Self> {
        if sale.paused || self.expires_at()? > now {
            return None;
        }
        let current = self.clone().with_deadline_after_resume(sale);
        let overdue = current.expires_at()? <= now;
        Some(current.next(if overdue { OrderState::Expired } else { OrderState::Unpaid }))
    }

    pub fn cancelled_by_buyer(&self) -> Option<Self> {
        (self.state == OrderState::Unpaid).then(|| self.next(OrderState::Cancelled))
    }

    pub fn purged(&self) -> Option<Self> {
        self.contact.is_some().then(|| Self {
            contact: None,
            delivery: None,
            ..self.next(self.state)
        })
    }

    fn deadline_from(&self, start: Timestamp) -> Timestamp {
        Self::whole_second_from(start + self.pay_within)
    }

    /// The checkout's token can say no finer.
    pub(crate) fn whole_second_from(deadline: Timestamp) -> Timestamp {
        let fraction = SignedDuration::from_nanos(deadline.subsec_nanosecond().into());
        if fraction.is_zero() {
            deadline
        } else {
            deadline - fraction + SignedDuration::from_secs(1)
        }
    }

    pub(crate) fn next(&self, state: OrderState) -> Self {
        Self { state, version: self.version + 1, ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{at, sale, unpaid};

    #[test]
    fn an_order_expires_once_the_grace_is_over() {
        let sale = sale(&[1]);
        let order = unpaid(&sale);
        assert_eq!(order.reclaimed(&sale, at(111)), None);
        let expired = order.reclaimed(&sale, at(112)).unwrap();
        assert_eq!(expired.state, OrderState::Expired);
        assert_eq!(expired.reclaimed(&sale, at(113)), None);
    }

    #[test]
    fn a_pause_stops_expiry_and_resuming_gives_the_full_time_again() {
        let paused = sale(&[1]).paused();
        let order = unpaid(&paused);
        assert_eq!(order.reclaimed(&paused, at(150)), None);
        let resumed = paused.resumed(at(150));
        let extended = order.reclaimed(&resumed, at(151)).unwrap();
        assert_eq!((extended.state, extended.pay_by), (OrderState::Unpaid, Some(at(160))));
        assert_eq!(extended.reclaimed(&resumed, at(162)).unwrap().state, OrderState::Expired);
    }
}
