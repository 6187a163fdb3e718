//! Instances: each serves one invocation at a time, stands frozen between them, and may die.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use local::{
    functions::Instance,
    template::{self, TEMPLATE},
};
use serde_json::Value;
use tokio::{sync::Notify, time::Instant};

use super::{World, lock, pause};

#[derive(Default)]
pub struct Lambda {
    idle: BTreeMap<&'static str, VecDeque<Sandbox>>,
    running: usize,
}

struct Sandbox {
    instance: Instance,
    killed: Arc<Notify>,
}

impl World {
    /// `None` if the invocation was throttled, timed out, failed or died.
    pub(super) async fn invoke<T>(
        self: &Arc<Self>,
        function: &'static str,
        run: impl AsyncFnOnce(Instance) -> anyhow::Result<T>,
    ) -> Option<T> {
        let warm = {
            let mut lambda = lock(&self.lambda);
            if lambda.running >= self.model.concurrency {
                self.usage().throttles += 1;
                return None;
            }
            lambda.running += 1;
            let (idle, spread) = (lambda.idle.entry(function).or_default(), self.model.spread);
            idle.len().checked_sub(spread).and_then(|index| idle.remove(index))
        };
        let sandbox = match warm.filter(|_| !self.mishap()) {
            Some(sandbox) => sandbox,
            None => self.cold_start(function).await,
        };

        let started = Instant::now();
        let outcome = tokio::select! {
            biased;
            () = sandbox.killed.notified() => None,
            () = tokio::time::sleep(Duration::from_secs_f64(setting(function, "Timeout"))) => None,
            outcome = run(sandbox.instance.clone()) => outcome.ok(),
        };
        let billed = started.elapsed().max(Duration::from_millis(1)).as_secs_f64();
        self.usage().gigabyte_seconds += billed * setting(function, "MemorySize") / 1024.0;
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
        let killed = Arc::<Notify>::default();
        let instance =
            Instance::start(function, &self.environment(function, killed.clone())).unwrap();
        Sandbox { instance, killed }
    }
}

fn setting(function: &str, name: &str) -> f64 {
    static FUNCTIONS: std::sync::LazyLock<BTreeMap<&str, &Value>> =
        std::sync::LazyLock::new(|| {
            template::functions().map(|function| (function.name, function.properties)).collect()
        });
    FUNCTIONS[function]
        .get(name)
        .unwrap_or(&TEMPLATE["Globals"]["Function"][name])
        .as_f64()
        .unwrap()
}
