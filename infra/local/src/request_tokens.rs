//! Keeping transactions' request tokens from the embedded DynamoDB, which looks through all those of
//! the last ten minutes at each new one, and so slows to a crawl in a long sale.
//!
//! A token only keeps a transaction that the SDK sends twice from being made twice. Each of the
//! store's has a condition that its first try makes false, so a second is refused as a rival's is.

use aws_smithy_runtime_api::client::{
    http::{
        HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
        SharedHttpConnector,
    },
    orchestrator::HttpRequest,
    runtime_components::RuntimeComponents,
};
use runtime::Environment;
use serde_json::{Map, Value};

const TRANSACTION: &str = "DynamoDB_20120810.TransactWriteItems";

pub fn withheld(mut environment: Environment) -> Environment {
    let client = environment.aws.http_client().map(WithoutTokens).map(SharedHttpClient::new);
    let mut config = environment.aws.into_builder();
    config.set_http_client(client);
    environment.aws = config.build();
    environment
}

#[derive(Debug)]
struct WithoutTokens<T>(T);

impl HttpClient for WithoutTokens<SharedHttpClient> {
    fn http_connector(
        &self,
        settings: &HttpConnectorSettings,
        components: &RuntimeComponents,
    ) -> SharedHttpConnector {
        SharedHttpConnector::new(WithoutTokens(self.0.http_connector(settings, components)))
    }
}

impl HttpConnector for WithoutTokens<SharedHttpConnector> {
    /// This spoils the request's signature, which the engine does not check.
    fn call(&self, mut request: HttpRequest) -> HttpConnectorFuture {
        if request.headers().get("x-amz-target") == Some(TRANSACTION) {
            let json = request.body().bytes().expect("the SDK holds a JSON body whole");
            let mut fields: Map<_, _> = serde_json::from_slice(json).expect("the SDK wrote it");
            fields.remove("ClientRequestToken");
            let json = Value::Object(fields).to_string();
            request.headers_mut().insert("content-length", json.len().to_string());
            *request.body_mut() = json.into();
        }
        self.0.call(request)
    }
}
