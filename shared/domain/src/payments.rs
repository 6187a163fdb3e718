//! What payments and refunds do to an order.

use jiff::Timestamp;

use crate::{
    delivery::Delivery,
    order::{Order, OrderState},
    refund::{MOST_REFUNDS, PartialRefund, Payment, Refund, RefundReason, RefundReport, Repayment},
};

impl Order {
    /// The payment that paid for it, even if that has since been refunded.
    pub fn paying_payment(&self) -> Option<Payment> {
        Some(Payment {
            payment_id: self.payment_id.clone()?,
            amount: self.amount,
            currency: self.currency.code().to_owned(),
        })
    }

    pub fn payment(&self, payment_id: &str) -> Option<Payment> {
        let paying = self.paying_payment().filter(|payment| payment.payment_id == payment_id);
        paying.or_else(|| Some(self.refund_of(payment_id)?.payment.clone()))
    }

    pub fn refund_of(&self, payment_id: &str) -> Option<&Refund> {
        self.refunds_due.iter().find(|refund| refund.payment.payment_id == payment_id)
    }

    /// How much of a payment has gone back in parts.
    pub fn refunded_in_parts(&self, payment_id: &str) -> u64 {
        let parts = self.partial_refunds.iter().filter(|part| part.payment_id == payment_id);
        parts.map(|part| part.amount).sum()
    }

    /// Since when the oldest refund that is still due has been so.
    pub fn owes_since(&self) -> Option<Timestamp> {
        let due = self.refunds_due.iter().filter(|refund| refund.is_due());
        due.map(|refund| refund.due_since.unwrap_or(self.created_at)).min()
    }

    /// A payment pays for the order or becomes a refund due, if there is room for another. One
    /// that finds the order still unpaid counts, even past the deadline.
    pub fn with_payment(
        &self,
        payment: &Payment,
        delivery: Option<&Delivery>,
        now: Timestamp,
    ) -> Option<Self> {
        if self.payment(&payment.payment_id).is_some() {
            return None;
        }
        let covers = payment.amount == self.amount
            && payment.currency.eq_ignore_ascii_case(self.currency.code());
        let reason = match self.state {
            OrderState::Pending => return None,
            OrderState::Expired | OrderState::Cancelled => RefundReason::TooLate,
            OrderState::Paid => RefundReason::AlreadyPaid,
            OrderState::Unpaid if !covers => RefundReason::WrongAmount,
            OrderState::Unpaid => {
                return Some(Self {
                    payment_id: Some(payment.payment_id.clone()),
                    paid_at: Some(now),
                    delivery: delivery.cloned(),
                    ..self.next(OrderState::Paid)
                });
            }
        };
        (self.refunds_due.len() < MOST_REFUNDS)
            .then(|| self.next(self.state).owing(payment.clone(), reason, now))
    }

    pub fn with_decline(&self, now: Timestamp) -> Option<Self> {
        (self.state == OrderState::Unpaid && self.declined_at < Some(now))
            .then(|| Self { declined_at: Some(now), ..self.next(self.state) })
    }

    /// The operator can cancel a paid order too, which makes its payment a refund due.
    pub fn cancelled_by_operator(&self, now: Timestamp) -> Option<Self> {
        if self.state != OrderState::Paid {
            return self.cancelled_by_buyer();
        }
        let payment = self.paying_payment()?;
        Some(self.next(OrderState::Cancelled).owing(payment, RefundReason::Cancelled, now))
    }

    /// A refund of all that is left of a payment closes its refund due, and cancels the order if
    /// that payment paid for it. A smaller one is only recorded, if there is room for another.
    pub fn with_refund(&self, report: &RefundReport, now: Timestamp) -> Option<Self> {
        let RefundReport { payment_id, refund_id, amount } = report;
        let payment = self.payment(payment_id).filter(|_| !self.reflects(report))?;
        let repayment = Repayment { refund_id: refund_id.clone(), refunded_at: now };
        let left = payment.amount - self.refunded_in_parts(payment_id);
        if let Some(amount) = amount.filter(|&amount| amount < left) {
            let mut next = self.next(self.state);
            let payment_id = payment_id.clone();
            next.partial_refunds.push(PartialRefund { payment_id, amount, repayment });
            return (next.partial_refunds.len() <= MOST_REFUNDS).then_some(next);
        }
        let mut next = match self.refund_of(payment_id) {
            Some(_) => self.next(self.state),
            None => self.cancelled_by_operator(now)?,
        };
        let refund = next.refunds_due.iter_mut().find(|refund| refund.payment == payment)?;
        refund.made = Some(repayment);
        Some(next)
    }

    /// Takes back a refund that was recorded as made. If it had helped to close a refund due, that
    /// is due again.
    pub fn with_failed_refund(&self, payment_id: &str, refund_id: &str) -> Option<Self> {
        let mut next = self.next(self.state);
        next.partial_refunds.retain(|part| part.repayment.refund_id != refund_id);
        let was_part = next.partial_refunds.len() < self.partial_refunds.len();
        let refund = next.refunds_due.iter_mut().find(|it| it.payment.payment_id == payment_id);
        let undone =
            refund.and_then(|it| it.made.take_if(|made| was_part || made.refund_id == refund_id));
        (was_part || undone.is_some()).then_some(next)
    }

    /// Whether the report has nothing to add: it is on record, or its payment is refunded in full.
    pub fn reflects(&self, report: &RefundReport) -> bool {
        let is_it = |part: &PartialRefund| {
            part.payment_id == report.payment_id && part.repayment.refund_id == report.refund_id
        };
        self.partial_refunds.iter().any(is_it)
            || self.refund_of(&report.payment_id).is_some_and(|refund| !refund.is_due())
    }

    fn owing(mut self, payment: Payment, reason: RefundReason, now: Timestamp) -> Self {
        self.refunds_due.push(Refund { payment, reason, due_since: Some(now), made: None });
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{at, payment, sale, unpaid};

    fn pay(order: &Order, id: &str, amount: u64) -> Option<Order> {
        order.with_payment(&payment(id, amount), None, at(101))
    }

    fn refund(order: &Order, refund_id: &str, amount: Option<u64>) -> Option<Order> {
        let report = RefundReport { payment_id: "a".into(), refund_id: refund_id.into(), amount };
        order.with_refund(&report, at(102))
    }

    #[test]
    fn a_refund_has_the_first_reason_that_holds() {
        let order = unpaid(&sale(&[1]));
        let paid = pay(&order, "a", 100).unwrap();
        let cancelled = order.cancelled_by_buyer().unwrap();
        let reason = |order: &Order| pay(order, "b", 99).unwrap().refunds_due[0].reason;
        assert_eq!(reason(&cancelled), RefundReason::TooLate);
        assert_eq!(reason(&paid), RefundReason::AlreadyPaid);
        assert_eq!(reason(&order), RefundReason::WrongAmount);
    }

    #[test]
    fn a_payment_that_was_refunded_by_cancelling_is_not_refunded_again() {
        let paid = pay(&unpaid(&sale(&[1])), "a", 100).unwrap();
        let cancelled = paid.cancelled_by_operator(at(102)).unwrap();
        assert_eq!(cancelled.refunds_due[0].reason, RefundReason::Cancelled);
        assert_eq!(pay(&cancelled, "a", 100), None);
        assert_eq!(cancelled.cancelled_by_operator(at(103)), None);
    }

    #[test]
    fn parts_are_only_recorded_until_they_add_up_to_the_payment() {
        let paid = pay(&unpaid(&sale(&[1])), "a", 100).unwrap();
        let part = refund(&paid, "r1", Some(60)).unwrap();
        assert_eq!((part.state, part.refunded_in_parts("a")), (OrderState::Paid, 60));
        assert_eq!(refund(&part, "r1", Some(60)), None);

        let whole = refund(&part, "r2", Some(40)).unwrap();
        assert_eq!((whole.state, whole.owes_since()), (OrderState::Cancelled, None));
        assert_eq!(whole.version, part.version + 1);
        assert_eq!([refund(&whole, "r2", Some(40)), refund(&whole, "r3", None)], [None, None]);
    }
}
