//! What an instance runs on. The simulation's clock stands still while code runs, so the processor's
//! time is charged here. An order comes to twice what the `cold-start` benchmark measures with no TLS.

use std::{sync::Mutex, time::Duration};

use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

use super::lock;

pub const PER_INVOCATION: Duration = Duration::from_micros(100);
pub const PER_CALL: Duration = Duration::from_micros(300);
const PER_KILOBYTE: Duration = Duration::from_micros(25);

/// With less memory than this, a function has its share of one processor.
const MEGABYTES_PER_PROCESSOR: f64 = 1769.0;

/// Timers round up to a whole millisecond. Taking this off makes that the nearest one.
const ROUNDING: Duration = Duration::from_micros(500);

/// The default is the operator's, whose time does not count.
#[derive(Default)]
pub struct Machine {
    /// It is told when a fault kills the instance.
    pub killed: Notify,
    slowness: f64,
    busy_until: Mutex<Option<Instant>>,
}

impl Machine {
    pub fn with_memory(megabytes: f64) -> Self {
        Self { slowness: (MEGABYTES_PER_PROCESSOR / megabytes).max(1.0), ..Self::default() }
    }

    /// Waits for the processor, and then for this much work and the writing or reading of `bytes`.
    pub async fn work(&self, time: Duration, bytes: usize) {
        let (now, time) = (Instant::now(), time + PER_KILOBYTE.mul_f64(bytes as f64 / 1024.0));
        let done_at = {
            let mut busy_until = lock(&self.busy_until);
            let begins_at = busy_until.map_or(now, |until| until.max(now));
            *busy_until.insert(begins_at + time.mul_f64(self.slowness))
        };
        if done_at > now + ROUNDING {
            sleep_until(done_at - ROUNDING).await;
        }
    }
}
