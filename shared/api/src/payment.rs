//! The shop's payment callback.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::order::OrderView;

/// The `data` of a `payment.succeeded`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PaymentData {
    pub order_id: String,
    #[schemars(length(min = 1, max = 255))]
    pub payment_id: String,
    pub amount: u64,
    pub currency: String,
}

/// The `data` of a `refund.succeeded`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RefundData {
    pub order_id: String,
    #[schemars(length(min = 1, max = 255))]
    pub payment_id: String,
    #[schemars(length(min = 1, max = 255))]
    pub refund_id: String,
    /// All that is left of the payment, if it is left out.
    #[schemars(range(min = 1))]
    pub amount: Option<u64>,
}

/// The order as it then stands. Empty if a `payment.failed` names no order.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum CallbackAnswer {
    Order(Box<OrderView>),
    Empty {},
}
