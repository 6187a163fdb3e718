//! Recording payments and refunds, whoever reports them. Each report is safe to repeat.

use domain::{
    delivery::Delivery,
    ids::OrderId,
    order::{Order, OrderState},
    refund::{MOST_REFUNDS, Payment, RefundReport},
};
use runtime::{Clock, Problem};
use store::{Store, StoreError};

/// Why a report is not on record.
#[derive(Debug, thiserror::Error)]
pub enum NotRecorded {
    #[error("there is no such order")]
    NoOrder,
    /// The order is still pending, or a refund has overtaken its payment.
    #[error("it has come too early")]
    TooEarly,
    #[error("the order already has {MOST_REFUNDS} refunds, and takes no more")]
    OrderIsFull,
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub struct Payments {
    store: Store,
    clock: Clock,
}

impl Payments {
    pub fn new(store: Store, clock: Clock) -> Self {
        Self { store, clock }
    }

    /// Gives the order, which the payment has paid for or become a refund due of.
    pub async fn record_payment(
        &self,
        id: &OrderId,
        payment: &Payment,
        delivery: Option<&Delivery>,
    ) -> Result<Order, NotRecorded> {
        let order = self
            .change(id, |order| order.with_payment(payment, delivery, self.clock.now()))
            .await?;
        match order.payment(&payment.payment_id) {
            Some(_) => Ok(order),
            None if order.state == OrderState::Pending => Err(NotRecorded::TooEarly),
            None => Err(NotRecorded::OrderIsFull),
        }
    }

    pub async fn record_decline(&self, id: &OrderId) -> Result<Order, NotRecorded> {
        let now = self.clock.now();
        self.change(id, |order| order.with_decline(now)).await
    }

    pub async fn record_refund(
        &self,
        id: &OrderId,
        report: &RefundReport,
    ) -> Result<Order, NotRecorded> {
        let order = self.change(id, |order| order.with_refund(report, self.clock.now())).await?;
        match order.payment(&report.payment_id) {
            None => Err(NotRecorded::TooEarly),
            Some(_) if order.reflects(report) => Ok(order),
            Some(_) => Err(NotRecorded::OrderIsFull),
        }
    }

    pub async fn change(
        &self,
        id: &OrderId,
        decide: impl Fn(&Order) -> Option<Order>,
    ) -> Result<Order, NotRecorded> {
        let order = self.store.order(id).await?.ok_or(NotRecorded::NoOrder)?;
        Ok(self.store.change_order(order, decide).await?)
    }
}

impl From<NotRecorded> for Problem {
    fn from(cause: NotRecorded) -> Self {
        match cause {
            NotRecorded::NoOrder => Self::NoOrder,
            NotRecorded::TooEarly => Self::BUSY,
            NotRecorded::OrderIsFull => Self::InvalidRequest(cause.to_string()),
            NotRecorded::Store(error) => error.into(),
        }
    }
}
