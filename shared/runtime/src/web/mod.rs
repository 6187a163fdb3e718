//! Exchanging a small document with a server that the AWS SDK does not speak to.

mod network;

use std::{error::Error, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use http::{
    Request, Response, StatusCode,
    header::{CONTENT_TYPE, LOCATION, RETRY_AFTER},
    request::Builder,
};
use network::Network;
pub use network::exchange;
use url::{Url, form_urlencoded::Serializer};

/// A firewall's default rules refuse a request that has none.
pub const USER_AGENT: &str = concat!("flashsale/", env!("CARGO_PKG_VERSION"));

const DEFAULT_TIMEOUT: Duration = Duration::from_millis(1500);
const LARGEST_DOCUMENT: usize = 1024 * 1024;
const MOST_REDIRECTS: usize = 5;

pub type WebRequest = Request<Vec<u8>>;
pub type WebResponse = Response<Vec<u8>>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum WebError {
    #[error("it gave no answer in time")]
    Timeout,
    #[error("it answered {0}")]
    Status(u16),
    #[error("its answer is over {LARGEST_DOCUMENT} bytes")]
    TooLarge,
    #[error("{0}")]
    Network(String),
}

impl From<reqwest::Error> for WebError {
    fn from(error: reqwest::Error) -> Self {
        // A URL can hold a secret.
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
        Self::Network(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

impl From<http::Error> for WebError {
    fn from(error: http::Error) -> Self {
        Self::Network(format!("the request cannot be made: {error}"))
    }
}

type Exchange =
    dyn Fn(WebRequest) -> BoxFuture<'static, Result<WebResponse, WebError>> + Send + Sync;

#[derive(Clone)]
pub struct Web {
    exchange: Arc<Exchange>,
    timeout: Duration,
}

impl Web {
    pub fn new(
        exchange: impl Fn(WebRequest) -> BoxFuture<'static, Result<WebResponse, WebError>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self { exchange: Arc::new(exchange), timeout: DEFAULT_TIMEOUT }
    }

    pub(crate) fn over_network() -> Self {
        let network = Arc::new(Network::default());
        Self::new(move |request| {
            let network = network.clone();
            Box::pin(async move { network.exchange(request).await })
        })
    }

    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Gives the answer whatever its status, and follows no redirect.
    pub async fn send(&self, request: WebRequest) -> Result<WebResponse, WebError> {
        self.in_time((self.exchange)(request)).await
    }

    /// Follows redirects, but never from https to http.
    pub async fn get(&self, mut url: Url) -> Result<Vec<u8>, WebError> {
        self.in_time(async move {
            let mut redirects = 0;
            loop {
                let response = self.send(Request::get(url.as_str()).body(Vec::new())?).await?;
                let next = redirect(&url, &response).filter(|_| redirects < MOST_REDIRECTS);
                let Some(next) = next else { return successful(response) };
                (url, redirects) = (next, redirects + 1);
            }
        })
        .await
    }

    /// Also gives the body of a 400, in which a server says what it disliked about the form.
    pub async fn post_form(&self, url: Url, fields: &[(&str, &str)]) -> Result<Vec<u8>, WebError> {
        let response = self.send(with_form(Request::post(url.as_str()), fields)?).await?;
        if response.status() == StatusCode::BAD_REQUEST {
            return Ok(response.into_body());
        }
        successful(response)
    }

    async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, WebError>>,
    ) -> Result<T, WebError> {
        tokio::time::timeout(self.timeout, work).await.unwrap_or(Err(WebError::Timeout))
    }
}

pub fn with_form(
    request: Builder,
    fields: &[(impl AsRef<str>, impl AsRef<str>)],
) -> Result<WebRequest, WebError> {
    let form = Serializer::new(String::new()).extend_pairs(fields).finish();
    Ok(request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form.into())?)
}

pub fn successful(response: WebResponse) -> Result<Vec<u8>, WebError> {
    if response.status().is_success() {
        Ok(response.into_body())
    } else {
        Err(WebError::Status(response.status().as_u16()))
    }
}

/// The wait that an answer asks for, if it gives one in seconds.
pub fn retry_after(response: &WebResponse) -> Option<Duration> {
    response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}

fn redirect(from: &Url, response: &WebResponse) -> Option<Url> {
    let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
    let next = from.join(location?.to_str().ok()?).ok()?;
    (next.scheme() == "https" || next.origin() == from.origin()).then_some(next)
}
