//! Instances: each serves one invocation at a time, stands frozen between them, and may die.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, LazyLock},
    time::Duration,
};

use local::{
    functions::Instance,
    template::{self, TEMPLATE},
};
use serde_json::Value;
use tokio::time::Instant;

use super::{
    Model, World, lock,
    machine::{Machine, PER_INVOCATION},
    pause,
    scaling::Scaling,
};

#[derive(Default)]
pub struct Lambda {
    idle: BTreeMap<&'static str, VecDeque<Sandbox>>,
    running: usize,
    scaling: Scaling,
}

struct Sandbox {
    instance: Instance,
    machine: Arc<Machine>,
}

impl World {
    /// `None` if the invocation was throttled, timed out, failed or died.
    pub(super) async fn invoke<T>(
        self: &Arc<Self>,
        function: &'static str,
        run: impl AsyncFnOnce(Instance) -> anyhow::Result<T>,
    ) -> Option<T> {
        let warm = {
            let Lambda { idle, running, scaling } = &mut *lock(&self.lambda);
            let (idle, second) =
                (idle.entry(function).or_default(), self.began.elapsed().as_secs());
            let next = idle.len().checked_sub(self.model.spread);
            if *running >= self.model.concurrency
                || !scaling.admit(&self.model, function, next.is_none(), second)
            {
                self.usage().count_throttle(function);
                return None;
            }
            *running += 1;
            next.and_then(|index| idle.remove(index))
        };
        let sandbox = match warm.filter(|_| !self.mishap()) {
            Some(sandbox) => sandbox,
            None => self.cold_start(function).await,
        };

        let timeout = Duration::from_secs_f64(self.model.setting(function, "Timeout"));
        let started = Instant::now();
        sandbox.machine.work(PER_INVOCATION, 0).await;
        let outcome = tokio::select! {
            biased;
            () = sandbox.machine.killed.notified() => None,
            () = tokio::time::sleep(timeout) => None,
            outcome = run(sandbox.instance.clone()) => outcome.ok(),
        };
        let billed = started.elapsed().max(Duration::from_millis(1)).as_secs_f64();
        self.usage().gigabyte_seconds +=
            billed * self.model.setting(function, "MemorySize") / 1024.0;
        self.usage().invocations += 1;

        let mut lambda = lock(&self.lambda);
        lambda.running -= 1;
        lambda.idle.entry(function).or_default().extend(outcome.is_some().then_some(sandbox));
        outcome
    }

    /// Runs a function that a queue, stream or schedule feeds.
    pub async fn deliver(self: &Arc<Self>, function: &'static str, event: Value) -> Option<Value> {
        self.invoke(function, async move |instance| instance.deliver(&event).await).await
    }

    async fn cold_start(self: &Arc<Self>, function: &'static str) -> Sandbox {
        self.usage().cold_starts += 1;
        pause(50..=150).await;
        let machine = Arc::new(Machine::with_memory(self.model.setting(function, "MemorySize")));
        let instance =
            Instance::start(function, &self.environment(function, machine.clone())).unwrap();
        Sandbox { instance, machine }
    }
}

impl Model {
    /// A number that the template gives a function, directly or through a parameter.
    fn setting(&self, function: &str, name: &str) -> f64 {
        static FUNCTIONS: LazyLock<BTreeMap<&str, &Value>> = LazyLock::new(|| {
            template::functions().map(|function| (function.name, function.properties)).collect()
        });
        let value = FUNCTIONS[function].get(name).unwrap_or(&TEMPLATE["Globals"]["Function"][name]);
        value.as_f64().unwrap_or_else(|| self.parameter(template::target(value).unwrap()))
    }
}
