//! A local stack's settings: the user's where they are given, and otherwise the demo shop's.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use runtime::{Settings, settings};

use crate::{data_folder::DataFolder, shop};

pub type Values = BTreeMap<String, String>;

/// Those that the demo shop may do without.
const OPTIONAL_SETTINGS: &[&str] = &[
    settings::JWKS_URL,
    settings::ORIGIN_SECRET,
    settings::TRUST_CONTACT,
    settings::CHALLENGE_PROVIDER,
    settings::CHALLENGE_SITE_KEY,
    settings::CHALLENGE_SECRET,
    settings::CHALLENGE_SCRIPT_URL,
    settings::CHALLENGE_VERIFY_URL,
    settings::OIDC_ISSUER,
    settings::OIDC_CLIENT_ID,
    settings::OIDC_CLIENT_SECRET,
    settings::OIDC_SCOPES,
    settings::STRIPE_SECRET_KEY,
    settings::STRIPE_WEBHOOK_SECRET,
    settings::STRIPE_API_URL,
    settings::STRIPE_SHIP_TO,
    settings::EVENTS_URL,
    settings::EVENTS_SECRET,
    settings::MAIL_FROM,
];

pub fn shop_settings(url: &str, folder: &DataFolder, given: &Settings) -> Result<Values> {
    let secret = || BASE64_STANDARD.encode(random_bytes());
    let mut values = folder.secrets(|| {
        BTreeMap::from_iter(owned([
            (settings::JWT_SECRET, secret().as_str()),
            (settings::CHECKOUT_SECRET, &secret()),
            (settings::PAYMENT_SECRET, &format!("whsec_{}", secret())),
        ]))
    })?;
    values.extend(owned([
        (settings::PUBLIC_URL, url),
        (settings::LOGIN_URL, &format!("{url}/shop/login")),
        (settings::CHECKOUT_URL, &format!("{url}/shop/checkout")),
        (settings::SES_ENDPOINT, &format!("{url}{}", shop::mail::SES_PATH)),
        (settings::BEACON_URLS, settings::NONE),
        (settings::JWT_ISSUER, "demo-shop"),
        (settings::JWT_AUDIENCE, "flashsale"),
    ]));
    if given.optional(settings::JWKS_URL).is_some() {
        values.insert(settings::JWT_SECRET.into(), settings::NONE.into());
    }
    if given.optional(settings::CHALLENGE_PROVIDER).is_none() {
        values.extend(owned([
            (settings::CHALLENGE_PROVIDER, "turnstile"),
            (settings::CHALLENGE_SITE_KEY, "demo"),
            (settings::CHALLENGE_SECRET, "demo"),
            (settings::CHALLENGE_SCRIPT_URL, &format!("{url}{}", shop::challenge::SCRIPT_PATH)),
            (settings::CHALLENGE_VERIFY_URL, &format!("{url}{}", shop::challenge::VERIFY_PATH)),
        ]));
    }
    let names: Vec<_> = values
        .keys()
        .cloned()
        .chain(OPTIONAL_SETTINGS.iter().map(|&name| name.to_owned()))
        .collect();
    values.extend(
        names.into_iter().filter_map(|name| given.optional(&name).map(|value| (name, value))),
    );
    Ok(values)
}

fn random_bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

pub fn owned<const N: usize>(pairs: [(&str, &str); N]) -> [(String, String); N] {
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned()))
}
