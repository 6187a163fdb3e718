//! Stripe's events. They repeat, come in any order, and include the account's other business. A 200
//! means that one is on record or is not ours; Stripe sends any other again.

use domain::{ids::OrderId, order::Order};
use payments::NotRecorded;
use runtime::{
    Problem,
    http::{Reply, Request},
    metrics,
};
use serde::Deserialize;
use stripe::{Event, PaymentIntent, Refund, Session, StripeError};

use crate::StripeApi;

#[derive(Deserialize)]
struct Charge {
    payment_intent: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Trouble {
    #[error(transparent)]
    NotRecorded(#[from] NotRecorded),
    #[error(transparent)]
    Stripe(#[from] StripeError),
}

impl StripeApi {
    pub(crate) async fn take_event(&self, request: &Request) -> Result<Reply, Problem> {
        self.secrets.as_ref().ok_or(Problem::BUSY)?.verify(request, self.clock.now())?;
        let event: Event = request.json()?;
        match self.record(&event).await {
            // An order that we do not know is that of another stack on the same account.
            Ok(()) | Err(Trouble::NotRecorded(NotRecorded::NoOrder)) => {}
            Err(Trouble::NotRecorded(cause @ NotRecorded::OrderIsFull)) => {
                metrics::fault(&format_args!(
                    "Stripe's event {} is not recorded: {cause}",
                    event.id
                ));
            }
            Err(Trouble::NotRecorded(cause)) => return Err(cause.into()),
            Err(Trouble::Stripe(cause)) => {
                if !cause.is_passing() {
                    metrics::fault(&format_args!(
                        "Stripe's event {} is put off: {cause}",
                        event.id
                    ));
                }
                return Err(Problem::BUSY);
            }
        }
        Ok(Reply::ok(&serde_json::json!({})))
    }

    async fn record(&self, event: &Event) -> Result<(), Trouble> {
        match event.r#type.as_str() {
            "checkout.session.completed" | "checkout.session.async_payment_succeeded" => {
                self.record_payment(&object(event)?).await
            }
            "checkout.session.async_payment_failed" => {
                self.end_session(&object(event)?, true).await
            }
            "checkout.session.expired" => self.end_session(&object(event)?, false).await,
            "refund.created" | "refund.updated" | "refund.failed" | "charge.refund.updated" => {
                self.record_refund(&object(event)?).await
            }
            "charge.refunded" => match object::<Charge>(event)?.payment_intent {
                Some(payment_id) => self.record_refunds_of(&payment_id, None).await,
                None => Ok(()),
            },
            "payment_intent.payment_failed" => match object::<PaymentIntent>(event)?.order_id() {
                Some(id) => Ok(self.payments.record_decline(&id).await.map(drop)?),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// A session that is complete may still be waiting for its money.
    pub(crate) async fn record_payment(&self, session: &Session) -> Result<(), Trouble> {
        let (Some(id), Some(payment)) = (session.order_id(), session.payment()) else {
            return Ok(());
        };
        match self.payments.record_payment(&id, &payment, session.delivery().as_ref()).await {
            Err(NotRecorded::OrderIsFull) => {
                let hour = self.clock.now().as_second() / 3600;
                self.stripe.refund(&id, &payment.payment_id, hour).await?;
            }
            recorded => drop(recorded?),
        }
        Ok(())
    }

    /// The next press of Pay then gets a new one.
    async fn end_session(&self, session: &Session, is_declined: bool) -> Result<(), Trouble> {
        let Some(id) = session.order_id() else { return Ok(()) };
        let is_current =
            |order: &Order| order.checkout.session.as_ref().is_some_and(|it| it.id == session.id);
        let end = |order: &Order| {
            let ended =
                order.without_attempt(order.checkout.attempt).filter(|_| is_current(order))?;
            let declined_at = is_declined.then(|| self.clock.now()).or(ended.declined_at);
            Some(Order { declined_at, ..ended })
        };
        Ok(self.payments.change(&id, end).await.map(drop)?)
    }

    async fn record_refund(&self, refund: &Refund) -> Result<(), Trouble> {
        let is_settled = refund.report().is_some() || refund.has_failed();
        let Some(payment_id) = refund.payment_intent.as_ref().filter(|_| is_settled) else {
            return Ok(());
        };
        self.record_refunds_of(payment_id, refund.order_id()).await
    }

    /// Asks Stripe how they stand now, since an event that says `succeeded` may come after the failure.
    async fn record_refunds_of(
        &self,
        payment_id: &str,
        order: Option<OrderId>,
    ) -> Result<(), Trouble> {
        let order = match order {
            Some(id) => Some(id),
            None => self.order_of(payment_id).await?,
        };
        let Some(id) = order else { return Ok(()) };
        let refunds = self.stripe.refunds_of(payment_id).await?;
        for refund in refunds.iter().filter(|refund| refund.has_failed()) {
            self.payments.change(&id, |it| it.with_failed_refund(payment_id, &refund.id)).await?;
            metrics::fault(&format_args!("the refund {} for the order {id} has failed", refund.id));
        }
        for report in refunds.iter().filter_map(Refund::report) {
            self.payments.record_refund(&id, &report).await?;
        }
        Ok(())
    }

    /// A refund made in Stripe's dashboard names no order. It may also have overtaken its payment,
    /// which is therefore recorded here.
    async fn order_of(&self, payment_id: &str) -> Result<Option<OrderId>, Trouble> {
        let Some(session) = self.stripe.session_of(payment_id).await? else { return Ok(None) };
        self.record_payment(&session).await?;
        Ok(session.order_id())
    }
}

fn object<'a, T: Deserialize<'a>>(event: &'a Event) -> Result<T, StripeError> {
    event.object().map_err(|_| StripeError::Unreadable)
}
