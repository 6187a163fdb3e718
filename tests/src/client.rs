//! A browser and the shop, speaking the public contract to any kind of stack.

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::Arc,
    time::Duration,
};

use axum::http::{HeaderMap, Request, Response};
use futures::{FutureExt, future::BoxFuture};
use local::shop::{Shop, callback};
use runtime::{Clock, Settings, settings};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{
    sales::{SALE, phone},
    simulation::route,
};

/// Long enough for a loaded machine; a test that passes never waits for it.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Default)]
pub struct Answer {
    /// 0 if none came.
    pub status: u16,
    pub headers: HeaderMap,
    /// JSON, or else the text.
    pub body: Value,
}

impl Answer {
    pub fn new(response: Response<impl AsRef<[u8]>>) -> Self {
        let (parts, body) = response.into_parts();
        let text = || String::from_utf8_lossy(body.as_ref()).into();
        let body = serde_json::from_slice(body.as_ref()).unwrap_or_else(|_| text());
        Self { status: parts.status.as_u16(), headers: parts.headers, body }
    }

    pub fn text(&self, field: &str) -> &str {
        self.body[field].as_str().unwrap_or_default()
    }

    /// The status, with the problem's code or the order's state.
    pub fn brief(&self) -> (u16, &str) {
        (self.status, self.text(if self.status < 300 { "state" } else { "code" }))
    }

    pub fn is_order(&self) -> bool {
        self.body.get("quantity").is_some()
    }

    /// How long to wait, if this only says to come back.
    pub fn retry_after(&self) -> Option<Duration> {
        let seconds = self
            .headers
            .get("retry-after")
            .map_or(1, |value| value.to_str().unwrap().parse().unwrap());
        matches!(self.status, 0 | 429 | 500..).then(|| Duration::from_secs(seconds))
    }
}

type Transport = dyn Fn(Request<String>, IpAddr) -> BoxFuture<'static, Answer> + Send + Sync;

/// A stack as the outside sees it.
#[derive(Clone)]
pub struct Site {
    send: Arc<Transport>,
    pub shop: Arc<Shop>,
    pub clock: Clock,
    pub sale: String,
}

impl Site {
    pub fn new(settings: &Settings, clock: Clock, send: Arc<Transport>) -> Self {
        Self { send, shop: Arc::new(Shop::new(settings).unwrap()), clock, sale: SALE.into() }
    }

    pub fn over_http(settings: &Settings) -> Self {
        let (client, url) =
            (local::http_client(), settings.required(settings::PUBLIC_URL).unwrap());
        let send = move |request: Request<String>, _| -> BoxFuture<'static, Answer> {
            let (parts, body) = request.into_parts();
            let sent = client
                .request(parts.method, format!("{url}{}", parts.uri))
                .headers(parts.headers)
                .body(body);
            Box::pin(async move {
                let Ok(response) = sent.send().await else { return Answer::default() };
                let mut head = Response::new(());
                (*head.status_mut(), *head.headers_mut()) =
                    (response.status(), response.headers().clone());
                response
                    .bytes()
                    .await
                    .map(|body| Answer::new(head.map(|()| body)))
                    .unwrap_or_default()
            })
        };
        Self::new(settings, Clock::system(), Arc::new(send))
    }

    /// The same stack, with every answer shown to `watch`, after its route's method and path.
    pub fn watched(self, watch: fn(&str, &str, &Answer)) -> Self {
        let send = self.send;
        let watching = move |request: Request<String>, source| -> BoxFuture<'static, Answer> {
            let (method, route) = (request.method().clone(), route(&request));
            Box::pin(send(request, source).inspect(move |answer| {
                route.inspect(|(_, path)| watch(method.as_str(), path, answer));
            }))
        };
        Self { send: Arc::new(watching), ..self }
    }

    /// The same stack, with another sale as the one in question.
    pub fn about(&self, sale: &str) -> Self {
        Self { sale: sale.into(), ..self.clone() }
    }

    pub async fn send(&self, request: Request<String>) -> Answer {
        (self.send)(request, Ipv4Addr::new(192, 0, 2, 1).into()).await
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.send(Request::get(path).body(String::new()).unwrap()).await
    }

    pub async fn status(&self) -> Answer {
        self.get(&format!("/api/sales/{}", self.sale)).await
    }

    pub async fn until_state(&self, state: &str) -> Answer {
        until(state, || self.status(), |status| status.text("state") == state).await
    }

    /// A buyer with a phone and an address of their own, who has not entered yet.
    pub fn buyer(&self, number: u32) -> Buyer {
        Buyer {
            site: self.clone(),
            sub: format!("user-{number}"),
            phone: phone(number),
            address: Ipv4Addr::from_bits(0x0a00_0000 + number).into(),
            further_claims: json!({}),
            challenge: Challenge::Unsolved,
            headers: Vec::new(),
            entry: Value::Null,
        }
    }

    /// A buyer who has entered with no wish.
    pub async fn entered(&self, number: u32) -> Buyer {
        self.entered_with(number, Value::Null).await
    }

    pub async fn entered_for(&self, number: u32, item: &str, quantity: u32) -> Buyer {
        self.entered_with(number, json!({"item": item, "quantity": quantity})).await
    }

    async fn entered_with(&self, number: u32, body: Value) -> Buyer {
        let mut buyer = self.buyer(number);
        loop {
            let answer =
                buyer.post_entry(&self.shop.sign_login(&buyer.claims()), body.clone()).await;
            let Some(wait) = answer.retry_after() else {
                assert_eq!(answer.status, 200, "{answer:?}");
                return buyer;
            };
            sleep(wait).await;
        }
    }

    /// The draw's record, or with `/0` or `/passed/0` one of its other documents.
    pub async fn draw(&self, document: &str) -> Answer {
        self.get(&format!("/api/sales/{}/draw{document}", self.sale)).await
    }

    pub async fn callback(&self, body: &Value) -> Answer {
        let body = body.to_string();
        let headers = self.shop.sign_callback(&body, self.clock.now());
        let request =
            headers.into_iter().fold(Request::post("/api/payments"), |request, (name, value)| {
                request.header(name, value)
            });
        self.send(request.body(body).unwrap()).await
    }

    pub async fn pay(&self, order: &Answer, payment_id: &str) -> Answer {
        self.callback(&payment(order, payment_id)).await
    }
}

/// The callback that pays for this order.
pub fn payment(order: &Answer, payment_id: &str) -> Value {
    let amount = order.body["amount"].as_u64().expect("an order");
    callback("payment.succeeded", order.text("id"), payment_id, amount, order.text("currency"))
}

/// The callback that reports a refund of one of this order's payments.
pub fn refund(order: &Answer, payment_id: &str, refund_id: &str, amount: Option<u64>) -> Value {
    let order_id = order.text("id");
    let data = json!({"order_id": order_id, "payment_id": payment_id, "refund_id": refund_id, "amount": amount});
    json!({"type": "refund.succeeded", "data": data})
}

/// What a buyer sends for a challenge when they enter.
#[derive(Clone, Copy)]
pub enum Challenge {
    Unsolved,
    SolvedEachTime,
    Answer(&'static str),
}

#[derive(Clone)]
pub struct Buyer {
    pub site: Site,
    /// The shop's id for their account.
    pub sub: String,
    pub phone: String,
    /// These add to their token, or replace what it has.
    pub further_claims: Value,
    pub challenge: Challenge,
    /// Only the simulation can send from it.
    pub address: IpAddr,
    pub headers: Vec<(&'static str, String)>,
    pub entry: Value,
}

impl Buyer {
    pub fn claims(&self) -> Value {
        let mut claims = self.site.shop.claims(&self.sub, &self.phone, self.site.clock.now());
        for (name, value) in self.further_claims.as_object().unwrap() {
            claims[name] = value.clone();
        }
        claims
    }

    pub fn ticket(&self) -> &str {
        self.entry["ticket"].as_str().unwrap_or_default()
    }

    pub async fn call(&self, method: &str, path: &str, bearer: &str, body: String) -> Answer {
        let mut request = (Request::builder().method(method).uri(path))
            .header("authorization", format!("Bearer {bearer}"))
            .header("content-type", "application/json");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        (self.site.send)(request.body(body).unwrap(), self.address).await
    }

    pub async fn enter(&mut self) -> Answer {
        self.enter_with(&self.site.shop.sign_login(&self.claims())).await
    }

    pub async fn enter_with(&mut self, token: &str) -> Answer {
        self.post_entry(token, Value::Null).await
    }

    /// Enters with a wish, or sends a new one by logging in again.
    pub async fn enter_for(&mut self, item: &str, quantity: u32) -> Answer {
        let body = json!({"item": item, "quantity": quantity});
        self.post_entry(&self.site.shop.sign_login(&self.claims()), body).await
    }

    async fn post_entry(&mut self, token: &str, mut body: Value) -> Answer {
        match self.challenge {
            Challenge::Unsolved => {}
            Challenge::SolvedEachTime => {
                body["challenge"] = json!(format!("solved-{}", fastrand::u64(..)));
            }
            Challenge::Answer(answer) => body["challenge"] = json!(answer),
        }
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let answer = self.call("POST", &self.path("entry"), token, body).await;
        if answer.status == 200 {
            self.entry = answer.body.clone();
        }
        answer
    }

    pub fn entry_id(&self) -> &str {
        self.entry["entry_id"].as_str().unwrap_or_default()
    }

    pub async fn look_at_entry(&self) -> Answer {
        self.call("GET", &self.path("entry"), self.ticket(), String::new()).await
    }

    pub async fn wish(&self, item: &str, quantity: u32) -> Answer {
        let body = json!({"item": item, "quantity": quantity}).to_string();
        self.call("PUT", &self.path("entry"), self.ticket(), body).await
    }

    pub async fn withdraw(&self) -> Answer {
        self.call("DELETE", &self.path("entry"), self.ticket(), String::new()).await
    }

    pub async fn turn(&self, item: &str) -> Answer {
        self.call("POST", &self.path("turn"), self.ticket(), json!({"item": item}).to_string())
            .await
    }

    /// Waits for their turn.
    pub async fn order_url(&self, item: &str) -> String {
        let turn =
            until("a turn", || self.turn(item), |turn| turn.body["order_url"].is_string()).await;
        turn.text("order_url").to_owned()
    }

    pub async fn post(&self, order_url: &str, quantity: u32) -> Answer {
        self.call("POST", order_url, self.ticket(), json!({"quantity": quantity}).to_string()).await
    }

    /// Orders at their turn, and gives the first answer.
    pub async fn buy(&self, item: &str, quantity: u32) -> Answer {
        self.post(&self.order_url(item).await, quantity).await
    }

    pub async fn order(&self) -> Answer {
        self.call("GET", &self.path("order"), self.ticket(), String::new()).await
    }

    pub async fn cancel(&self) -> Answer {
        self.call("DELETE", &self.path("order"), self.ticket(), String::new()).await
    }

    /// Follows the link to a checkout that is the stack's own, and waits as its page would. Gives the
    /// session's address, or `None` if it led back to the sale.
    pub async fn press_pay(&self, link: &str) -> Option<String> {
        let path = &link[link.find("/api/").unwrap()..];
        let answer = persist(|| self.call("GET", path, "", String::new())).await;
        let location = answer.headers["location"].to_str().unwrap();
        (!location.contains("#checkout=")).then(|| location.to_owned())
    }

    pub async fn until_order(&self, state: &str) -> Answer {
        until(state, || self.order(), |order| order.text("state") == state).await
    }

    pub fn path(&self, step: &str) -> String {
        format!("/api/sales/{}/{step}", self.site.sale)
    }
}

/// Sends again after each `Retry-After`, as the contract allows.
pub async fn persist<F: Future<Output = Answer>>(send: impl Fn() -> F) -> Answer {
    let deadline = Instant::now() + PATIENCE * 3;
    loop {
        let answer = send().await;
        let Some(wait) = answer.retry_after() else { return answer };
        assert!(Instant::now() < deadline, "still told to come back: {answer:?}");
        sleep(wait).await;
    }
}

/// Looks until what it sees is as wanted.
pub async fn until<T: std::fmt::Debug, F: Future<Output = T>>(
    what: &str,
    look: impl Fn() -> F,
    wanted: impl Fn(&T) -> bool,
) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let seen = look().await;
        if wanted(&seen) {
            return seen;
        }
        assert!(Instant::now() < deadline, "waited in vain for {what}; last saw {seen:?}");
        sleep(Duration::from_millis(100)).await;
    }
}
