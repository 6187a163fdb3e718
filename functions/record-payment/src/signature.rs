//! Standard Webhooks signatures.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use runtime::{
    SettingError, Settings,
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
        let malformed = || SettingError::new(PAYMENT_SECRET, "is not `whsec_` followed by base64");
        let key = secret.strip_prefix("whsec_").and_then(|key| BASE64_STANDARD.decode(key).ok());
        let key = key.ok_or_else(malformed)?;
        check_strength(PAYMENT_SECRET, &key, SHORTEST_KEY)?;
        Webhook::from_bytes(key).map(Self).map_err(|_| malformed())
    }

    /// The library's own check goes by the system's clock, so it is asked only to sign.
    pub fn verify(&self, request: &Request, now: Timestamp) -> Option<()> {
        let sent_at: i64 = request.header(HEADER_WEBHOOK_TIMESTAMP)?.parse().ok()?;
        let expected =
            self.0.sign(request.header(HEADER_WEBHOOK_ID)?, sent_at, request.body()).ok()?;
        // A shop that is changing its secret sends one signature for each.
        let mut signatures = request.header(HEADER_WEBHOOK_SIGNATURE)?.split(' ');
        let signed =
            signatures.any(|signature| signature.as_bytes().ct_eq(expected.as_bytes()).into());
        (signed && sent_at.abs_diff(now.as_second()) <= TOLERANCE_SECONDS).then_some(())
    }
}
