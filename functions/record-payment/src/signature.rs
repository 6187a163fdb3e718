//! Standard Webhooks signatures.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use runtime::{
    Problem, SettingError, Settings,
    http::Request,
    settings::{PAYMENT_SECRET, check_strength},
};
use standardwebhooks::{
    HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook,
};
use subtle::ConstantTimeEq;

/// The least that the specification allows.
const SHORTEST_KEY: usize = 24;

const TOLERANCE_SECONDS: u64 = 5 * 60;

pub struct Signature(Webhook);

impl Signature {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let secret = settings.required(PAYMENT_SECRET)?;
        let fault =
            "is not `whsec_` followed by base64; `echo whsec_$(openssl rand -base64 32)` makes one";
        let malformed = || SettingError::new(PAYMENT_SECRET, fault);
        let key = secret.strip_prefix("whsec_").and_then(|key| BASE64_STANDARD.decode(key).ok());
        let key = key.ok_or_else(malformed)?;
        check_strength(PAYMENT_SECRET, &key, SHORTEST_KEY)?;
        Webhook::from_bytes(key).map(Self).map_err(|_| malformed())
    }

    /// The library's own check goes by the system's clock, so it is asked only to sign.
    pub fn verify(&self, request: &Request, now: Timestamp) -> Result<(), Problem> {
        let headers = [HEADER_WEBHOOK_ID, HEADER_WEBHOOK_TIMESTAMP, HEADER_WEBHOOK_SIGNATURE];
        let [Some(id), Some(sent_at), Some(signatures)] = headers.map(|name| request.header(name))
        else {
            return Err(Problem::Unauthenticated(
                "One of the headers webhook-id, webhook-timestamp and webhook-signature is missing.",
            ));
        };
        let is_current = |sent_at: &i64| sent_at.abs_diff(now.as_second()) <= TOLERANCE_SECONDS;
        let sent_at = sent_at.parse().ok().filter(is_current).ok_or(Problem::Unauthenticated(
            "The webhook-timestamp is not a Unix time within five minutes of now.",
        ))?;
        // A shop that is changing its secret sends one signature for each.
        let is_signed = self.0.sign(id, sent_at, request.body()).is_ok_and(|expected| {
            signatures
                .split(' ')
                .any(|signature| signature.as_bytes().ct_eq(expected.as_bytes()).into())
        });
        is_signed.then_some(()).ok_or(Problem::Unauthenticated(
            "The signature does not fit this body and the payment secret.",
        ))
    }
}
