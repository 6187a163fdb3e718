//! An order as buyers and the shop see it.

use domain::{
    contact::Contact,
    delivery::Delivery,
    ids::{ItemId, OrderId, SaleId},
    money::Currency,
    order::{Order, OrderState},
    refund::{PartialRefund, Refund, RefundReason},
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Time;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct OrderRequest {
    #[schemars(range(min = 1, max = 20))]
    pub quantity: u32,
    /// The total that the buyer saw. If the order's would differ, it gets `terms_changed`.
    pub amount: Option<u64>,
    /// The same for the currency.
    pub currency: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Order")]
pub struct OrderView {
    pub id: OrderId,
    pub sale: SaleId,
    pub item: ItemId,
    #[schemars(range(min = 1))]
    pub quantity: u32,
    pub amount: u64,
    #[schemars(with = "String")]
    pub currency: Currency,
    pub state: OrderState,
    #[schemars(with = "Time")]
    pub created_at: Timestamp,
    /// Null while pending. An unpaid order expires `pay_grace` after it.
    #[schemars(with = "Option<Time>")]
    pub pay_by: Option<Timestamp>,
    /// Null unless unpaid.
    pub checkout_url: Option<String>,
    pub payment_id: Option<String>,
    #[schemars(with = "Option<Time>")]
    pub paid_at: Option<Timestamp>,
    /// When a payment last failed. Null unless unpaid.
    #[schemars(with = "Option<Time>")]
    pub declined_at: Option<Timestamp>,
    /// The payments that the shop does not keep. Each stays here once it has been refunded.
    pub refunds_due: Vec<RefundView>,
    /// Refunds that left a part of their payment with the shop.
    pub partial_refunds: Vec<PartialRefundView>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Refund")]
pub struct RefundView {
    pub payment_id: String,
    pub amount: u64,
    pub currency: String,
    pub reason: RefundReason,
    /// Null while it is still due, as is the next.
    pub refund_id: Option<String>,
    #[schemars(with = "Option<Time>")]
    pub refunded_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PartialRefund")]
pub struct PartialRefundView {
    pub payment_id: String,
    pub refund_id: String,
    pub amount: u64,
    #[schemars(with = "Time")]
    pub refunded_at: Timestamp,
}

/// An order with its buyer, as events and exports have it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ShopOrder {
    #[serde(flatten)]
    pub order: OrderView,
    /// Null once purged, as are the next three.
    pub sub: Option<String>,
    /// Null unless the buyer entered with a phone.
    pub phone: Option<String>,
    /// The same for an address, which is as they gave it.
    pub email: Option<String>,
    /// Null unless it was paid through a checkout that passes the address on.
    pub delivery: Option<Delivery>,
    /// Each change raises it.
    pub version: u64,
}

impl OrderView {
    pub fn new(order: &Order, checkout_url: Option<String>) -> Self {
        Self {
            id: order.id.clone(),
            sale: order.id.sale.clone(),
            item: order.item.clone(),
            quantity: order.quantity(),
            amount: order.amount,
            currency: order.currency,
            state: order.state,
            created_at: order.created_at,
            pay_by: order.pay_by,
            checkout_url,
            payment_id: order.payment_id.clone(),
            paid_at: order.paid_at,
            declined_at: order.declined_at.filter(|_| order.state == OrderState::Unpaid),
            refunds_due: order.refunds_due.iter().map(RefundView::from).collect(),
            partial_refunds: order.partial_refunds.iter().map(PartialRefundView::from).collect(),
        }
    }
}

impl From<&Refund> for RefundView {
    fn from(Refund { payment, reason, made, .. }: &Refund) -> Self {
        Self {
            payment_id: payment.payment_id.clone(),
            amount: payment.amount,
            currency: payment.currency.clone(),
            reason: *reason,
            refund_id: made.as_ref().map(|made| made.refund_id.clone()),
            refunded_at: made.as_ref().map(|made| made.refunded_at),
        }
    }
}

impl From<&PartialRefund> for PartialRefundView {
    fn from(PartialRefund { payment_id, amount, repayment }: &PartialRefund) -> Self {
        Self {
            payment_id: payment_id.clone(),
            refund_id: repayment.refund_id.clone(),
            amount: *amount,
            refunded_at: repayment.refunded_at,
        }
    }
}

impl ShopOrder {
    pub fn new(order: &Order, checkout_url: Option<String>) -> Self {
        Self {
            order: OrderView::new(order, checkout_url),
            sub: order.contact.as_ref().map(|contact| contact.sub.clone()),
            phone: order.contact.as_ref().and_then(Contact::phone).map(String::from),
            email: order.contact.as_ref().and_then(Contact::email).map(String::from),
            delivery: order.delivery.clone(),
            version: order.version,
        }
    }
}
