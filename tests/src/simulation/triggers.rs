//! The orders table's stream and the schedule, and starting all that feeds a function.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
    time::Duration,
};

use jiff::Timestamp;
use local::{
    events,
    template::{self, Trigger},
};
use serde_json::{Value, json};
use tokio::{sync::Notify, time::sleep_until};

use super::{World, lock, pause, queues::Mapping};
use crate::call::Call;

const MINUTE: Duration = Duration::from_secs(60);

/// It keeps JSON as text, which takes a tenth of the memory.
#[derive(Default)]
pub struct Stream {
    images: Mutex<HashMap<String, String>>,
    records: Mutex<VecDeque<String>>,
    record_arrived: Notify,
}

impl Stream {
    pub(super) fn record_changes(&self, call: &Call, now: Timestamp) {
        for (_, write) in
            call.writes().into_iter().filter(|(_, write)| write["TableName"] == "OrdersTable")
        {
            let new = write.get("Item").expect("only puts on the orders table are modelled");
            let key = format!("{}{}", new["pk"]["S"], new["sk"]["S"]);
            let old = lock(&self.images).insert(key, new.to_string());
            let old = old.as_ref().map(parse).unwrap_or_default();
            if old != *new {
                let number = fastrand::u64(..).to_string();
                let record = events::stream_record(&number, now.as_second(), &old, new);
                lock(&self.records).push_back(record.to_string());
                self.record_arrived.notify_one();
            }
        }
    }
}

fn parse(json: impl AsRef<str>) -> Value {
    serde_json::from_str(json.as_ref()).unwrap()
}

impl World {
    pub(super) fn start_triggers(self: &Arc<Self>) {
        for function in template::functions() {
            for trigger in function.triggers() {
                let (world, function) = (self.clone(), function.name);
                match trigger {
                    Trigger::Queue { id: queue, batch_size, most_pollers } => {
                        let batch_size = batch_size as usize;
                        tokio::spawn(world.poll_queue(Mapping {
                            queue,
                            function,
                            batch_size,
                            most_pollers,
                        }));
                    }
                    Trigger::Stream { .. } => drop(tokio::spawn(world.poll_stream())),
                    Trigger::Schedule if self.model.schedule => {
                        tokio::spawn(world.keep_schedule(function));
                    }
                    Trigger::Schedule | Trigger::Route { .. } => {}
                }
            }
        }
    }

    /// A batch is repeated from its first failure on, and sometimes for no reason.
    async fn poll_stream(self: Arc<Self>) {
        loop {
            if lock(&self.stream.records).is_empty() {
                self.stream.record_arrived.notified().await;
                pause(0..=250).await;
                continue;
            }
            let records: Vec<_> = lock(&self.stream.records).iter().take(100).map(parse).collect();
            let answer = self.deliver("publish-events", json!({"Records": records})).await;
            let Some(answer) = answer.filter(|_| !self.mishap()) else {
                pause(100..=1000).await;
                continue;
            };
            let failed = events::failures(&answer);
            let done = records
                .iter()
                .take_while(|record| !failed.contains(&record["eventID"].as_str().unwrap()));
            lock(&self.stream.records).drain(..done.count());
        }
    }

    /// Anywhere within each minute; the first soon, as if the stack had long been there.
    async fn keep_schedule(self: Arc<Self>, function: &'static str) {
        for minute in 0.. {
            let within =
                if minute == 0 { Duration::from_secs(1) } else { MINUTE.mul_f64(fastrand::f64()) };
            sleep_until(self.began + MINUTE * minute + within).await;
            let firings = if self.mishap() { 2 * fastrand::u8(..2) } else { 1 };
            for _ in 0..firings {
                let world = self.clone();
                tokio::spawn(async move { world.fire(function).await });
            }
        }
    }

    /// One firing of a function's schedule.
    pub async fn fire(self: &Arc<Self>, function: &'static str) {
        self.deliver(function, events::schedule(self.now())).await;
    }
}
