//! Turns the orders table's stream into CloudEvents on the shop's queue. They come from what was
//! written, so none is invented, and the stream moves on only past what SQS has confirmed.

mod cloud_event;

use aws_lambda_events::{
    dynamodb::{Event, EventRecord},
    streams::{DynamoDbBatchItemFailure, DynamoDbEventResponse},
};
use cloud_event::CloudEvent;
use runtime::{
    Checkout, Environment, Error, EventFunction, Function, SettingError, metrics, settings,
};
use store::Queue;

/// Lambda repeats a batch from its first failure on, so mending failures here saves many repeats.
const TRIES: u32 = 6;

pub struct PublishEvents {
    queue: Queue,
    checkout: Checkout,
}

impl Function for PublishEvents {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        // There is no request here to tell the origin from.
        environment.settings.url(settings::PUBLIC_URL)?;
        Ok(Self {
            queue: environment.queue(settings::EVENT_QUEUE_URL)?,
            checkout: Checkout::new(&environment.settings)?,
        })
    }
}

impl EventFunction for PublishEvents {
    type Event = Event;
    type Answer = DynamoDbEventResponse;

    async fn handle(&self, batch: Event) -> Result<DynamoDbEventResponse, Error> {
        let mut events = Vec::new();
        for (position, record) in batch.records.iter().enumerate() {
            events.extend(self.events_of(record).into_iter().map(|event| (position, event)));
        }
        let first_failed = self.send(&events).await;
        for (_, event) in events
            .iter()
            .filter(|(position, _)| first_failed.is_none_or(|failed| *position < failed))
        {
            event.metric.add(1);
        }

        let mut response = DynamoDbEventResponse::default();
        if let Some(position) = first_failed {
            metrics::fault(&"some events were not sent, and will be tried again");
            let mut failure = DynamoDbBatchItemFailure::default();
            failure.item_identifier = batch.records[position].change.sequence_number.clone();
            response.batch_item_failures.push(failure);
        }
        Ok(response)
    }
}

impl PublishEvents {
    /// A record that is no order raises the alarm and is passed over: it would never mend, and
    /// would hold up every event behind it until they too fell off the stream.
    fn events_of(&self, record: &EventRecord) -> Vec<CloudEvent> {
        CloudEvent::all(&record.change, &self.checkout)
            .inspect_err(metrics::report)
            .unwrap_or_default()
    }

    /// Gives the position of the first record that has an event unsent.
    async fn send(&self, events: &[(usize, CloudEvent)]) -> Option<usize> {
        let mut unsent: Vec<_> = events.iter().collect();
        for tries in 0..TRIES {
            let bodies: Vec<_> = unsent.iter().map(|(_, event)| event.json.as_str()).collect();
            let mut sent = self.queue.send_all(&bodies).await.into_iter();
            unsent.retain(|_| sent.next() != Some(true));
            if unsent.is_empty() {
                break;
            }
            store::back_off(tries).await;
        }
        unsent.first().map(|(position, _)| *position)
    }
}
