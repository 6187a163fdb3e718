//! Turns the orders table's stream into CloudEvents on their readers' queues. They come from what was
//! written, so none is invented, and the stream moves on only past what SQS has confirmed.

mod outgoing;

use aws_lambda_events::{
    dynamodb::{Event, EventRecord},
    streams::{DynamoDbBatchItemFailure, DynamoDbEventResponse},
};
use checkout::Checkout;
use futures::future::join_all;
use outgoing::{Outgoing, Reader};
use runtime::{Environment, Error, EventFunction, Function, SettingError, metrics, settings};
use store::{LARGEST_MESSAGE, Queue, StoreError};

/// Lambda repeats a batch from its first failure on, so mending failures here saves many repeats.
const TRIES: u32 = 6;

/// Each has a queue only in a stack that uses it.
const OPTIONAL_READERS: [(Reader, &str); 4] = [
    (Reader::Webhook, settings::WEBHOOK_QUEUE_URL),
    (Reader::UrgentMail, settings::URGENT_MAIL_QUEUE_URL),
    (Reader::Mail, settings::MAIL_QUEUE_URL),
    (Reader::Checkout, settings::CHECKOUT_QUEUE_URL),
];

pub struct PublishEvents {
    queues: Vec<(Reader, Queue)>,
    checkout: Checkout,
    origin: String,
}

/// An event, after the position of its record in the batch.
type Numbered = (usize, Outgoing);

impl Function for PublishEvents {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let mut queues = vec![(Reader::Shop, environment.queue(settings::EVENT_QUEUE_URL)?)];
        for (reader, name) in OPTIONAL_READERS {
            queues.extend(environment.optional_queue(name)?.map(|queue| (reader, queue)));
        }
        Ok(Self {
            queues,
            checkout: Checkout::new(&environment.settings)?,
            origin: environment.settings.url(settings::PUBLIC_URL)?.into(),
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
        let sendings = self.queues.iter().map(|(reader, queue)| {
            send(queue, events.iter().filter(|(_, event)| event.readers.contains(reader)).collect())
        });
        let failures = join_all(Vec::from_iter(sendings)).await.into_iter().flatten();
        let first_failure = failures.min_by_key(|((position, _), _)| *position);

        let done =
            first_failure.as_ref().map_or(batch.records.len(), |((position, _), _)| *position);
        let sent = events.iter().filter(|(position, _)| *position < done);
        sent.filter_map(|(_, event)| event.metric).for_each(|metric| metric.add(1));

        let mut response = DynamoDbEventResponse::default();
        if let Some(((position, event), cause)) = first_failure {
            metrics::fault(&format_args!(
                "the event {} was not sent, and will be tried again: {cause}",
                event.id
            ));
            let mut failure = DynamoDbBatchItemFailure::default();
            failure.item_identifier = batch.records[*position].change.sequence_number.clone();
            response.batch_item_failures.push(failure);
        }
        Ok(response)
    }
}

impl PublishEvents {
    /// What can never be sent raises the alarm and is passed over. It would hold up every event
    /// behind it until they too fell off the stream.
    fn events_of(&self, record: &EventRecord) -> Vec<Outgoing> {
        let events = Outgoing::all(&record.change, &self.checkout, &self.origin);
        let events = events.inspect_err(|error| metrics::fault(error)).unwrap_or_default();
        let (fitting, too_large): (Vec<_>, Vec<_>) =
            events.into_iter().partition(|event| event.json.len() <= LARGEST_MESSAGE);
        for event in too_large {
            metrics::fault(&format_args!("the event {} is too large to be sent", event.id));
        }
        fitting
    }
}

/// Gives the first event that could not be sent, and why.
async fn send<'a>(
    queue: &Queue,
    mut events: Vec<&'a Numbered>,
) -> Option<(&'a Numbered, StoreError)> {
    let mut first_failure = None;
    for tries in 0..TRIES {
        let bodies: Vec<_> = events.iter().map(|(_, event)| event.json.as_str()).collect();
        let outcomes = events.into_iter().zip(queue.send_all(&bodies).await);
        let failures: Vec<_> = outcomes.filter_map(|(it, sent)| Some((it, sent.err()?))).collect();
        first_failure = Some(failures.first()?.clone());
        events = failures.into_iter().map(|(event, _)| event).collect();
        store::back_off(tries + 1).await;
    }
    first_failure
}
