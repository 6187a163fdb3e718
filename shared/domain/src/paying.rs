//! What a buyer's way to a payment provider does to their order.

use jiff::{SignedDuration, Timestamp};

use crate::{
    checkout::{CheckoutState, Session},
    order::{Order, OrderState},
};

/// Enough to fill in an address and a card.
const TIME_AT_CHECKOUT: SignedDuration = SignedDuration::from_mins(5);

impl Order {
    /// Keeps the first session that an attempt gives.
    pub fn with_session(&self, attempt: u32, session: &Session) -> Option<Self> {
        let is_awaited = self.checkout == CheckoutState { attempt, session: None };
        let checkout = CheckoutState { attempt, session: Some(session.clone()) };
        (is_awaited && self.is_unpaid()).then(|| Self { checkout, ..self.next(self.state) })
    }

    /// Gives up on an attempt whose session has ended, or that the provider will only ever refuse.
    pub fn without_attempt(&self, attempt: u32) -> Option<Self> {
        let checkout = CheckoutState { attempt: attempt + 1, session: None };
        (self.checkout.attempt == attempt && self.is_unpaid())
            .then(|| Self { checkout, ..self.next(self.state) })
    }

    /// A buyer whom the provider turns away keeps enough time to pay once it lets them in.
    pub fn held_for_provider(&self, now: Timestamp) -> Option<Self> {
        let least = Self::whole_second_from(now + self.pay_within.min(TIME_AT_CHECKOUT));
        (self.is_unpaid() && self.pay_by < Some(least))
            .then(|| Self { pay_by: Some(least), ..self.next(self.state) })
    }

    fn is_unpaid(&self) -> bool {
        self.state == OrderState::Unpaid
    }
}
