//! What Stripe sends. Only the fields that are used are read, so any recent version of its API will do.

use std::collections::BTreeMap;

use domain::{
    checkout,
    delivery::Delivery,
    ids::OrderId,
    refund::{Payment, RefundReport},
};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::amounts::from_stripe;

/// The key of the metadata that tells our sessions and refunds from the account's other business.
pub const ORDER_KEY: &str = "flashsale_order";

type Metadata = Option<BTreeMap<String, String>>;

#[derive(Deserialize)]
pub struct Event {
    pub id: String,
    pub r#type: String,
    data: EventData,
}

#[derive(Deserialize)]
struct EventData {
    object: Value,
}

#[derive(Deserialize)]
pub struct Session {
    pub id: String,
    pub payment_status: PaymentStatus,
    url: Option<String>,
    expires_at: Option<i64>,
    payment_intent: Option<String>,
    amount_total: Option<u64>,
    currency: Option<String>,
    metadata: Metadata,
    collected_information: Option<Collected>,
    /// Where versions before 2025 have it.
    shipping_details: Option<Shipping>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PaymentStatus {
    Paid,
    #[serde(other)]
    NotPaid,
}

#[derive(Deserialize)]
struct Collected {
    shipping_details: Option<Shipping>,
}

#[derive(Deserialize)]
struct Shipping {
    name: Option<String>,
    /// Its fields have our names.
    address: Delivery,
}

#[derive(Deserialize)]
pub struct PaymentIntent {
    metadata: Metadata,
}

#[derive(Deserialize)]
pub struct Refund {
    pub id: String,
    status: Option<String>,
    pub payment_intent: Option<String>,
    amount: u64,
    currency: String,
    metadata: Metadata,
}

impl Event {
    pub fn object<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        T::deserialize(&self.data.object)
    }
}

impl Session {
    pub fn order_id(&self) -> Option<OrderId> {
        order_in(&self.metadata)
    }

    /// `None` until the money has come.
    pub fn payment(&self) -> Option<Payment> {
        let currency =
            self.currency.as_ref().filter(|_| self.payment_status == PaymentStatus::Paid)?;
        Some(Payment {
            payment_id: self.payment_intent.clone()?,
            amount: from_stripe(self.amount_total?, currency),
            currency: currency.to_uppercase(),
        })
    }

    pub fn delivery(&self) -> Option<Delivery> {
        let collected =
            self.collected_information.as_ref().and_then(|it| it.shipping_details.as_ref());
        let Shipping { name, address } = collected.or(self.shipping_details.as_ref())?;
        Some(Delivery { name: name.clone(), ..address.clone() })
    }

    /// `None` unless it is open.
    pub fn to_keep(&self) -> Option<checkout::Session> {
        let expires_at = Timestamp::from_second(self.expires_at?).ok()?;
        Some(checkout::Session { id: self.id.clone(), url: self.url.clone()?, expires_at })
    }
}

impl PaymentIntent {
    pub fn order_id(&self) -> Option<OrderId> {
        order_in(&self.metadata)
    }
}

impl Refund {
    /// A bank can send a refund back days after it has succeeded.
    pub fn has_failed(&self) -> bool {
        self.status.as_deref() == Some("failed")
    }

    /// Only a refund that the stack made says.
    pub fn order_id(&self) -> Option<OrderId> {
        order_in(&self.metadata)
    }

    /// `None` until the money has gone.
    pub fn report(&self) -> Option<RefundReport> {
        Some(RefundReport {
            payment_id: self
                .payment_intent
                .clone()
                .filter(|_| self.status.as_deref() == Some("succeeded"))?,
            refund_id: self.id.clone(),
            amount: Some(from_stripe(self.amount, &self.currency)),
        })
    }
}

fn order_in(metadata: &Metadata) -> Option<OrderId> {
    metadata.as_ref()?.get(ORDER_KEY)?.parse().ok()
}
