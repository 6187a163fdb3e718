//! That the login's public keys can be fetched, and are of a kind that the stack takes.

use anyhow::{Result, ensure};
use jsonwebtoken::jwk::{AlgorithmParameters, EllipticCurve, Jwk};
use runtime::{Settings, settings};
use serde::Deserialize;
use serde_json::Value;

use super::finding::Finding;
use crate::http::get_json;

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    jwks_uri: String,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

pub async fn check(given: &Settings) -> Finding {
    let (keys, remedy) = match (
        given.optional(settings::OIDC_ISSUER),
        given.optional(settings::JWKS_URL),
    ) {
        (Some(issuer), _) => (
            provider_keys(&issuer).await,
            "Set OidcIssuer to exactly the issuer in the provider's discovery document.",
        ),
        (None, Some(url)) => (
            usable_keys(&url).await,
            "Set JwksUrl to a JSON Web Key Set that anybody can fetch, with an RS256 or ES256 key.",
        ),
        (None, None) => {
            return Finding::ok("The shop signs with a secret, so there are no keys to fetch.");
        }
    };
    match keys {
        Ok(count) => Finding::ok(format!("The login's keys can be fetched. Usable ones: {count}.")),
        Err(error) => Finding::problem(format!("Nobody can log in: {error:#}"), remedy),
    }
}

async fn provider_keys(issuer: &str) -> Result<usize> {
    let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
    let discovery: Discovery = get_json(&url, None).await?;
    ensure!(discovery.issuer == issuer, "the provider calls itself {}", discovery.issuer);
    usable_keys(&discovery.jwks_uri).await
}

async fn usable_keys(url: &str) -> Result<usize> {
    let KeySet { keys } = get_json(url, None).await?;
    let is_usable = |key: &Jwk| match &key.algorithm {
        AlgorithmParameters::RSA(_) => true,
        AlgorithmParameters::EllipticCurve(key) => key.curve == EllipticCurve::P256,
        _ => false,
    };
    let count = keys
        .into_iter()
        .filter_map(|key| serde_json::from_value(key).ok())
        .filter(is_usable)
        .count();
    ensure!(count > 0, "{url} has no RS256 or ES256 key");
    Ok(count)
}
