//! The shop's payment callback. A 200 means that the payment, its failure or its refund is on
//! record; on anything else but 400 and 404 the shop sends it again.

use api::{CallbackAnswer, PaymentData, RefundData};
use checkout::Checkout;
use domain::{
    ids::OrderId,
    order::{Order, OrderState},
    refund::{Payment, RefundReport},
};
use payments::{NotRecorded, Payments};
use runtime::{
    Clock, Environment, Function, HttpFunction, Problem, SettingError,
    http::{Origin, Reply, Request},
    settings::PAYMENT_SECRET,
};
use sales::Sales;
use serde::Deserialize;
use serde_json::Value;
use webhooks::Secrets;

const LONGEST_TEXT: usize = 255;

const UNKNOWN_TYPE: &str = "type: must be payment.succeeded, payment.failed or refund.succeeded";

pub struct RecordPayment {
    payments: Payments,
    sales: Sales,
    secrets: Secrets,
    checkout: Checkout,
    origin: Origin,
    clock: Clock,
}

#[derive(Deserialize)]
struct Callback {
    r#type: String,
    #[serde(default)]
    data: Value,
}

#[derive(Deserialize)]
struct Typed<T> {
    data: T,
}

impl Function for RecordPayment {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            secrets: Secrets::new(&environment.settings, PAYMENT_SECRET)?,
            checkout: Checkout::new(&environment.settings)?,
            origin: Origin::new(&environment.settings)?,
            payments: Payments::new(store, clock.clone()),
            clock,
        })
    }
}

impl HttpFunction for RecordPayment {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        self.secrets.verify(request, self.clock.now())?;
        let callback: Callback = request.json()?;
        let order = match callback.r#type.as_str() {
            "payment.succeeded" => Some(self.payment(request.json::<Typed<_>>()?.data).await?),
            "payment.failed" => self.decline(&callback.data).await?,
            "refund.succeeded" => Some(self.refund(request.json::<Typed<_>>()?.data).await?),
            _ => return Err(Problem::InvalidRequest(UNKNOWN_TYPE.into())),
        };
        let Some(mut order) = order else { return Ok(Reply::ok(&CallbackAnswer::Empty {})) };
        if order.state == OrderState::Unpaid {
            let sale = self.sales.sale(&order.id.sale).await?;
            order = order.with_deadline_after_resume(&sale);
        }
        let view = self.checkout.view(&order, &self.origin.of(request));
        Ok(Reply::ok(&CallbackAnswer::Order(Box::new(view))))
    }
}

impl RecordPayment {
    async fn payment(&self, data: PaymentData) -> Result<Order, Problem> {
        let payment = Payment {
            payment_id: bounded("payment_id", data.payment_id)?,
            amount: data.amount,
            currency: bounded("currency", data.currency)?,
        };
        Ok(self.payments.record_payment(&order_id(&data.order_id)?, &payment, None).await?)
    }

    /// No money has moved, so an order that we do not know is no cause for a refusal.
    async fn decline(&self, data: &Value) -> Result<Option<Order>, Problem> {
        let Ok(id) = order_id(data["order_id"].as_str().unwrap_or_default()) else {
            return Ok(None);
        };
        match self.payments.record_decline(&id).await {
            Err(NotRecorded::NoOrder) => Ok(None),
            recorded => Ok(Some(recorded?)),
        }
    }

    async fn refund(&self, data: RefundData) -> Result<Order, Problem> {
        if data.amount == Some(0) {
            return Err(Problem::InvalidRequest("data.amount: must be above 0".into()));
        }
        let report = RefundReport {
            payment_id: bounded("payment_id", data.payment_id)?,
            refund_id: bounded("refund_id", data.refund_id)?,
            amount: data.amount,
        };
        Ok(self.payments.record_refund(&order_id(&data.order_id)?, &report).await?)
    }
}

fn order_id(text: &str) -> Result<OrderId, Problem> {
    text.parse().map_err(|_| Problem::NoOrder)
}

fn bounded(field: &str, text: String) -> Result<String, Problem> {
    if (1..=LONGEST_TEXT).contains(&text.len()) {
        Ok(text)
    } else {
        Err(Problem::InvalidRequest(format!("data.{field}: must be 1 to {LONGEST_TEXT} bytes")))
    }
}
