//! Orders, holds and stock shards.

use domain::{
    audit::Hold,
    checkout::{CheckoutState, Session},
    delivery::Delivery,
    ids::{ItemId, OrderId},
    money::Currency,
    order::{Order, OrderState},
    refund::{PartialRefund, Payment, Refund, RefundReason, Repayment},
    stock::{Allocation, ShardCount},
};
use jiff::{SignedDuration, Timestamp};

use super::{contact::ContactRecord, mirror::record_of};

record_of! {
    Order => OrderRecord {
        id: OrderId,
        contact: Option<ContactRecord> as optional,
        item: ItemId,
        #[serde(rename = "takes")]
        allocations: Vec<AllocationRecord> as each,
        #[serde(skip_serializing_if = "Option::is_none")]
        place: Option<u32>,
        amount: u64,
        currency: Currency,
        state: OrderState,
        version: u64,
        created_at: Timestamp,
        pay_within: SignedDuration,
        pay_grace: SignedDuration,
        pay_by: Option<Timestamp>,
        payment_id: Option<String>,
        paid_at: Option<Timestamp>,
        #[serde(skip_serializing_if = "Option::is_none")]
        declined_at: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "CheckoutRecord::is_unused")]
        checkout: CheckoutRecord,
        #[serde(skip_serializing_if = "Option::is_none")]
        delivery: Option<DeliveryRecord> as optional,
        refunds_due: Vec<RefundRecord> as each,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        partial_refunds: Vec<PartialRefundRecord> as each,
    }
}

impl OrderRecord {
    /// A hold is a copy of its pending order. Closing it, once the order is written, removes its
    /// contact.
    pub fn is_outstanding(&self) -> bool {
        self.state == OrderState::Pending && self.contact.is_some()
    }
}

impl From<OrderRecord> for Hold {
    fn from(record: OrderRecord) -> Self {
        let outstanding = record.is_outstanding();
        let Order { id, item, allocations, place, .. } = record.into();
        Self { id, item, allocations, place, outstanding }
    }
}

record_of! {
    Allocation => AllocationRecord { shard: u16, units: u32 }
}

record_of! {
    CheckoutState => CheckoutRecord { attempt: u32, session: Option<SessionRecord> as optional }
}

impl Default for CheckoutRecord {
    fn default() -> Self {
        CheckoutState::default().into()
    }
}

impl CheckoutRecord {
    fn is_unused(&self) -> bool {
        self.attempt == 0 && self.session.is_none()
    }
}

record_of! {
    Session => SessionRecord { id: String, url: String, expires_at: Timestamp }
}

record_of! {
    Delivery => DeliveryRecord {
        name: Option<String>,
        line1: Option<String>,
        line2: Option<String>,
        city: Option<String>,
        state: Option<String>,
        postal_code: Option<String>,
        country: Option<String>,
    }
}

record_of! {
    Refund => RefundRecord {
        #[serde(flatten)]
        payment: PaymentRecord,
        reason: RefundReason,
        due_since: Option<Timestamp>,
        made: Option<RepaymentRecord> as optional,
    }
}

record_of! {
    Payment => PaymentRecord { payment_id: String, amount: u64, currency: String }
}

record_of! {
    Repayment => RepaymentRecord { refund_id: String, refunded_at: Timestamp }
}

record_of! {
    PartialRefund => PartialRefundRecord { payment_id: String, amount: u64, repayment: RepaymentRecord }
}

record_of! {
    ShardCount => ShardRecord {
        #[serde(default)]
        held: u32,
        #[serde(default)]
        returned: u32,
    }
}
