//! The signature on Stripe's events, which is not that of Standard Webhooks.

use data_encoding::HEXLOWER;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use runtime::{
    Problem, SettingError, Settings,
    http::Request,
    settings::{STRIPE_WEBHOOK_SECRET, check_strength},
};
use sha2::Sha256;

const TOLERANCE_SECONDS: u64 = 5 * 60;
const SHORTEST_SECRET: usize = 16;

/// One secret, or while it is being changed two.
pub struct WebhookSecrets(Vec<String>);

impl WebhookSecrets {
    /// Stripe gives the secret only for an endpoint whose address is known, so a stack is first
    /// deployed without it.
    pub fn new(settings: &Settings) -> Result<Option<Self>, SettingError> {
        if settings.unless_none(STRIPE_WEBHOOK_SECRET).is_none() {
            return Ok(None);
        }
        let secrets = settings.list(STRIPE_WEBHOOK_SECRET)?;
        for secret in &secrets {
            check_strength(STRIPE_WEBHOOK_SECRET, secret.as_bytes(), SHORTEST_SECRET)?;
        }
        Ok(Some(Self(secrets)))
    }

    pub fn verify(&self, request: &Request, now: Timestamp) -> Result<(), Problem> {
        let header = request.header("stripe-signature").unwrap_or_default();
        let values = |name| {
            let parts = header.split(',').filter_map(|part| part.trim().split_once('='));
            parts.filter_map(move |(own, value)| (own == name).then_some(value))
        };
        let is_current = |time: &&str| {
            time.parse().is_ok_and(|time: i64| time.abs_diff(now.as_second()) <= TOLERANCE_SECONDS)
        };
        let sent_at = values("t").next().filter(is_current).ok_or(Problem::Unauthenticated(
            "The Stripe-Signature has no time within five minutes of now.",
        ))?;
        let is_signed_with = |secret: &String| {
            let mac =
                Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes any key");
            let mac = mac.chain_update(sent_at).chain_update(".").chain_update(request.body());
            let mut shown = values("v1").filter_map(|hex| HEXLOWER.decode(hex.as_bytes()).ok());
            shown.any(|signature| mac.clone().verify_slice(&signature).is_ok())
        };
        self.0.iter().any(is_signed_with).then_some(()).ok_or(Problem::Unauthenticated(
            "The signature does not fit this body and the webhook's secret.",
        ))
    }
}
