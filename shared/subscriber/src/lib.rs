//! Reading events from a queue. Each is dealt with on its own, and one that fails comes back after a
//! wait that doubles. The queue's own settings say when to give up.

use std::time::Duration;

use api::{CloudEvent, RefundView};
use aws_lambda_events::sqs::SqsMessage;
pub use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use domain::ids::OrderId;
use futures::future::join_all;
use runtime::{Error, metrics};
use serde::Deserialize;
use store::Queue;

const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

pub struct Received<'a> {
    pub event: CloudEvent<Data>,
    /// The event as it was published.
    pub json: &'a str,
}

/// An event says how its order once stood, so a reader that acts on one reads the order afresh.
#[derive(Deserialize)]
pub struct Data {
    pub refund: Option<RefundView>,
}

/// Why an event has to come back.
pub enum NotYet {
    /// Nothing is wrong with the stack. The cause is logged.
    Unavailable(String),
    /// Somebody has to mend something, and an alarm says so.
    Fault(Error),
    /// It has to wait for something else.
    NotItsTurn,
}

impl<E: Into<Error>> From<E> for NotYet {
    fn from(error: E) -> Self {
        let error = error.into();
        match error.downcast_ref() {
            Some(store::StoreError::Busy) => Self::Unavailable(error.to_string()),
            _ => Self::Fault(error),
        }
    }
}

impl Received<'_> {
    pub fn order_id(&self) -> Result<OrderId, NotYet> {
        Ok(self.event.subject.parse()?)
    }
}

pub trait Subscriber: Sync {
    fn receive(&self, received: &Received) -> impl Future<Output = Result<(), NotYet>> + Send;

    /// The queue that events of this type come from.
    fn queue(&self, event_type: &str) -> &Queue;
}

pub async fn deliver(subscriber: &impl Subscriber, batch: &SqsEvent) -> SqsBatchResponse {
    let deliveries = batch.records.iter().map(|message| deliver_one(subscriber, message));
    let mut response = SqsBatchResponse::default();
    for (message, is_done) in batch.records.iter().zip(join_all(Vec::from_iter(deliveries)).await) {
        if !is_done {
            response.add_failure(message.message_id.clone().unwrap_or_default());
        }
    }
    response
}

async fn deliver_one(subscriber: &impl Subscriber, message: &SqsMessage) -> bool {
    let json = message.body.as_deref().unwrap_or_default();
    let Ok(event) = serde_json::from_str(json) else {
        metrics::fault(&"a message that is no event has been dropped");
        return true;
    };
    let received = Received { event, json };
    let CloudEvent { id, r#type, .. } = &received.event;
    match subscriber.receive(&received).await {
        Ok(()) => return true,
        Err(NotYet::Unavailable(cause)) => {
            tracing::warn!("the event {id} will be tried again: {cause}");
        }
        Err(NotYet::Fault(cause)) => {
            metrics::fault(&format_args!("the event {id} will be tried again: {cause}"));
        }
        Err(NotYet::NotItsTurn) => {}
    }
    let tries =
        message.attributes.get("ApproximateReceiveCount").and_then(|count| count.parse().ok());
    let receipt = message.receipt_handle.as_deref().unwrap_or_default();
    // If this fails, the queue's own visibility timeout brings the event back.
    let put_off = subscriber.queue(r#type).put_off(receipt, wait_after(tries.unwrap_or(1))).await;
    put_off.unwrap_or_else(|error| metrics::report(&error));
    false
}

pub fn wait_after(tries: u32) -> Duration {
    FIRST_WAIT.saturating_mul(2_u32.saturating_pow(tries.saturating_sub(1))).min(LONGEST_WAIT)
}
