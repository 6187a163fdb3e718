//! Does at Stripe what an order's events call for: it ends the session of one that can no longer be
//! paid, and makes each refund that is due.

use domain::{event::REFUND_DUE, order::Order};
use payments::{NotRecorded, Payments};
use runtime::{
    Clock, Environment, Error, EventFunction, Function, SettingError, metrics, settings,
};
use store::{Queue, Store};
use stripe::{Refund, Stripe, StripeError};
use subscriber::{NotYet, Received, SqsBatchResponse, SqsEvent, Subscriber};

/// Stripe repeats a failure for as long as the request keeps its key, so the key is changed this often.
const SECONDS_PER_ATTEMPT: i64 = 60;

pub struct StripeWorker {
    stripe: Stripe,
    payments: Payments,
    queue: Queue,
    store: Store,
    clock: Clock,
}

impl Function for StripeWorker {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            stripe: Stripe::new(environment)?,
            payments: Payments::new(store.clone(), clock.clone()),
            queue: environment.queue(settings::CHECKOUT_QUEUE_URL)?,
            store,
            clock,
        })
    }
}

impl EventFunction for StripeWorker {
    type Event = SqsEvent;
    type Answer = SqsBatchResponse;

    async fn handle(&self, batch: SqsEvent) -> Result<SqsBatchResponse, Error> {
        Ok(subscriber::deliver(self, &batch).await)
    }
}

impl Subscriber for StripeWorker {
    async fn receive(&self, received: &Received<'_>) -> Result<(), NotYet> {
        let Some(order) = self.store.order(&received.order_id()?).await? else { return Ok(()) };
        match (&received.event.data.refund, &order.checkout.session) {
            (Some(due), _) if received.event.r#type == REFUND_DUE => {
                self.refund(&order, &due.payment_id).await
            }
            (_, Some(session)) => self.end_session(&order, &session.id).await,
            (_, None) => Ok(()),
        }
    }

    fn queue(&self, _: &str) -> &Queue {
        &self.queue
    }
}

impl StripeWorker {
    /// One that is no longer open may have been paid with no event getting through. Recording that
    /// payment makes its refund due.
    async fn end_session(&self, order: &Order, id: &str) -> Result<(), NotYet> {
        if self.stripe.expire_session(id).await.map_err(not_yet)? {
            return Ok(());
        }
        let payment = self.stripe.session(id).await.map_err(not_yet)?.and_then(|it| it.payment());
        let Some(payment) = payment.filter(|it| order.payment(&it.payment_id).is_none()) else {
            return Ok(());
        };
        metrics::fault(&format_args!(
            "the order {} was paid for at Stripe, but no event had said so: check the webhook",
            order.id
        ));
        self.payments.record_payment(&order.id, &payment, None).await.map(drop).map_err(unrecorded)
    }

    /// A refund that Stripe has yet to complete is recorded when its event comes.
    async fn refund(&self, order: &Order, payment_id: &str) -> Result<(), NotYet> {
        // A payment that the shop took before the stack used Stripe is for the shop to refund.
        let due =
            order.refund_of(payment_id).filter(|it| it.is_due() && payment_id.starts_with("pi_"));
        let Some(due) = due else { return Ok(()) };
        let waited = self.clock.now().duration_since(due.due_since.unwrap_or_default());
        let attempt = waited.as_secs() / SECONDS_PER_ATTEMPT;
        let refunds =
            match self.stripe.refund(&order.id, payment_id, attempt).await.map_err(not_yet)? {
                Some(refund) => vec![refund],
                None => self.stripe.refunds_of(payment_id).await.map_err(not_yet)?,
            };
        for report in refunds.iter().filter_map(Refund::report) {
            self.payments.record_refund(&order.id, &report).await.map_err(unrecorded)?;
        }
        Ok(())
    }
}

fn unrecorded(cause: NotRecorded) -> NotYet {
    match cause {
        NotRecorded::Store(error) => error.into(),
        cause => cause.into(),
    }
}

fn not_yet(error: StripeError) -> NotYet {
    if error.is_passing() { NotYet::Unavailable(error.to_string()) } else { error.into() }
}
