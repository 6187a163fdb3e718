//! Settings, by the names of their environment variables. An empty one counts as unset.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use url::{Host, Url};

pub const LEDGER_TABLE: &str = "FLASHSALE_LEDGER_TABLE";
pub const ORDERS_TABLE: &str = "FLASHSALE_ORDERS_TABLE";
pub const ORDER_QUEUE_URL: &str = "FLASHSALE_ORDER_QUEUE_URL";
pub const EVENT_QUEUE_URL: &str = "FLASHSALE_EVENT_QUEUE_URL";
pub const DYNAMODB_ENDPOINT: &str = "FLASHSALE_DYNAMODB_ENDPOINT";
pub const SQS_ENDPOINT: &str = "FLASHSALE_SQS_ENDPOINT";
pub const PUBLIC_URL: &str = "FLASHSALE_PUBLIC_URL";
pub const ORIGIN_SECRET: &str = "FLASHSALE_ORIGIN_SECRET";
pub const METRICS_NAMESPACE: &str = "FLASHSALE_METRICS_NAMESPACE";
pub const BEACON_URLS: &str = "FLASHSALE_BEACON_URLS";
pub const LOGIN_URL: &str = "FLASHSALE_LOGIN_URL";
pub const JWKS_URL: &str = "FLASHSALE_JWKS_URL";
pub const JWT_SECRET: &str = "FLASHSALE_JWT_SECRET";
pub const JWT_ISSUER: &str = "FLASHSALE_JWT_ISSUER";
pub const JWT_AUDIENCE: &str = "FLASHSALE_JWT_AUDIENCE";
pub const TRUST_CONTACT: &str = "FLASHSALE_TRUST_CONTACT";
pub const CHALLENGE_PROVIDER: &str = "FLASHSALE_CHALLENGE_PROVIDER";
pub const CHALLENGE_SITE_KEY: &str = "FLASHSALE_CHALLENGE_SITE_KEY";
pub const CHALLENGE_SECRET: &str = "FLASHSALE_CHALLENGE_SECRET";
pub const CHALLENGE_VERIFY_URL: &str = "FLASHSALE_CHALLENGE_VERIFY_URL";
pub const CHALLENGE_SCRIPT_URL: &str = "FLASHSALE_CHALLENGE_SCRIPT_URL";
pub const CHECKOUT_URL: &str = "FLASHSALE_CHECKOUT_URL";
pub const CHECKOUT_SECRET: &str = "FLASHSALE_CHECKOUT_SECRET";
pub const PAYMENT_SECRET: &str = "FLASHSALE_PAYMENT_SECRET";
pub const SES_ENDPOINT: &str = "FLASHSALE_SES_ENDPOINT";
pub const WEBHOOK_QUEUE_URL: &str = "FLASHSALE_WEBHOOK_QUEUE_URL";
pub const URGENT_MAIL_QUEUE_URL: &str = "FLASHSALE_URGENT_MAIL_QUEUE_URL";
pub const MAIL_QUEUE_URL: &str = "FLASHSALE_MAIL_QUEUE_URL";
pub const CHECKOUT_QUEUE_URL: &str = "FLASHSALE_CHECKOUT_QUEUE_URL";
pub const STACK_LOGIN: &str = "FLASHSALE_STACK_LOGIN";
pub const OIDC_ISSUER: &str = "FLASHSALE_OIDC_ISSUER";
pub const OIDC_CLIENT_ID: &str = "FLASHSALE_OIDC_CLIENT_ID";
pub const OIDC_CLIENT_SECRET: &str = "FLASHSALE_OIDC_CLIENT_SECRET";
pub const OIDC_SCOPES: &str = "FLASHSALE_OIDC_SCOPES";
pub const STRIPE_SECRET_KEY: &str = "FLASHSALE_STRIPE_SECRET_KEY";
pub const STRIPE_WEBHOOK_SECRET: &str = "FLASHSALE_STRIPE_WEBHOOK_SECRET";
pub const STRIPE_API_URL: &str = "FLASHSALE_STRIPE_API_URL";
pub const STRIPE_SHIP_TO: &str = "FLASHSALE_STRIPE_SHIP_TO";
pub const EVENTS_URL: &str = "FLASHSALE_EVENTS_URL";
pub const EVENTS_SECRET: &str = "FLASHSALE_EVENTS_SECRET";
pub const MAIL_FROM: &str = "FLASHSALE_MAIL_FROM";

/// Says that a stack has none of something, where an empty value cannot be given or is not the default.
pub const NONE: &str = "none";

/// As long as the hash, which RFC 7518 asks of an HS256 key.
pub const SHORTEST_SECRET: usize = 32;
const FEWEST_DISTINCT_BYTES: usize = 8;

/// Names the setting, and never quotes its value.
#[derive(Debug, thiserror::Error)]
#[error("{name} {fault}")]
pub struct SettingError {
    name: &'static str,
    fault: String,
}

impl SettingError {
    pub fn new(name: &'static str, fault: impl Into<String>) -> Self {
        Self { name, fault: fault.into() }
    }
}

type Lookup = dyn Fn(&str) -> Option<String> + Send + Sync;

#[derive(Clone)]
pub struct Settings(Arc<Lookup>);

impl Settings {
    pub fn new(lookup: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Self {
        Self(Arc::new(lookup))
    }

    pub fn from_process() -> Self {
        Self::new(|name| std::env::var(name).ok())
    }

    pub fn optional(&self, name: &str) -> Option<String> {
        (self.0)(name).filter(|value| !value.is_empty())
    }

    pub fn required(&self, name: &'static str) -> Result<String, SettingError> {
        self.optional(name).ok_or_else(|| SettingError::new(name, "is not set"))
    }

    /// Unset is `false`.
    pub fn flag(&self, name: &'static str) -> Result<bool, SettingError> {
        let text = self.optional(name).map_or(Ok(false), |text| text.parse());
        text.map_err(|_| SettingError::new(name, "is neither true nor false"))
    }

    pub fn url(&self, name: &'static str) -> Result<Url, SettingError> {
        parse_url(name, &self.required(name)?)
    }

    /// Where to send a browser: a URL, or a path on the stack's own origin.
    pub fn link(&self, name: &'static str) -> Result<String, SettingError> {
        let text = self.required(name)?;
        if text.starts_with('/') { Ok(text) } else { parse_url(name, &text).map(String::from) }
    }

    pub fn secret(&self, name: &'static str) -> Result<String, SettingError> {
        let secret = self.required(name)?;
        check_strength(name, secret.as_bytes(), SHORTEST_SECRET)?;
        Ok(secret)
    }

    pub fn optional_secret(&self, name: &'static str) -> Result<Option<String>, SettingError> {
        self.unless_none(name).map(|_| self.secret(name)).transpose()
    }

    pub fn unless_none(&self, name: &str) -> Option<String> {
        self.optional(name).filter(|value| value != NONE)
    }

    /// The values between its commas. While a secret is being changed, it is the new and the old.
    pub fn list(&self, name: &'static str) -> Result<Vec<String>, SettingError> {
        let text = self.unless_none(name).ok_or_else(|| SettingError::new(name, "is not set"))?;
        Ok(text.split(',').map(|value| value.trim().to_owned()).collect())
    }
}

impl From<BTreeMap<String, String>> for Settings {
    fn from(values: BTreeMap<String, String>) -> Self {
        Self::new(move |name| values.get(name).cloned())
    }
}

fn parse_url(name: &'static str, text: &str) -> Result<Url, SettingError> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "https" | "http") => Ok(url),
        Ok(_) => Err(SettingError::new(name, "is not an http or https URL")),
        Err(error) => Err(SettingError::new(name, format!("is not an http or https URL: {error}"))),
    }
}

/// A URL that a function fetches, and so https unless it is on this machine.
pub fn parse_secure_url(name: &'static str, text: &str) -> Result<Url, SettingError> {
    let url = parse_url(name, text)?;
    if url.scheme() == "https" || is_on_this_machine(&url) {
        Ok(url)
    } else {
        Err(SettingError::new(name, "must be https"))
    }
}

pub fn is_on_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

pub fn check_strength(name: &'static str, key: &[u8], shortest: usize) -> Result<(), SettingError> {
    if key.len() < shortest || BTreeSet::from_iter(key).len() < FEWEST_DISTINCT_BYTES {
        let remedy = format!(
            "is too weak: use at least {shortest} random bytes (`openssl rand -base64 32`)"
        );
        return Err(SettingError::new(name, remedy));
    }
    Ok(())
}
