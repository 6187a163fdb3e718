//! Standard Webhooks signatures, made and checked.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use runtime::{Problem, SettingError, Settings, http::Request, settings::check_strength};
use standardwebhooks::{
    HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook,
};
use subtle::ConstantTimeEq;

/// The least that the specification allows.
const SHORTEST_KEY: usize = 24;

const TOLERANCE_SECONDS: u64 = 5 * 60;

const HEADERS: [&str; 3] = [HEADER_WEBHOOK_ID, HEADER_WEBHOOK_TIMESTAMP, HEADER_WEBHOOK_SIGNATURE];

/// One secret, or while it is being changed two. Each signs, and a signature by either is good.
pub struct Secrets(Vec<Webhook>);

impl Secrets {
    pub fn new(settings: &Settings, name: &'static str) -> Result<Self, SettingError> {
        let remedy = "is not `whsec_` followed by base64; make one with \
            `echo whsec_$(openssl rand -base64 32)`";
        let read = |secret: &String| {
            let key =
                secret.strip_prefix("whsec_").and_then(|key| BASE64_STANDARD.decode(key).ok());
            let key = key.ok_or_else(|| SettingError::new(name, remedy))?;
            check_strength(name, &key, SHORTEST_KEY)?;
            Webhook::from_bytes(key).map_err(|_| SettingError::new(name, remedy))
        };
        settings.list(name)?.iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    /// The headers for one sending of a message.
    pub fn sign(&self, id: &str, body: &str, now: Timestamp) -> [(&'static str, String); 3] {
        let signatures = self.signatures(id, now.as_second(), body.as_bytes()).join(" ");
        let [id_header, time_header, signature_header] = HEADERS;
        [
            (id_header, id.to_owned()),
            (time_header, now.as_second().to_string()),
            (signature_header, signatures),
        ]
    }

    /// The library's own check goes by the system's clock, so it is asked only to sign.
    pub fn verify(&self, request: &Request, now: Timestamp) -> Result<(), Problem> {
        let [Some(id), Some(sent_at), Some(shown)] = HEADERS.map(|name| request.header(name))
        else {
            return Err(Problem::Unauthenticated(
                "One of the headers webhook-id, webhook-timestamp and webhook-signature is missing.",
            ));
        };
        let is_current = |sent_at: &i64| sent_at.abs_diff(now.as_second()) <= TOLERANCE_SECONDS;
        let sent_at = sent_at.parse().ok().filter(is_current).ok_or(Problem::Unauthenticated(
            "The webhook-timestamp is not a Unix time within five minutes of now.",
        ))?;
        let is_shown = |expected: &String| {
            shown.split(' ').any(|signature| signature.as_bytes().ct_eq(expected.as_bytes()).into())
        };
        self.signatures(id, sent_at, request.body()).iter().any(is_shown).then_some(()).ok_or(
            Problem::Unauthenticated(
                "The signature does not fit this body and the payment secret.",
            ),
        )
    }

    /// None, for a body that is not text.
    fn signatures(&self, id: &str, sent_at: i64, body: &[u8]) -> Vec<String> {
        self.0.iter().filter_map(|secret| secret.sign(id, sent_at, body).ok()).collect()
    }
}
