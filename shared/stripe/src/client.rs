//! The calls that a sale makes.

use std::time::Duration;

use domain::ids::OrderId;
use http::{Method, Request, StatusCode, header::AUTHORIZATION, request::Builder};
use runtime::{
    Environment, SettingError, Web, WebError,
    settings::{self, STRIPE_API_URL, STRIPE_SECRET_KEY},
    web::{self, WebRequest},
};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use url::Url;

use crate::{
    objects::{ORDER_KEY, Refund, Session},
    session::NewSession,
};

/// The version whose fields this crate was written against.
const API_VERSION: &str = "2026-12-16.endive";

const ANSWER_WITHIN: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum StripeError {
    /// The same request may be sent again. It may have taken effect.
    #[error("Stripe is busy: {0}")]
    Busy(#[from] WebError),
    /// Stripe would answer the same to this idempotency key for a day.
    #[error("Stripe failed with {0}")]
    Failed(u16),
    /// Stripe's own message is left out, since it can quote a key or a buyer.
    #[error("Stripe refused with {status} {kind} {code} {param}")]
    Refused { status: u16, kind: String, code: String, param: String },
    #[error("Stripe's answer cannot be read")]
    Unreadable,
    #[error("Stripe cannot charge so fine an amount in this currency")]
    TooFine,
}

#[derive(Default, Deserialize)]
struct Refusal {
    error: Cause,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cause {
    r#type: String,
    code: String,
    param: String,
}

#[derive(Deserialize)]
struct List<T> {
    data: Vec<T>,
}

pub struct Stripe {
    url: Url,
    authorization: String,
    web: Web,
}

impl Stripe {
    pub fn new(environment: &Environment) -> Result<Self, SettingError> {
        let settings = &environment.settings;
        Ok(Self {
            url: settings::parse_secure_url(STRIPE_API_URL, &settings.required(STRIPE_API_URL)?)?,
            authorization: format!("Bearer {}", settings.required(STRIPE_SECRET_KEY)?),
            web: environment.web().with_timeout(ANSWER_WITHIN),
        })
    }

    pub async fn create_session(&self, session: &NewSession<'_>) -> Result<Session, StripeError> {
        let (order, form) = (session.order, session.form().ok_or(StripeError::TooFine)?);
        let key = format!("session:{}:{}", order.id, order.checkout.attempt);
        let request =
            self.request(Method::POST, "/v1/checkout/sessions").header("idempotency-key", key);
        self.send(web::with_form(request, &form)?).await
    }

    /// `false` if it was no longer open: it has been completed, or has expired already.
    pub async fn expire_session(&self, id: &str) -> Result<bool, StripeError> {
        let request = self.request(Method::POST, &format!("/v1/checkout/sessions/{id}/expire"));
        match self.send_empty::<IgnoredAny>(request).await {
            Err(StripeError::Refused { status: 400 | 404, .. }) => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    /// `None` if it is not this key's, as a session of test mode is not a live key's.
    pub async fn session(&self, id: &str) -> Result<Option<Session>, StripeError> {
        let request = self.request(Method::GET, &format!("/v1/checkout/sessions/{id}"));
        match self.send_empty(request).await {
            Err(StripeError::Refused { status: 404, .. }) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub async fn session_of(&self, payment_id: &str) -> Result<Option<Session>, StripeError> {
        Ok(self.list("/v1/checkout/sessions", payment_id).await?.pop())
    }

    pub async fn refunds_of(&self, payment_id: &str) -> Result<Vec<Refund>, StripeError> {
        self.list("/v1/refunds", payment_id).await
    }

    /// Refunds all that is left of a payment, so even a new `attempt` cannot refund it twice. Gives
    /// `None` if nothing was left.
    pub async fn refund(
        &self,
        order: &OrderId,
        payment_id: &str,
        attempt: i64,
    ) -> Result<Option<Refund>, StripeError> {
        let key = format!("refund:{payment_id}:{attempt}");
        let request = self.request(Method::POST, "/v1/refunds").header("idempotency-key", key);
        let form = [
            ("payment_intent".into(), payment_id.into()),
            (format!("metadata[{ORDER_KEY}]"), order.to_string()),
        ];
        match self.send(web::with_form(request, &form)?).await {
            Err(StripeError::Refused { code, .. }) if code == "charge_already_refunded" => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        payment_id: &str,
    ) -> Result<Vec<T>, StripeError> {
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("payment_intent", payment_id), ("limit", "100")])
            .finish();
        let request = self.request(Method::GET, &format!("{path}?{query}"));
        Ok(self.send_empty::<List<T>>(request).await?.data)
    }

    async fn send_empty<T: DeserializeOwned>(&self, request: Builder) -> Result<T, StripeError> {
        self.send(request.body(Vec::new()).map_err(WebError::from)?).await
    }

    fn request(&self, method: Method, path: &str) -> Builder {
        let url = format!("{}{path}", self.url.as_str().trim_end_matches('/'));
        (Request::builder().method(method).uri(url))
            .header(AUTHORIZATION, &self.authorization)
            .header("stripe-version", API_VERSION)
    }

    async fn send<T: DeserializeOwned>(&self, request: WebRequest) -> Result<T, StripeError> {
        let response = self.web.send(request).await?;
        let status = response.status().as_u16();
        match response.status() {
            own if own.is_success() => {
                serde_json::from_slice(response.body()).map_err(|_| StripeError::Unreadable)
            }
            StatusCode::INTERNAL_SERVER_ERROR => Err(StripeError::Failed(status)),
            // A 409 is another request with the same key that is still running.
            own if own.is_server_error() || matches!(status, 409 | 429) => {
                Err(WebError::Status(status).into())
            }
            _ => {
                let Refusal { error: Cause { r#type: kind, code, param } } =
                    serde_json::from_slice(response.body()).unwrap_or_default();
                Err(match kind.as_str() {
                    "idempotency_error" => StripeError::Failed(status),
                    _ => StripeError::Refused { status, kind, code, param },
                })
            }
        }
    }
}

impl StripeError {
    /// Whether it will go by itself.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Busy(_) | Self::Failed(_))
    }
}
