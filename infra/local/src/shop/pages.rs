//! The demo shop's login and checkout.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use askama::Template;
use axum::{
    Form, Router,
    extract::{Query, State},
    http::StatusCode,
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};
use domain::{
    eligibility::Claims,
    money::{Currency, major_units},
};
use jiff::Timestamp;
use serde::Deserialize;
use tokio::time::sleep;
use url::Url;

use super::{CheckoutOrder, Shop, callback};

const SENDINGS: u32 = 30;

/// Past the default `pay_grace`, so that the order has expired.
const LATE_BY_SECONDS: i64 = 35;

#[derive(Template)]
enum Page<'a> {
    #[template(path = "login.html")]
    Login { return_to: &'a str },
    #[template(path = "checkout.html")]
    Checkout { token: &'a str, order: &'a CheckoutOrder, total: String, overdue: bool },
}

#[derive(Deserialize)]
struct Login {
    #[serde(default)]
    return_to: String,
    #[serde(default)]
    phone: String,
    #[serde(default)]
    email: String,
    /// Further claims, as a JSON object.
    #[serde(default)]
    claims: String,
    unverified: Option<String>,
}

#[derive(Deserialize)]
struct Checkout {
    order: String,
    #[serde(default)]
    outcome: String,
}

pub fn pages(shop: Shop) -> Router {
    Router::new()
        .route("/shop/login", get(show_login).post(log_in))
        .route("/shop/token", get(token))
        .route("/shop/checkout", get(show_checkout).post(check_out))
        .with_state(Arc::new(shop))
        .merge(super::challenge::routes())
        .merge(super::mail::routes())
}

async fn show_login(
    State(shop): State<Arc<Shop>>,
    Query(login): Query<Login>,
) -> Result<Html<String>, Refusal> {
    return_url(&shop, &login)?;
    Ok(Html(Page::Login { return_to: &login.return_to }.render()?))
}

async fn log_in(
    State(shop): State<Arc<Shop>>,
    Form(login): Form<Login>,
) -> Result<Redirect, Refusal> {
    let mut url = return_url(&shop, &login)?;
    // A fragment is sent to no server, so the token stays out of logs.
    url.set_fragment(Some(&format!("token={}", login_token(&shop, &login)?)));
    Ok(Redirect::to(url.as_str()))
}

/// The same token as text, for trying the API with curl.
async fn token(
    State(shop): State<Arc<Shop>>,
    Query(login): Query<Login>,
) -> Result<String, Refusal> {
    Ok(login_token(&shop, &login)?)
}

/// The account is the address if there is one, and otherwise the number.
fn login_token(shop: &Shop, login: &Login) -> Result<String> {
    let (email, is_verified) = (login.email.trim(), login.unverified.is_none());
    let digits: String = login.phone.chars().filter(char::is_ascii_digit).collect();
    let sub = format!("demo-{}", if email.is_empty() { &digits } else { email });
    let mut claims = shop.claims(&sub, &login.phone, Timestamp::now());
    claims["phone_number_verified"] = is_verified.into();
    if !email.is_empty() {
        (claims["email"], claims["email_verified"]) = (email.into(), is_verified.into());
    }
    if !login.claims.trim().is_empty() {
        let further: Claims =
            serde_json::from_str(&login.claims).context("the claims are not a JSON object")?;
        further.into_iter().for_each(|(name, value)| claims[name] = value);
    }
    Ok(shop.sign_login(&claims))
}

fn return_url(shop: &Shop, login: &Login) -> Result<Url> {
    let url = Url::parse(&login.return_to).context("return_to is not a URL")?;
    ensure!(url.origin() == shop.stack.origin(), "return_to must be at {}", shop.stack);
    Ok(url)
}

async fn show_checkout(
    State(shop): State<Arc<Shop>>,
    Query(checkout): Query<Checkout>,
) -> Result<Html<String>, Refusal> {
    let order = shop.read_order(&checkout.order)?;
    let currency = Currency::from_code(&order.currency).context("unknown currency")?;
    let total = format!("{} {}", major_units(order.amount, currency), order.currency);
    let overdue = Timestamp::now().as_second() >= order.exp;
    Ok(Html(Page::Checkout { token: &checkout.order, order: &order, total, overdue }.render()?))
}

async fn check_out(
    State(shop): State<Arc<Shop>>,
    Form(checkout): Form<Checkout>,
) -> Result<Redirect, Refusal> {
    let order = shop.read_order(&checkout.order)?;
    let back = Redirect::to(&order.return_to);
    match checkout.outcome.as_str() {
        "pay" => report(&shop, "payment.succeeded", &order).await?,
        "decline" => report(&shop, "payment.failed", &order).await?,
        _ => drop(tokio::spawn(async move {
            let wait = order.exp + LATE_BY_SECONDS - Timestamp::now().as_second();
            sleep(Duration::from_secs(wait.try_into().unwrap_or(0))).await;
            if let Err(error) = report(&shop, "payment.succeeded", &order).await {
                tracing::warn!("the demo shop: {error:#}");
            }
        })),
    }
    Ok(back)
}

/// A real shop keeps this in a durable job, and never gives up.
async fn report(shop: &Shop, kind: &str, order: &CheckoutOrder) -> Result<()> {
    let payment_id = format!("pay_{:016x}", fastrand::u64(..));
    let body = callback(kind, &order.order_id, &payment_id, order.amount, &order.currency);
    let client = crate::http_client();
    for _ in 0..SENDINGS {
        match shop.send_callback(&client, &body).await.map(|response| response.status()) {
            Ok(StatusCode::OK) => return Ok(()),
            Ok(status @ (StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND)) => {
                bail!("refused with {status}; the shop would refund")
            }
            _ => sleep(Duration::from_secs(1)).await,
        }
    }
    bail!("the payment could not be reported")
}

struct Refusal(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, format!("Demo shop: {:#}\n", self.0)).into_response()
    }
}
