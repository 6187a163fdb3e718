//! A function's own binary, run as Lambda runs it.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    net::IpAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use axum::http::{Request, Response};
use jiff::Timestamp;
use lambda_simulator::Simulator;
use local::template::{self, entries};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::process::Child;

use crate::{client::Answer, process, simulation::route};

/// Names a `sam build` folder, whose functions are then the ones that run.
const SAM_BUILD: &str = "FLASHSALE_TEST_SAM_BUILD";

pub fn function_binary(name: &str) -> PathBuf {
    let Some(folder) = env::var_os(SAM_BUILD) else { return process::binary(name) };
    let mut functions = template::resources("AWS::Serverless::Function");
    let (id, _) =
        functions.find(|(_, function)| function["CodeUri"] == format!("functions/{name}")).unwrap();
    Path::new(&folder).join(id).join("bootstrap")
}

pub struct RunningFunction {
    api: Simulator,
    pub child: Child,
    output: NamedTempFile,
    started: Timestamp,
}

impl RunningFunction {
    pub async fn start(binary: &Path, settings: &BTreeMap<String, String>) -> Self {
        Self::start_for(binary, settings, None).await.0
    }

    /// Starts it with an event already waiting. Gives the answer, and the time from the start.
    pub async fn cold(
        binary: &Path,
        settings: &BTreeMap<String, String>,
        event: Value,
    ) -> (Self, Value, Duration) {
        let (function, id) = Self::start_for(binary, settings, Some(event)).await;
        let (answer, _, answered) = function.answer(&id.unwrap()).await;
        let taken = answered.duration_since(function.started).unsigned_abs();
        (function, answer, taken)
    }

    /// Gives the answer, and the time from the function's taking the event.
    pub async fn invoke(&self, event: Value) -> (Value, Duration) {
        let (answer, taken, answered) = self.answer(&self.api.enqueue_payload(event).await).await;
        (answer, answered.duration_since(taken).unsigned_abs())
    }

    /// All that it has written to its log.
    pub fn output(&self) -> String {
        fs::read_to_string(self.output.path()).unwrap()
    }

    async fn start_for(
        binary: &Path,
        settings: &BTreeMap<String, String>,
        event: Option<Value>,
    ) -> (Self, Option<String>) {
        let api = Simulator::builder()
            .invocation_timeout(Duration::from_secs(150))
            .build()
            .await
            .unwrap();
        let id = match event {
            Some(event) => Some(api.enqueue_payload(event).await),
            None => None,
        };
        let output = NamedTempFile::new().unwrap();
        let log = File::options().append(true).open(output.path()).unwrap();
        let mut command = process::isolated(binary);
        command
            .envs(api.lambda_env_vars())
            .envs(settings)
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let started = Timestamp::now();
        (Self { api, child: command.spawn().unwrap(), output, started }, id)
    }

    async fn answer(&self, id: &str) -> (Value, Timestamp, Timestamp) {
        let state = self.api.wait_for_invocation_complete(id, Duration::from_secs(150)).await;
        let state = state.unwrap_or_else(|error| panic!("{error}: {}", self.output()));
        let response =
            state.response.unwrap_or_else(|| panic!("{:?}: {}", state.error, self.output()));
        let [taken, answered] = [state.started_at.unwrap(), response.received_at]
            .map(|time| Timestamp::from_microsecond(time.timestamp_micros()).unwrap());
        (response.payload, taken, answered)
    }
}

/// The function that serves a request, and the event that it gets.
pub fn http_event(request: &Request<String>, source: IpAddr) -> (&'static str, Value) {
    let (function, path) = route(request).expect("the template has the route");
    (function, local::events::http(request, path, source, Timestamp::now()))
}

/// What the gateway makes of a function's answer.
pub fn http_answer(answer: &Value) -> Answer {
    let mut response = Response::builder().status(answer["statusCode"].as_u64().unwrap() as u16);
    for (name, value) in entries(&answer["headers"]) {
        response = response.header(name, value.as_str().unwrap());
    }
    Answer::new(response.body(answer["body"].as_str().unwrap_or_default()).unwrap())
}
