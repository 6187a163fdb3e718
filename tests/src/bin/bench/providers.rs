//! Stand-ins on loopback for the servers that a function's first answer waits for: a login that
//! publishes its keys, and Stripe.

use std::{net::Ipv4Addr, process::Command};

use axum::{
    Router,
    routing::{get, post},
};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header, jwk::Jwk};
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub struct Providers {
    pub url: String,
    key: EncodingKey,
}

impl Providers {
    pub async fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let (url, key) = (format!("http://{}", listener.local_addr().unwrap()), new_rsa_key());
        let discovery = json!({
            "issuer": url,
            "authorization_endpoint": format!("{url}/authorize"),
            "token_endpoint": format!("{url}/token"),
            "jwks_uri": format!("{url}/jwks"),
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
        });
        let keys = json!({"keys": [Jwk::from_encoding_key(&key, Algorithm::RS256).unwrap()]});
        let session = json!({
            "id": "cs_test",
            "payment_status": "unpaid",
            "url": format!("{url}/pay"),
            "expires_at": Timestamp::now().as_second() + 1800,
        });
        let answer = |document: Value| {
            move || {
                std::future::ready(([("content-type", "application/json")], document.to_string()))
            }
        };
        let router = Router::new()
            .route("/.well-known/openid-configuration", get(answer(discovery)))
            .route("/jwks", get(answer(keys)))
            .route("/v1/checkout/sessions", post(answer(session)));
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { url, key }
    }

    pub fn sign_login(&self, claims: &Value) -> String {
        jsonwebtoken::encode(&Header::new(Algorithm::RS256), claims, &self.key).unwrap()
    }
}

fn new_rsa_key() -> EncodingKey {
    let arguments = "genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:2048 -outform DER";
    let made = Command::new("openssl").args(arguments.split(' ')).output().unwrap();
    assert!(made.status.success(), "{made:?}");
    EncodingKey::from_rsa_der(&made.stdout)
}
