//! Writes the orders that a batch of messages names, and reports the messages that failed.

use std::collections::BTreeSet;

use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent, SqsMessage};
use domain::ids::OrderId;
use runtime::{Clock, Environment, Error, EventFunction, Function, SettingError, metrics};
use store::Store;

pub struct WriteOrders {
    store: Store,
    clock: Clock,
}

impl Function for WriteOrders {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        Ok(Self { store: environment.store()?, clock: environment.clock.clone() })
    }
}

impl EventFunction for WriteOrders {
    type Event = SqsEvent;
    type Answer = SqsBatchResponse;

    async fn handle(&self, event: SqsEvent) -> Result<SqsBatchResponse, Error> {
        // SQS repeats messages, and a repeated write is paid for though it changes nothing.
        let distinct: BTreeSet<_> = event.records.iter().filter_map(order_id).collect();
        let failed = self.store.write_accepted(&Vec::from_iter(distinct), self.clock.now()).await;
        failed.iter().for_each(|(_, error)| metrics::report(error));

        let mut response = SqsBatchResponse::default();
        for message in &event.records {
            let message_id = message.message_id.as_deref().unwrap_or_default();
            match order_id(message) {
                Some(id) if failed.iter().all(|(failed, _)| *failed != id) => continue,
                Some(_) => {}
                None => metrics::fault(&format_args!("message {message_id} names no order")),
            }
            response.add_failure(message_id);
        }
        Ok(response)
    }
}

fn order_id(message: &SqsMessage) -> Option<OrderId> {
    message.body.as_deref()?.parse().ok()
}
