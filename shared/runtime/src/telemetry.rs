//! A function's output: JSON logs, and metrics in CloudWatch's embedded format, which needs no call
//! and so nothing that would outlast an answer.

use std::fmt::Debug;

use jiff::Timestamp;
use serde_json::json;
use tracing::{
    Event, Level, Subscriber,
    field::{Field, Visit},
};
use tracing_subscriber::{
    Layer,
    filter::{LevelFilter, Targets},
    layer::{Context, SubscriberExt},
    util::SubscriberInitExt,
};

use crate::{Settings, metrics::TARGET, settings};

pub(crate) fn install(settings: &Settings) {
    // Below warnings, libraries log requests and answers, which hold tokens and phones.
    let warnings = Targets::new().with_default(Level::WARN).with_target(TARGET, LevelFilter::OFF);
    let logs = tracing_subscriber::fmt::layer().json().flatten_event(true).with_span_list(false);
    let metrics = (settings.optional(settings::METRICS_NAMESPACE)).map(|namespace| {
        Embedded { namespace }.with_filter(Targets::new().with_target(TARGET, Level::INFO))
    });
    tracing_subscriber::registry().with(logs.with_filter(warnings)).with(metrics).init();
}

struct Embedded {
    namespace: String,
}

impl<S: Subscriber> Layer<S> for Embedded {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut sample = Sample::default();
        event.record(&mut sample);
        let metrics = [json!({"Name": sample.name, "Unit": "Count"})];
        let line = json!({
            "_aws": {
                "Timestamp": Timestamp::now().as_millisecond(),
                "CloudWatchMetrics": [{"Namespace": self.namespace, "Dimensions": [[]], "Metrics": metrics}],
            },
            sample.name: sample.count,
        });
        println!("{line}");
    }
}

#[derive(Default)]
struct Sample {
    name: String,
    count: u64,
}

impl Visit for Sample {
    fn record_u64(&mut self, _: &Field, count: u64) {
        self.count = count;
    }

    fn record_debug(&mut self, _: &Field, metric: &dyn Debug) {
        self.name = format!("{metric:?}");
    }
}
