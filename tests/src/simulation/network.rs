//! The way from the SDK to a service and back, and what can go wrong on it.

use std::{
    fmt,
    future::pending,
    io,
    sync::{Arc, Weak},
    time::Duration,
};

use aws_smithy_runtime_api::client::{
    http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn},
    orchestrator::{HttpRequest, HttpResponse},
    result::ConnectorError,
};
use jiff::SignedDuration;
use runtime::Environment;
use serde_json::{Value, json};

use super::{
    World, lock,
    machine::{Machine, PER_CALL},
    pause,
};
use crate::call::Call;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// A 500, before any effect.
    Fail,
    Throttle,
    /// A write meets a transaction.
    Conflict,
    /// It takes effect, and the connection breaks.
    LoseAnswer,
    /// It takes effect only after the SDK has given up on it.
    Slow,
    /// It arrives again a little later. A message is delivered twice.
    Repeat,
    /// The instance dies as it sends.
    KillBefore,
    /// The instance dies while it waits for the answer.
    KillAfter,
    /// A page is short, or a batch partly undone.
    Partial,
    /// An order's message is confirmed, and vanishes.
    Drop,
    /// A message is confirmed, and overtaken by later ones.
    Delay,
}

impl Fault {
    pub fn kills(self) -> bool {
        matches!(self, Self::KillBefore | Self::KillAfter)
    }

    /// The faults that this call can meet.
    pub fn possible(call: &Call) -> Vec<Self> {
        let mut faults = vec![Self::Fail, Self::Throttle, Self::LoseAnswer, Self::Slow];
        if call.caller != "operator" {
            faults.extend([Self::KillBefore, Self::KillAfter]);
        }
        faults.extend(match call.operation.as_str() {
            "GetItem" | "GetQueueAttributes" | "ChangeMessageVisibility" => &[][..],
            "Query" | "BatchGetItem" => &[Self::Partial, Self::Partial],
            "SendMessage" => &[Self::Repeat, Self::Drop, Self::Delay],
            "SendMessageBatch" if call.body["QueueUrl"] == "OrderQueue" => {
                &[Self::Repeat, Self::Partial, Self::Drop, Self::Delay]
            }
            "SendMessageBatch" => &[Self::Repeat, Self::Partial, Self::Delay],
            _ => &[Self::Repeat, Self::Conflict],
        });
        faults
    }
}

pub(super) type Reply = (u16, Value);

pub(super) fn refusal(status: u16, code: &str) -> Reply {
    (status, json!({"__type": format!("com.amazonaws#{code}"), "message": "simulated"}))
}

/// One instance's HTTP client for the SDK.
struct Connector {
    /// The world holds its instances, so they must not hold it.
    world: Weak<World>,
    caller: &'static str,
    machine: Arc<Machine>,
}

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let (world, call) = (self.world.upgrade().unwrap(), Call::read(self.caller, &request));
        let bytes = request.body().bytes().map_or(0, <[u8]>::len);
        HttpConnectorFuture::new(world.carry(call, bytes, self.machine.clone()))
    }
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.caller)
    }
}

impl World {
    /// What one instance has of the world.
    pub(super) fn environment(
        self: &Arc<Self>,
        caller: &'static str,
        machine: Arc<Machine>,
    ) -> Environment {
        let connector =
            SharedHttpConnector::new(Connector { world: Arc::downgrade(self), caller, machine });
        let skew = if caller == "operator" { 0 } else { self.model.skew.as_millis() as i64 };
        let mut environment = Environment {
            clock: self.clock(SignedDuration::from_millis(fastrand::i64(-skew..=skew))),
            web: Some(self.web()),
            ..Environment::new(self.settings().into()).unwrap()
        };
        let client = http_client_fn(move |_, _| connector.clone());
        environment.aws = environment.aws.into_builder().http_client(client).build();
        environment
    }

    async fn carry(
        self: Arc<Self>,
        mut call: Call,
        bytes: usize,
        machine: Arc<Machine>,
    ) -> Result<HttpResponse, ConnectorError> {
        machine.work(PER_CALL, bytes).await;
        let fault = lock(&self.interference)(&mut call);
        self.remember((call.caller, &call.operation, fault.map(|fault| fault as u8)));
        self.usage().calls += 1;
        self.usage().injected_faults += u64::from(fault.is_some());

        if fault.is_some_and(Fault::kills) {
            machine.killed.notify_one();
        }
        if fault == Some(Fault::KillBefore) {
            return pending().await;
        }
        if fault == Some(Fault::Repeat) {
            tokio::spawn(self.clone().arrive(call.clone(), None, 5..=400));
        }
        // A task of its own, since a request goes on whether or not its sender still waits.
        let delay = if fault == Some(Fault::Slow) { 1100..=2500 } else { 1..=3 };
        let (status, body) = tokio::spawn(self.arrive(call, fault, delay)).await.unwrap();
        pause(1..=3).await;
        if fault == Some(Fault::LoseAnswer) {
            return Err(ConnectorError::io(io::Error::from(io::ErrorKind::ConnectionReset).into()));
        }
        let body = body.to_string();
        machine.work(Duration::ZERO, body.len()).await;
        Ok(HttpResponse::new(status.try_into().unwrap(), body.into()))
    }

    async fn arrive(
        self: Arc<Self>,
        call: Call,
        fault: Option<Fault>,
        delay: std::ops::RangeInclusive<u64>,
    ) -> Reply {
        pause(delay).await;
        match fault {
            Some(Fault::Fail) => refusal(500, "InternalServerError"),
            _ if call.is_sqs() => self.serve_sqs(&call, fault).await,
            _ => self.serve_dynamodb(call, fault).await,
        }
    }
}
