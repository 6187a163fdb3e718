//! What the shop is told about a change to an order, and the types of all events.

use crate::{
    order::{Order, OrderState},
    refund::Refund,
};

pub const ORDER_PLACED: &str = "order.placed";
pub const ORDER_PAID: &str = "order.paid";
pub const ORDER_EXPIRED: &str = "order.expired";
pub const ORDER_CANCELLED: &str = "order.cancelled";
pub const REFUND_DUE: &str = "refund.due";
pub const REFUND_MADE: &str = "refund.made";
pub const SALE_DRAWN: &str = "sale.drawn";
pub const SALE_ENDED: &str = "sale.ended";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event<'a> {
    Placed,
    Paid,
    Expired,
    Cancelled,
    RefundDue(&'a Refund),
    RefundMade(&'a Refund),
}

impl<'a> Event<'a> {
    /// The events of one write. A later deadline or a purge makes none.
    pub fn between(old: Option<&Order>, new: &'a Order) -> impl Iterator<Item = Self> + use<'a> {
        let entered = match new.state {
            state if old.is_some_and(|old| old.state == state) => None,
            OrderState::Pending => None,
            OrderState::Unpaid => Some(Self::Placed),
            OrderState::Paid => Some(Self::Paid),
            OrderState::Expired => Some(Self::Expired),
            OrderState::Cancelled => Some(Self::Cancelled),
        };
        // A refund that is made as it arises was never due, and nobody must make it again.
        let of_refund = move |refund: &'a Refund| {
            let before = old.and_then(|old| old.refund_of(&refund.payment.payment_id));
            match (before.map(Refund::is_due), refund.is_due()) {
                (None, true) => Some(Self::RefundDue(refund)),
                (None | Some(true), false) => Some(Self::RefundMade(refund)),
                _ => None,
            }
        };
        let refunds: Vec<_> = new.refunds_due.iter().filter_map(of_refund).collect();
        entered.into_iter().chain(refunds)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Placed => ORDER_PLACED,
            Self::Paid => ORDER_PAID,
            Self::Expired => ORDER_EXPIRED,
            Self::Cancelled => ORDER_CANCELLED,
            Self::RefundDue(_) => REFUND_DUE,
            Self::RefundMade(_) => REFUND_MADE,
        }
    }

    /// Made of the change alone, so a repeat keeps it.
    pub fn id(self, order: &Order) -> String {
        format!("{}:{}:{}", order.id, order.version, self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{at, payment, sale, unpaid};

    #[test]
    fn each_change_makes_its_own_events_and_no_others() {
        let names = |old, new| Event::between(old, new).map(Event::name).collect::<Vec<_>>();
        let placed = unpaid(&sale(&[1]));
        let paid = placed.with_payment(&payment("a", 100), None, at(101)).unwrap();
        let cancelled = paid.cancelled_by_operator(at(102)).unwrap();
        let purged = cancelled.purged().unwrap();
        assert_eq!(names(None, &placed), ["order.placed"]);
        assert_eq!(names(Some(&placed), &paid), ["order.paid"]);
        assert_eq!(names(Some(&paid), &cancelled), ["order.cancelled", "refund.due"]);
        assert!(names(Some(&cancelled), &purged).is_empty());
    }
}
