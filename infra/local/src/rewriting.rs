//! Changing the SDK's requests on their way to the embedded engines. That spoils a request's
//! signature, which the engines do not check.

use std::{fmt, sync::Arc};

use aws_smithy_runtime_api::client::{
    http::{HttpClient, HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn},
    orchestrator::HttpRequest,
};
use runtime::Environment;
use serde_json::Value;

type Rewrite = dyn Fn(&HttpRequest) -> Option<Value> + Send + Sync;

/// `rewrite` gives a request's new body, or `None` to leave it as it is.
pub fn with_rewritten_bodies(
    mut environment: Environment,
    rewrite: impl Fn(&HttpRequest) -> Option<Value> + Send + Sync + 'static,
) -> Environment {
    let real = environment.aws.http_client().expect("an environment has an HTTP client");
    let rewrite: Arc<Rewrite> = Arc::new(rewrite);
    let client = http_client_fn(move |settings, components| {
        let real = real.http_connector(settings, components);
        SharedHttpConnector::new(Rewriter { real, rewrite: rewrite.clone() })
    });
    environment.aws = environment.aws.into_builder().http_client(client).build();
    environment
}

struct Rewriter {
    real: SharedHttpConnector,
    rewrite: Arc<Rewrite>,
}

impl HttpConnector for Rewriter {
    fn call(&self, mut request: HttpRequest) -> HttpConnectorFuture {
        if let Some(body) = (self.rewrite)(&request).as_ref().map(Value::to_string) {
            request.headers_mut().insert("content-length", body.len().to_string());
            *request.body_mut() = body.into();
        }
        self.real.call(request)
    }
}

impl fmt::Debug for Rewriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rewriter").field("real", &self.real).finish_non_exhaustive()
    }
}
