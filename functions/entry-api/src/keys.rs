//! The keys that a login's token may be signed with.

use domain::{eligibility::Claims, sale::Sale};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use runtime::{
    Environment, Problem, SettingError,
    settings::{self, JWKS_URL, JWT_SECRET, check_strength},
};

use crate::jwks::Jwks;

pub struct Keys {
    source: Source,
    validation: Validation,
}

enum Source {
    /// The login is part of the stack, and signs with a key of the sale's.
    Sale,
    /// The shop's HS256 secret, or while it is being changed two.
    Secrets(Vec<DecodingKey>),
    Jwks(Box<Jwks>),
}

impl Keys {
    pub fn new(environment: &Environment) -> Result<Self, SettingError> {
        let settings = &environment.settings;
        // The library would go by the system's clock rather than the function's.
        let mut validation = Validation { validate_exp: false, ..Validation::default() };
        if settings.flag(settings::STACK_LOGIN)? {
            return Ok(Self { source: Source::Sale, validation });
        }
        validation.set_issuer(&[settings.required(settings::JWT_ISSUER)?]);
        validation.set_audience(&[settings.required(settings::JWT_AUDIENCE)?]);
        validation.set_required_spec_claims(&["iss", "aud"]);
        let source = match (settings.optional_secret(JWT_SECRET)?, settings.optional(JWKS_URL)) {
            (Some(secret), None) => Source::Secrets(secrets(&secret)),
            (None, Some(_)) => Source::Jwks(Box::new(Jwks::new(environment)?)),
            // A secret that was given only to fill the field would be a second way in.
            (Some(_), Some(_)) => {
                return Err(SettingError::new(
                    JWKS_URL,
                    format!("is set, and so is {JWT_SECRET}; give only one"),
                ));
            }
            (None, None) => {
                return Err(SettingError::new(
                    JWKS_URL,
                    format!("is not set, and nor is {JWT_SECRET}"),
                ));
            }
        };
        Ok(Self { source, validation })
    }

    pub async fn decode(
        &self,
        token: &str,
        sale: &Sale,
        now: Timestamp,
    ) -> Result<Claims, Problem> {
        let Ok(header) = jsonwebtoken::decode_header(token) else {
            return Err(Problem::Unauthenticated("The token is not a signed JWT."));
        };
        // Each algorithm has its own source of keys, so a public key can never serve as a secret.
        let keys = match (header.alg, &self.source) {
            (Algorithm::HS256, Source::Sale) => vec![hs256(&sale.key.login_secret())],
            (Algorithm::HS256, Source::Secrets(secrets)) => secrets.clone(),
            (Algorithm::RS256 | Algorithm::ES256, Source::Jwks(jwks)) => {
                jwks.keys(header.kid.as_deref(), now).await?
            }
            _ => Vec::new(),
        };
        let validation = Validation { algorithms: vec![header.alg], ..self.validation.clone() };
        let mut cause = "No key is set up for the token's alg and kid.";
        for key in &keys {
            match jsonwebtoken::decode(token, key, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(error) => match claims_fault(error.kind()) {
                    Some(fault) => return Err(Problem::Unauthenticated(fault)),
                    None => cause = "The token's signature is wrong.",
                },
            }
        }
        Err(Problem::Unauthenticated(cause))
    }
}

/// A secret may itself have commas, so the text is two secrets only if each part is strong enough.
fn secrets(text: &str) -> Vec<DecodingKey> {
    let is_strong =
        |part: &str| check_strength(JWT_SECRET, part.as_bytes(), settings::SHORTEST_SECRET).is_ok();
    let parts = text.split_once(',').filter(|(new, old)| is_strong(new) && is_strong(old));
    let parts = parts.into_iter().flat_map(|(new, old)| [new, old]);
    parts.chain([text]).map(|secret| hs256(secret.as_bytes())).collect()
}

fn hs256(secret: &[u8]) -> DecodingKey {
    DecodingKey::from_secret(secret).expect("a secret is not empty")
}

/// What is wrong with a token that this key did sign.
fn claims_fault(error: &ErrorKind) -> Option<&'static str> {
    Some(match error {
        ErrorKind::InvalidIssuer => "The token's iss is not the issuer that is set up.",
        ErrorKind::InvalidAudience => "The token's aud is not the audience that is set up.",
        ErrorKind::MissingRequiredClaim(name) if name == "iss" => "The token has no iss.",
        ErrorKind::MissingRequiredClaim(_) => "The token has no aud.",
        ErrorKind::Json(_) | ErrorKind::InvalidClaimFormat(_) => {
            "One of the token's claims is malformed."
        }
        _ => return None,
    })
}
