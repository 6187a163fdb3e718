//! What a function is, and how its binary runs it.

use std::convert::Infallible;

use domain::timing::ANSWER_WITHIN;
use jiff::SignedDuration;
use lambda_http::{Body, Response, service_fn};
use lambda_runtime::{Error, LambdaEvent};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Environment, Problem, SettingError, Settings,
    http::{Reply, Request, TrustedProxy},
    telemetry,
};

/// One instance of a function, with its memory. It does nothing between invocations, since Lambda
/// freezes it then.
pub trait Function: Sized + Send + Sync + 'static {
    /// Refuses to start on a setting that is missing or weak.
    fn start(environment: &Environment) -> Result<Self, SettingError>;
}

pub trait HttpFunction: Function {
    /// It is at most half of the function's timeout.
    const ANSWER_WITHIN: SignedDuration = ANSWER_WITHIN;

    const LARGEST_BODY: usize = 16 * 1024;

    fn handle(&self, request: &Request) -> impl Future<Output = Result<Reply, Problem>> + Send;
}

pub trait EventFunction: Function {
    type Event: DeserializeOwned + Send;
    type Answer: Serialize;

    fn handle(
        &self,
        event: Self::Event,
    ) -> impl Future<Output = Result<Self::Answer, Error>> + Send;
}

/// A function behind the gateway, with the checks that every request passes before it.
pub struct HttpService<F> {
    function: F,
    proxy: TrustedProxy,
}

impl<F: HttpFunction> Function for HttpService<F> {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let proxy = TrustedProxy::new(&environment.settings)?;
        Ok(Self { function: F::start(environment)?, proxy })
    }
}

impl<F: HttpFunction> HttpService<F> {
    pub async fn respond(&self, request: lambda_http::Request) -> Response<Body> {
        let answer = async {
            let request = Request::new(request, F::LARGEST_BODY)?;
            self.proxy.admit(&request)?;
            let handling = self.function.handle(&request);
            let handled = tokio::time::timeout(F::ANSWER_WITHIN.unsigned_abs(), handling).await;
            handled.unwrap_or(Err(Problem::BUSY))
        };
        answer.await.unwrap_or_else(Reply::from).into()
    }
}

/// The `main` of a function behind the gateway.
#[tokio::main(flavor = "current_thread")]
pub async fn run_http<F: HttpFunction>() -> Result<(), Error> {
    let service = &start::<HttpService<F>>()?;
    let handler = |request| async move { Ok::<_, Infallible>(service.respond(request).await) };
    lambda_http::run(service_fn(handler)).await
}

/// The `main` of a function that a queue, stream or schedule feeds.
#[tokio::main(flavor = "current_thread")]
pub async fn run_events<F: EventFunction>() -> Result<(), Error> {
    let function = &start::<F>()?;
    lambda_runtime::run(service_fn(|event: LambdaEvent<F::Event>| function.handle(event.payload)))
        .await
}

fn start<F: Function>() -> Result<F, Error> {
    let settings = Settings::from_process();
    telemetry::install(&settings);
    let started = Environment::new(settings).and_then(|environment| F::start(&environment));
    started.map_err(|error| {
        tracing::error!(%error, "cannot start");
        error.to_string().into()
    })
}
