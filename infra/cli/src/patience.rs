//! How long a command waits for a stack that does not answer, and what it says meanwhile.

use std::{pin::pin, sync::Once, time::Duration};

use aws_config::timeout::TimeoutConfig;
use aws_smithy_runtime_api::client::{
    http::{
        HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
        SharedHttpConnector,
    },
    orchestrator::HttpRequest,
    runtime_components::RuntimeComponents,
};
use aws_types::SdkConfig;
use url::Url;

use crate::terminal;

const WARN_AFTER: Duration = Duration::from_secs(2);

/// For one call, its retries included. An operator who is trying to pause a sale must learn soon
/// that it has not worked.
pub const GIVE_UP_AFTER: Duration = Duration::from_secs(20);

/// Leaves time for a second try.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(10);

/// Waits for the answer of the server at `url`, and warns once if it is slow to come.
pub async fn answer_from<T>(url: &str, answer: impl Future<Output = T>) -> T {
    static WARNING: Once = Once::new();
    let mut answer = pin!(answer);
    if let Ok(answer) = tokio::time::timeout(WARN_AFTER, &mut answer).await {
        return answer;
    }
    WARNING.call_once(|| {
        let server = Url::parse(url).map_or(url.into(), |url| url.authority().to_owned());
        terminal::warn(&format!(
            "{server} has not answered for {WARN_AFTER:?}; waiting up to {GIVE_UP_AFTER:?}"
        ));
    });
    answer.await
}

/// The same patience for the SDK's calls.
pub fn limited(aws: SdkConfig) -> SdkConfig {
    let timeouts = TimeoutConfig::builder()
        .operation_attempt_timeout(ATTEMPT_TIMEOUT)
        .operation_timeout(GIVE_UP_AFTER);
    let client = aws.http_client().map(|client| SharedHttpClient::new(Watched(client)));
    let mut config = aws.into_builder().timeout_config(timeouts.build());
    config.set_http_client(client);
    config.build()
}

#[derive(Debug)]
struct Watched<T>(T);

impl HttpClient for Watched<SharedHttpClient> {
    fn http_connector(
        &self,
        settings: &HttpConnectorSettings,
        components: &RuntimeComponents,
    ) -> SharedHttpConnector {
        SharedHttpConnector::new(Watched(self.0.http_connector(settings, components)))
    }
}

impl HttpConnector for Watched<SharedHttpConnector> {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let (url, answer) = (request.uri().to_owned(), self.0.call(request));
        HttpConnectorFuture::new(async move { answer_from(&url, answer).await })
    }
}
