//! Checks that `received = kept + refunded + refunds due`, for each payment.
//!
//! Each term comes from its own part of the order: what is kept from its state, and the rest from
//! its refunds. So a payment that has been lost sight of, or counted twice, does not add up.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    ops::AddAssign,
};

use serde::Serialize;

use crate::{
    draw::Digest,
    money::{Currency, with_code},
    order::{Order, OrderState},
};

/// In minor units of one currency.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Money {
    pub received: u64,
    pub kept: u64,
    pub refunded: u64,
    pub refunds_due: u64,
}

/// What has become of one payment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PaymentBalance<'a> {
    pub payment_id: &'a str,
    /// In capitals. It is the shop's word, and may be no currency at all.
    pub currency: String,
    pub money: Money,
}

/// A sale's money.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Takings {
    pub money: Money,
    /// Payments in another currency than the sale's, none of which is kept.
    pub other_currencies: BTreeMap<String, Money>,
}

/// Running totals of a sale's payments. It keeps a hash of each one's id.
pub struct MoneyTally {
    currency: Currency,
    seen: HashSet<Digest>,
    pub takings: Takings,
    pub problems: Vec<String>,
    /// The ids of payments that more than one order has. The stack takes each order's callbacks by
    /// themselves, so only the shop can say whether these were one payment or several.
    pub shared: BTreeSet<String>,
}

impl Money {
    fn adds_up(self) -> bool {
        let accounted = [self.kept, self.refunded, self.refunds_due].map(u128::from);
        u128::from(self.received) == accounted.iter().sum::<u128>()
    }
}

/// It saturates, since a callback may name any amount.
impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        self.received = self.received.saturating_add(other.received);
        self.kept = self.kept.saturating_add(other.kept);
        self.refunded = self.refunded.saturating_add(other.refunded);
        self.refunds_due = self.refunds_due.saturating_add(other.refunds_due);
    }
}

impl<'a> PaymentBalance<'a> {
    /// One for each payment that the order names anywhere, the one that paid for it first.
    pub fn all_of(order: &'a Order) -> Vec<Self> {
        let not_kept = order.refunds_due.iter().map(|refund| &refund.payment.payment_id);
        let partly_refunded = order.partial_refunds.iter().map(|part| &part.payment_id);
        let mut seen = HashSet::new();
        let ids = order.payment_id.iter().chain(not_kept).chain(partly_refunded);
        ids.filter(|&id| seen.insert(id)).map(|id| Self::new(order, id)).collect()
    }

    pub fn new(order: &Order, payment_id: &'a str) -> Self {
        let (payment, parts) = (order.payment(payment_id), order.refunded_in_parts(payment_id));
        let received = payment.as_ref().map_or(0, |payment| payment.amount);
        let mut money = Money { received, refunded: parts, ..Money::default() };
        if order.state == OrderState::Paid && order.payment_id.as_deref() == Some(payment_id) {
            money.kept = order.amount.saturating_sub(parts);
        }
        for refund in order.refunds_due.iter().filter(|one| one.payment.payment_id == payment_id) {
            let rest = refund.payment.amount.saturating_sub(parts);
            let (refunds_due, refunded) = if refund.is_due() { (rest, 0) } else { (0, rest) };
            money += Money { refunds_due, refunded, ..Money::default() };
        }
        let currency = payment.map_or(order.currency.code().into(), |payment| payment.currency);
        Self { payment_id, currency: currency.to_uppercase(), money }
    }
}

impl MoneyTally {
    pub fn new(currency: Currency) -> Self {
        let (seen, takings, problems, shared) = Default::default();
        Self { currency, seen, takings, problems, shared }
    }

    pub fn count(&mut self, order: &Order) {
        if order.state == OrderState::Paid && order.payment_id.is_none() {
            self.problems.push(format!("order {} is paid, but has no payment", order.id));
        }
        for PaymentBalance { payment_id, currency, money } in PaymentBalance::all_of(order) {
            if !money.adds_up() {
                let [received, kept, refunded, due] =
                    [money.received, money.kept, money.refunded, money.refunds_due]
                        .map(|amount| with_code(amount, &currency));
                self.problems.push(format!(
                    "payment {payment_id} of order {} does not add up: {received} was received, \
                     but {kept} is kept, {refunded} refunded and {due} due",
                    order.id
                ));
            }
            if !self.seen.insert(Digest::of([payment_id.as_bytes()])) {
                self.shared.insert(payment_id.to_owned());
            }
            if currency == self.currency.code() {
                self.takings.money += money;
            } else {
                *self.takings.other_currencies.entry(currency).or_default() += money;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        fixtures::{at, payment, sale, unpaid},
        refund::RefundReport,
    };

    /// Paid by `a`, of which 30 has gone back, and paid again by `b`, of which 10 has.
    fn paid_twice() -> Order {
        let mut order = unpaid(&sale(&[1]));
        for (id, part) in [("a", 30), ("b", 10)] {
            let report =
                RefundReport { payment_id: id.into(), refund_id: "r".into(), amount: Some(part) };
            order = order.with_payment(&payment(id, 100), None, at(101)).unwrap();
            order = order.with_refund(&report, at(102)).unwrap();
        }
        order
    }

    fn tally(order: &Order) -> MoneyTally {
        let mut tally = MoneyTally::new(Currency::CNY);
        tally.count(order);
        tally
    }

    #[test]
    fn a_part_that_has_gone_back_is_neither_kept_nor_due() {
        let MoneyTally { takings, problems, .. } = tally(&paid_twice());
        assert_eq!(takings.money, Money { received: 200, kept: 70, refunded: 40, refunds_due: 90 });
        assert_eq!(problems, [""; 0]);
    }

    #[test]
    fn a_payment_that_is_lost_counted_twice_or_refunded_too_far_is_named() {
        let named = |spoil: fn(&mut Order)| {
            let mut order = paid_twice();
            spoil(&mut order);
            let problems = tally(&order).problems;
            problems.iter().map(|problem| problem.split(' ').nth(1).unwrap()).collect::<String>()
        };
        assert_eq!(named(|order| order.state = OrderState::Expired), "a");
        assert_eq!(named(|order| order.refunds_due.push(order.refunds_due[0].clone())), "b");
        assert_eq!(named(|order| order.refunds_due[0].payment.payment_id = "a".into()), "ab");
        assert_eq!(named(|order| order.partial_refunds[1].amount = 101), "b");
    }
}
