//! Money that goes back to a buyer.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// It bounds an order's record and its events. The same bound holds for partial refunds.
pub const MOST_REFUNDS: usize = 20;

/// A refund that has been due for this long raises an alarm.
pub const OVERDUE_AFTER: SignedDuration = SignedDuration::from_hours(24);

/// Money that the shop has taken. The currency is its own word, which may be no currency of ours.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Payment {
    pub payment_id: String,
    pub amount: u64,
    pub currency: String,
}

/// A payment that the shop does not keep.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refund {
    pub payment: Payment,
    pub reason: RefundReason,
    /// Earlier formats did not record it.
    pub due_since: Option<Timestamp>,
    /// `None` while it is still due.
    pub made: Option<Repayment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RefundReason {
    TooLate,
    AlreadyPaid,
    WrongAmount,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repayment {
    pub refund_id: String,
    pub refunded_at: Timestamp,
}

/// A part of a payment that has gone back, and left some of it with the shop.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PartialRefund {
    pub payment_id: String,
    pub amount: u64,
    pub repayment: Repayment,
}

/// The shop's word that it has given money back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RefundReport {
    pub payment_id: String,
    pub refund_id: String,
    /// `None` is all that was left of the payment.
    pub amount: Option<u64>,
}

impl Refund {
    pub fn is_due(&self) -> bool {
        self.made.is_none()
    }
}
