use std::time::Duration;

use lambda_http::{
    Body, Response,
    http::{HeaderName, HeaderValue, StatusCode, header, header::InvalidHeaderValue},
};
use serde::Serialize;

/// Values of the `Cache-Control` header.
pub mod cache_control {
    pub const ONE_SECOND: &str = "public, max-age=1";
    pub const FOREVER: &str = "public, max-age=31536000, immutable";
}

/// Nothing may store a reply unless it says so.
pub struct Reply(Response<Body>);

impl Reply {
    pub fn new(status: StatusCode, content_type: &'static str, body: impl Into<Body>) -> Self {
        let mut response = Response::new(body.into());
        *response.status_mut() = status;
        Self(response)
            .header(header::CONTENT_TYPE, HeaderValue::from_static(content_type))
            .header(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"))
            .cached("no-store")
    }

    pub fn json(status: StatusCode, body: &impl Serialize) -> Self {
        Self::new(
            status,
            "application/json",
            serde_json::to_string(body).expect("replies are plain data"),
        )
    }

    pub fn ok(body: &impl Serialize) -> Self {
        Self::json(StatusCode::OK, body)
    }

    /// Sends a browser on, and tells the next site nothing of this address.
    pub fn redirect(location: &str) -> Result<Self, InvalidHeaderValue> {
        Ok(Self::new(StatusCode::SEE_OTHER, "text/plain", "")
            .header(header::LOCATION, location.try_into()?)
            .header(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer")))
    }

    /// Has a browser ask again by itself. A crowd that was turned away together must not come back
    /// in step, so the time is spread out.
    #[must_use]
    pub fn refreshing(self, not_before: Duration) -> Self {
        let seconds = not_before.as_secs() + fastrand::u64(2..=6);
        self.header(header::RETRY_AFTER, seconds.into()).header(header::REFRESH, seconds.into())
    }

    #[must_use]
    pub fn cached(self, policy: &'static str) -> Self {
        self.header(header::CACHE_CONTROL, HeaderValue::from_static(policy))
    }

    #[must_use]
    pub fn header(mut self, name: HeaderName, value: HeaderValue) -> Self {
        self.0.headers_mut().insert(name, value);
        self
    }
}

impl From<Reply> for Response<Body> {
    fn from(reply: Reply) -> Self {
        reply.0
    }
}
