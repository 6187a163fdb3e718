//! Stands in for API Gateway: the template's routes, each turned into an event for its function.

use std::{net::SocketAddr, sync::Arc};

use api::ProblemDocument;
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{ConnectInfo, Request},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodFilter, on},
};
use jiff::Timestamp;
use serde_json::json;
use tokio::sync::Semaphore;

use crate::{events, functions::Fleet};

/// Lambda's own limit on an event.
const LARGEST_BODY: usize = 6 * 1024 * 1024;

/// Requests past this wait here. Let through, they would wait inside the one embedded engine, with
/// their calls' timeouts running.
const INVOCATIONS_AT_ONCE: usize = 48;

pub struct Gateway {
    router: Router,
    capacity: Arc<Semaphore>,
}

impl Gateway {
    pub fn new() -> Self {
        Self { router: Router::new(), capacity: Arc::new(Semaphore::new(INVOCATIONS_AT_ONCE)) }
    }

    pub fn route(
        &mut self,
        method: &str,
        path: &'static str,
        fleet: Arc<Fleet>,
    ) -> anyhow::Result<()> {
        let capacity = self.capacity.clone();
        let handler = move |ConnectInfo(peer): ConnectInfo<SocketAddr>, request: Request| async move {
            let (parts, body) = request.into_parts();
            let Ok(body) = to_bytes(body, LARGEST_BODY).await else {
                return own_answer(StatusCode::PAYLOAD_TOO_LARGE);
            };
            let Ok(permit) = capacity.acquire_owned().await else {
                return own_answer(StatusCode::SERVICE_UNAVAILABLE);
            };
            let event =
                events::http(&Request::from_parts(parts, body), path, peer.ip(), Timestamp::now());
            // Spawned, since a function runs to its end even if its caller hangs up.
            let invocation =
                tokio::spawn(async move { (fleet.next().request(&event).await, permit) });
            match invocation.await {
                Ok((Ok(response), _)) => {
                    log_refusal(path, &response);
                    response.map(|body| Body::from(body.to_vec()))
                }
                Ok((Err(error), _)) => failed(&error),
                Err(panic) => failed(&panic.into()),
            }
        };
        let method = MethodFilter::try_from(method.parse::<Method>()?)?;
        // The gateway's `{name+}` takes the rest of the path, as does the router's `{*name}`.
        let pattern = match path.strip_suffix("+}").and_then(|path| path.rsplit_once('{')) {
            Some((start, name)) => format!("{start}{{*{name}}}"),
            None => path.to_owned(),
        };
        self.router = std::mem::take(&mut self.router).route(&pattern, on(method, handler));
        Ok(())
    }

    pub fn into_router(self) -> Router {
        let not_found = async || own_answer(StatusCode::NOT_FOUND);
        self.router.fallback(not_found).method_not_allowed_fallback(not_found)
    }
}

/// Whoever is joining a shop to the stack needs to see why its token or signature was refused. On
/// AWS that would let anybody fill the log.
fn log_refusal(route: &str, response: &Response<lambda_http::Body>) {
    if matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
        && let Ok(ProblemDocument { code, detail, .. }) = serde_json::from_slice(response.body())
    {
        tracing::warn!("{route} refused a request with {code}: {detail}");
    }
}

fn failed(error: &anyhow::Error) -> Response {
    tracing::error!("a function failed: {error:#}");
    own_answer(StatusCode::INTERNAL_SERVER_ERROR)
}

/// The gateway's own answers are not problem documents.
fn own_answer(status: StatusCode) -> Response {
    let body = json!({"message": status.canonical_reason()}).to_string();
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}
