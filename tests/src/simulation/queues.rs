//! The queues, and the pollers that feed them to functions. The embedded SQS runs on real time, so
//! they are modelled here.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    sync::{Arc, Mutex},
    time::Duration,
};

use local::{
    events,
    template::{self, TEMPLATE, list},
};
use serde_json::{Value, json};
use tokio::{
    sync::{Notify, Semaphore},
    time::{Instant, sleep},
};

use super::{
    Fault, World, lock,
    network::{Reply, refusal},
    pause,
};
use crate::call::Call;

const FIRST_POLLERS: usize = 5;

/// Lambda adds 300 pollers a minute while a queue has a backlog.
const POLLER_EVERY: Duration = Duration::from_millis(200);

/// Of one message, and of a batch's together.
const LARGEST_SENDING: usize = 256 * 1024;

pub struct Queues {
    /// By logical id.
    all: BTreeMap<&'static str, Queue>,
    events: Mutex<Vec<Value>>,
    /// The waits that readers have asked for, by receipt.
    put_off: Mutex<HashMap<String, Duration>>,
}

#[derive(Default)]
struct Queue {
    visible: Mutex<VecDeque<Message>>,
    arrived: Notify,
}

struct Message {
    body: String,
    received: u64,
    sent_at: Instant,
}

/// How a function reads a queue.
#[derive(Clone, Copy)]
pub(super) struct Mapping {
    pub queue: &'static str,
    pub function: &'static str,
    pub batch_size: usize,
    pub most_pollers: Option<usize>,
}

impl Default for Queues {
    fn default() -> Self {
        let all = template::resources("AWS::SQS::Queue").map(|(id, _)| (id, Queue::default()));
        Self { all: all.collect(), events: Mutex::default(), put_off: Mutex::default() }
    }
}

impl World {
    /// All that has reached the shop's queue.
    pub fn events(&self) -> Vec<Value> {
        self.events_after(0)
    }

    /// The same, without the first `count`.
    pub fn events_after(&self, count: usize) -> Vec<Value> {
        lock(&self.queues.events)[count..].to_vec()
    }

    pub fn dead_letters(&self) -> Vec<String> {
        self.waiting_in("DeadLetterQueue")
    }

    pub fn waiting_in(&self, queue: &str) -> Vec<String> {
        lock(&self.queues.all[queue].visible).iter().map(|message| message.body.clone()).collect()
    }

    pub fn enqueue(&self, body: &str) {
        self.enqueue_in("OrderQueue", body);
    }

    pub fn enqueue_in(&self, queue: &str, body: &str) {
        self.make_visible(
            queue,
            Message { body: body.into(), received: 0, sent_at: Instant::now() },
        );
    }

    pub(super) async fn serve_sqs(self: &Arc<Self>, call: &Call, fault: Option<Fault>) -> Reply {
        self.usage().sqs_requests += 1;
        // SQS stores a message in several zones before it answers.
        pause(4..=12).await;
        let body = &call.body;
        match call.operation.as_str() {
            _ if fault == Some(Fault::Throttle) => refusal(400, "RequestThrottled"),
            "SendMessage" => {
                self.store_message(call, body["MessageBody"].as_str().unwrap(), fault);
                (200, json!({"MessageId": "simulated"}))
            }
            "ChangeMessageVisibility" => {
                let wait = Duration::from_secs(body["VisibilityTimeout"].as_u64().unwrap());
                lock(&self.queues.put_off)
                    .insert(body["ReceiptHandle"].as_str().unwrap().into(), wait);
                (200, json!({}))
            }
            "GetQueueAttributes" => {
                let count =
                    lock(&self.queues.all[body["QueueUrl"].as_str().unwrap()].visible).len();
                (200, json!({"Attributes": {"ApproximateNumberOfMessages": count.to_string()}}))
            }
            _ => self.store_batch(call, fault),
        }
    }

    fn store_batch(self: &Arc<Self>, call: &Call, fault: Option<Fault>) -> Reply {
        let bodies = list(&call.body["Entries"]).filter_map(|entry| entry["MessageBody"].as_str());
        if bodies.map(str::len).sum::<usize>() > LARGEST_SENDING {
            return refusal(400, "BatchRequestTooLong");
        }
        let (mut sent, mut failed) = (Vec::new(), Vec::new());
        for entry in list(&call.body["Entries"]) {
            if fault == Some(Fault::Partial) && fastrand::bool() {
                failed.push(
                    json!({"Id": entry["Id"], "Code": "InternalError", "SenderFault": false}),
                );
            } else {
                self.store_message(call, entry["MessageBody"].as_str().unwrap(), fault);
                sent.push(
                    json!({"Id": entry["Id"], "MessageId": "simulated", "MD5OfMessageBody": ""}),
                );
            }
        }
        (200, json!({"Successful": sent, "Failed": failed}))
    }

    fn store_message(self: &Arc<Self>, call: &Call, body: &str, fault: Option<Fault>) {
        let (world, body) = (self.clone(), body.to_owned());
        let queue = call.body["QueueUrl"].as_str().unwrap().to_owned();
        tokio::spawn(async move {
            if fault == Some(Fault::Delay) {
                pause(100..=12_000).await;
            }
            if queue == "EventQueue" {
                lock(&world.queues.events).push(serde_json::from_str(&body).unwrap());
            } else if fault != Some(Fault::Drop) {
                world.enqueue_in(&queue, &body);
            }
        });
    }

    fn make_visible(&self, queue: &str, message: Message) {
        lock(&self.queues.all[queue].visible).push_back(message);
        self.queues.all[queue].arrived.notify_one();
    }

    pub(super) async fn poll_queue(self: Arc<Self>, mapping: Mapping) {
        let (queue, most) =
            (&self.queues.all[mapping.queue], mapping.most_pollers.unwrap_or(usize::MAX));
        let (mut count, mut last_added) = (FIRST_POLLERS.min(most), Instant::now());
        let pollers = Arc::new(Semaphore::new(count));
        loop {
            if lock(&queue.visible).is_empty() {
                queue.arrived.notified().await;
                continue;
            }
            if pollers.available_permits() == 0
                && count < most
                && last_added.elapsed() >= POLLER_EVERY
            {
                pollers.add_permits(1);
                (count, last_added) = (count + 1, Instant::now());
            }
            let poller = pollers.clone().acquire_owned().await.unwrap();
            let mut visible = lock(&queue.visible);
            let size = visible.len().min(mapping.batch_size);
            let (world, batch) = (self.clone(), visible.drain(..size).collect());
            tokio::spawn(async move {
                world.pass_messages(mapping, batch).await;
                drop(poller);
            });
        }
    }

    async fn pass_messages(self: Arc<Self>, mapping: Mapping, batch: Vec<Message>) {
        let ids: Vec<_> = batch.iter().map(|_| fastrand::u64(..).to_string()).collect();
        let event = events::sqs(ids.iter().zip(&batch).map(|(id, message)| events::Message {
            id,
            receipt: id,
            body: &message.body,
            received: message.received + 1,
        }));
        // One request to receive, and one to delete.
        self.usage().sqs_requests += 2;
        pause(5..=15).await;
        let answer = self.deliver(mapping.function, event).await;
        let is_done =
            |id: &str| answer.as_ref().is_some_and(|it| !events::failures(it).contains(&id));
        for (id, message) in ids.iter().zip(batch).filter(|(id, _)| !is_done(id)) {
            let asked = lock(&self.queues.put_off).remove(id);
            tokio::spawn(self.clone().bring_back(mapping.queue, message, asked));
        }
    }

    async fn bring_back(
        self: Arc<Self>,
        id: &'static str,
        message: Message,
        asked: Option<Duration>,
    ) {
        let queue = &TEMPLATE["Resources"][id]["Properties"];
        let seconds = |name| queue[name].as_u64().map(Duration::from_secs);
        sleep(asked.or(seconds("VisibilityTimeout")).unwrap()).await;
        let (message, policy) =
            (Message { received: message.received + 1, ..message }, &queue["RedrivePolicy"]);
        if policy["maxReceiveCount"] == message.received {
            self.make_visible(template::target(&policy["deadLetterTargetArn"]).unwrap(), message);
        } else if seconds("MessageRetentionPeriod")
            .is_none_or(|kept| message.sent_at.elapsed() < kept)
        {
            self.make_visible(id, message);
        }
    }
}
