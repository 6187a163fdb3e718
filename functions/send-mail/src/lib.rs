//! Tells buyers by mail that they must pay, have paid, are too late or have been refunded.

mod letter;
mod ses;
mod words;

use domain::{
    event::{ORDER_EXPIRED, ORDER_PAID, ORDER_PLACED, REFUND_MADE},
    order::{Order, OrderState},
};
use jiff::SignedDuration;
use letter::{Circumstances, Letter, Occasion};
use runtime::{
    Clock, Environment, Error, EventFunction, ExpiringCache, Function, SettingError,
    metrics::{self, Metric},
    settings,
};
use sales::{Pages, Sales};
use ses::{Ses, SesError};
use store::{Claim, Queue, Store, StoreError};
use subscriber::{NotYet, Received, SqsBatchResponse, SqsEvent, Subscriber};

/// Longer than a sending can take.
const LEASE: SignedDuration =
    SignedDuration::from_secs((ses::PATIENCE.as_secs() + 2 * ses::ANSWER_WITHIN.as_secs()) as i64);

pub struct SendMail {
    store: Store,
    sales: Sales,
    pages: Pages,
    ses: Ses,
    urgent_queue: Queue,
    other_queue: Queue,
    urgent_waiting: ExpiringCache<(), u64, StoreError>,
    origin: String,
    clock: Clock,
}

impl Function for SendMail {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            pages: Pages::new(store.clone()),
            ses: Ses::new(environment)?,
            urgent_queue: environment.queue(settings::URGENT_MAIL_QUEUE_URL)?,
            other_queue: environment.queue(settings::MAIL_QUEUE_URL)?,
            urgent_waiting: ExpiringCache::new(clock.clone()),
            origin: environment.settings.url(settings::PUBLIC_URL)?.origin().ascii_serialization(),
            store,
            clock,
        })
    }
}

impl EventFunction for SendMail {
    type Event = SqsEvent;
    type Answer = SqsBatchResponse;

    async fn handle(&self, batch: SqsEvent) -> Result<SqsBatchResponse, Error> {
        Ok(subscriber::deliver(self, &batch).await)
    }
}

impl Subscriber for SendMail {
    async fn receive(&self, received: &Received<'_>) -> Result<(), NotYet> {
        // All mail shares one sending rate, and only a winner's has a deadline.
        let is_urgent = received.event.r#type == ORDER_PLACED;
        if !is_urgent && *self.urgent_waiting.get(&(), self.urgent_queue.waiting()).await? > 0 {
            return Err(NotYet::NotItsTurn);
        }
        let Some(order) = &self.store.order(&received.order_id()?).await? else { return Ok(()) };
        let Some(contact) = &order.contact else { return Ok(()) };
        let (Some(recipient), Some(occasion)) = (&contact.mail, occasion(received, order)) else {
            return Ok(());
        };
        let sale = &self.sales.sale(&order.id.sale).await.map_err(StoreError::from)?;
        let (page, origin) = (&self.pages.of(sale).await?, &self.origin);
        let letter = Letter::new(
            &occasion,
            &Circumstances { sale, page, order, contact, recipient, origin },
        );

        let now = self.clock.now();
        let sending = match self
            .store
            .claim_sending(&order.id, &received.event.id, now, now + LEASE)
            .await?
        {
            Claim::Won(sending) => sending,
            Claim::Taken => return Err(NotYet::NotItsTurn),
            Claim::Sent => return Ok(()),
        };
        match self.ses.send(&recipient.address, &letter).await {
            Ok(()) => {
                Metric::MailsSent.add(1);
                // Failing the event now would only have the mail sent again.
                self.store.finish_sending(&sending).await.unwrap_or_else(|it| metrics::report(&it));
                Ok(())
            }
            // SES cannot be asked whether it went, and a second mail is better than none.
            Err(error @ SesError::Unconfirmed(_)) => Err(NotYet::Unavailable(error.to_string())),
            Err(error) => {
                self.store.abandon_sending(&sending).await?;
                Err(match error {
                    SesError::Throttled => NotYet::Unavailable(error.to_string()),
                    error => error.into(),
                })
            }
        }
    }

    fn queue(&self, event_type: &str) -> &Queue {
        if event_type == ORDER_PLACED { &self.urgent_queue } else { &self.other_queue }
    }
}

/// `None` if what the event says is no longer true.
fn occasion(Received { event, .. }: &Received, order: &Order) -> Option<Occasion> {
    match (event.r#type.as_str(), order.state) {
        (ORDER_PLACED, OrderState::Unpaid) => Some(Occasion::MustPay),
        (ORDER_PAID, OrderState::Paid) => Some(Occasion::Paid),
        (ORDER_EXPIRED, _) => Some(Occasion::Expired),
        (REFUND_MADE, _) => {
            order.payment(&event.data.refund.as_ref()?.payment_id).map(Occasion::Refunded)
        }
        _ => None,
    }
}
