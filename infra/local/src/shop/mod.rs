//! A demo shop. It uses nothing but the public contract, so it is also the worked example of a
//! shop's whole part: vouch for a buyer, read an order, and report its payment.

pub(crate) mod challenge;
pub(crate) mod mail;
mod pages;

use anyhow::Result;
use jiff::Timestamp;
use jsonwebtoken::{DecodingKey, EncodingKey, Header, Validation};
pub(crate) use pages::pages;
use runtime::{Settings, settings};
use serde::Deserialize;
use serde_json::{Value, json};
use standardwebhooks::Webhook;
use url::Url;

pub struct Shop {
    /// The only place that a buyer's token may be sent to.
    stack: Url,
    issuer: String,
    audience: String,
    login_key: EncodingKey,
    checkout_key: DecodingKey,
    payments: Webhook,
}

/// The claims of the token that a buyer carries to the checkout.
#[derive(Debug, Deserialize)]
pub struct CheckoutOrder {
    pub order_id: String,
    pub sale: String,
    pub sub: String,
    pub item: String,
    pub quantity: u32,
    pub amount: u64,
    pub currency: String,
    pub return_to: String,
    pub exp: i64,
}

impl Shop {
    pub fn new(given: &Settings) -> Result<Self> {
        Ok(Self {
            stack: given.url(settings::PUBLIC_URL)?,
            issuer: given.required(settings::JWT_ISSUER)?,
            audience: given.required(settings::JWT_AUDIENCE)?,
            login_key: EncodingKey::from_secret(given.required(settings::JWT_SECRET)?.as_bytes())?,
            checkout_key: DecodingKey::from_secret(
                given.required(settings::CHECKOUT_SECRET)?.as_bytes(),
            )?,
            payments: Webhook::new(&given.list(settings::PAYMENT_SECRET)?[0])?,
        })
    }

    /// What the shop says of a buyer who has logged in with a verified phone.
    pub fn claims(&self, sub: &str, phone: &str, now: Timestamp) -> Value {
        json!({
            "sub": sub,
            "iss": self.issuer,
            "aud": self.audience,
            "exp": now.as_second() + 3600,
            "phone_number": phone,
            "phone_number_verified": true,
        })
    }

    pub fn sign_login(&self, claims: &Value) -> String {
        jsonwebtoken::encode(&Header::default(), claims, &self.login_key)
            .expect("HS256 signs any claims")
    }

    /// Checks the signature, and leaves `exp` to the caller.
    pub fn read_order(&self, token: &str) -> Result<CheckoutOrder> {
        let validation = Validation { validate_exp: false, ..Validation::default() };
        Ok(jsonwebtoken::decode(token, &self.checkout_key, &validation)?.claims)
    }

    /// The headers of a callback with this body. They are made anew for each sending.
    pub fn sign_callback(&self, body: &str, now: Timestamp) -> [(&'static str, String); 4] {
        let id = format!("msg_{}", fastrand::u64(..));
        let signature =
            self.payments.sign(&id, now.as_second(), body.as_bytes()).expect("the body is text");
        [
            ("content-type", "application/json".into()),
            ("webhook-id", id),
            ("webhook-timestamp", now.as_second().to_string()),
            ("webhook-signature", signature),
        ]
    }

    /// Sends a callback once. The caller sends it again until it gets 200, 400 or 404.
    pub async fn send_callback(
        &self,
        client: &reqwest::Client,
        body: &Value,
    ) -> Result<reqwest::Response> {
        let body = body.to_string();
        let headers = self.sign_callback(&body, Timestamp::now());
        let request = client.post(self.stack.join("/api/payments")?).body(body);
        Ok(headers
            .into_iter()
            .fold(request, |request, (name, value)| request.header(name, value))
            .send()
            .await?)
    }
}

pub fn callback(
    kind: &str,
    order_id: &str,
    payment_id: &str,
    amount: u64,
    currency: &str,
) -> Value {
    json!({
        "type": kind,
        "data": {"order_id": order_id, "payment_id": payment_id, "amount": amount, "currency": currency},
    })
}
