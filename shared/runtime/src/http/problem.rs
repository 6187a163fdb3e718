//! Every refusal, and the one place where it becomes HTTP.

use api::ProblemDocument;
use domain::terms::ChoiceError;
use jiff::{SignedDuration, Timestamp};
use lambda_http::http::{HeaderValue, StatusCode, header};
use store::StoreError;

use super::reply::Reply;
use crate::metrics::Metric;

/// The text of each is what the caller reads, and tells nothing of the inside.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    InvalidRequest(String),
    /// The cause is fixed text, so it can quote no secret.
    #[error("{0}")]
    Unauthenticated(&'static str),
    #[error("{0}")]
    PhoneNotVerified(&'static str),
    #[error("{0}")]
    EmailNotVerified(&'static str),
    #[error("{0}")]
    NotEligible(String),
    #[error("{0}")]
    ChallengeFailed(&'static str),
    #[error("Entries open at {0}.")]
    EntriesNotOpen(Timestamp),
    #[error("This order URL was not given to this buyer.")]
    InvalidOrderUrl,
    #[error("This is the gateway behind the CDN. Use the address in the stack's output Url.")]
    WrongHost,
    #[error("There is no such sale.")]
    UnknownSale,
    #[error("There is no such order.")]
    NoOrder,
    #[error("There is nothing at this path.")]
    NotFound,
    #[error("Every unit is held, or is due to somebody in line. Unpaid ones will come back.")]
    AllHeld,
    #[error("Every unit is sold.")]
    SoldOut,
    #[error("Fewer units are left than were asked for.")]
    NotEnough,
    #[error("The amount or the currency is no longer the one that the buyer saw.")]
    TermsChanged,
    #[error("The sale is paused.")]
    Paused,
    #[error("Only an unpaid order can be cancelled.")]
    NotCancellable,
    #[error("The sale has ended.")]
    Ended,
    #[error("The body is over 16 KiB.")]
    TooLarge,
    #[error("Too many attempts. Try again after Retry-After.")]
    RateLimited(SignedDuration),
    #[error("Busy. It is safe to send this again after Retry-After.")]
    Busy(SignedDuration),
}

impl Problem {
    pub const BAD_TICKET: Self = Self::Unauthenticated("The ticket is wrong or out of date.");
    pub const BUSY: Self = Self::Busy(SignedDuration::from_secs(1));

    /// Has a caller who is told to come back wait at least this long.
    #[must_use]
    pub fn not_before(self, wait: SignedDuration) -> Self {
        match self {
            Self::RateLimited(own) => Self::RateLimited(own.max(wait)),
            Self::Busy(own) => Self::Busy(own.max(wait)),
            other => other,
        }
    }

    pub fn status(&self) -> StatusCode {
        self.status_and_code().0
    }

    fn status_and_code(&self) -> (StatusCode, &'static str) {
        match self {
            Self::InvalidRequest(_) => (StatusCode::BAD_REQUEST, "invalid_request"),
            Self::Unauthenticated(_) => (StatusCode::UNAUTHORIZED, "unauthenticated"),
            Self::EmailNotVerified(_) => (StatusCode::FORBIDDEN, "email_not_verified"),
            Self::NotEligible(_) => (StatusCode::FORBIDDEN, "not_eligible"),
            Self::ChallengeFailed(_) => (StatusCode::FORBIDDEN, "challenge_failed"),
            Self::EntriesNotOpen(_) => (StatusCode::CONFLICT, "entries_not_open"),
            Self::PhoneNotVerified(_) => (StatusCode::FORBIDDEN, "phone_not_verified"),
            Self::InvalidOrderUrl => (StatusCode::FORBIDDEN, "invalid_order_url"),
            Self::WrongHost => (StatusCode::FORBIDDEN, "wrong_host"),
            Self::UnknownSale => (StatusCode::NOT_FOUND, "unknown_sale"),
            Self::NoOrder => (StatusCode::NOT_FOUND, "no_order"),
            Self::NotFound => (StatusCode::NOT_FOUND, "not_found"),
            Self::AllHeld => (StatusCode::CONFLICT, "all_held"),
            Self::SoldOut => (StatusCode::CONFLICT, "sold_out"),
            Self::NotEnough => (StatusCode::CONFLICT, "not_enough"),
            Self::TermsChanged => (StatusCode::CONFLICT, "terms_changed"),
            Self::Paused => (StatusCode::CONFLICT, "paused"),
            Self::NotCancellable => (StatusCode::CONFLICT, "not_cancellable"),
            Self::Ended => (StatusCode::GONE, "ended"),
            Self::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            Self::RateLimited(_) => (StatusCode::TOO_MANY_REQUESTS, "rate_limited"),
            Self::Busy(_) => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
        }
    }
}

impl From<ChoiceError> for Problem {
    fn from(error: ChoiceError) -> Self {
        Self::InvalidRequest(error.to_string())
    }
}

/// Only a URL that a provider has given could fail to be a header.
impl From<header::InvalidHeaderValue> for Problem {
    fn from(error: header::InvalidHeaderValue) -> Self {
        crate::metrics::fault(&error);
        Self::BUSY
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        crate::metrics::report(&error);
        Self::BUSY
    }
}

impl From<Problem> for Reply {
    fn from(problem: Problem) -> Self {
        let (status, code) = problem.status_and_code();
        let document = ProblemDocument {
            r#type: "about:blank".into(),
            title: status.canonical_reason().unwrap_or_default().into(),
            status: status.as_u16(),
            code: code.into(),
            detail: problem.to_string(),
        };
        let body = serde_json::to_string(&document).expect("a problem is plain data");
        let reply = Self::new(status, "application/problem+json", body);
        let (metric, wait) = match problem {
            Problem::Unauthenticated(_) => {
                return reply.header(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            }
            Problem::RateLimited(wait) => (Metric::RateLimited, wait),
            Problem::Busy(wait) => (Metric::Shed, wait),
            _ => return reply,
        };
        metric.add(1);
        reply.header(header::RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).max(1).into())
    }
}
