//! Stripe: sessions, payments and refunds, with its rate limit, its idempotency keys, and events that
//! come late, twice and in any order.

use std::{collections::BTreeMap, future::pending, sync::Arc};

use axum::http::{Method, Request};
use data_encoding::HEXLOWER;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use runtime::{
    WebError,
    web::{WebRequest, WebResponse},
};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{Endpoint, World, json_response, lock, pause};

pub const KEY: &str = "rk_test_simulated";
pub const WEBHOOK_SECRET: &str = "whsec_simulated0123456789abcdef";

/// Stripe's limit for one endpoint.
const CALLS_PER_SECOND: usize = 25;

type Form = BTreeMap<String, String>;
type Reply = (u16, Value);

#[derive(Default)]
pub struct Stripe {
    behaviour: Endpoint,
    calls: Vec<Timestamp>,
    /// The first request and answer with each idempotency key.
    replies: BTreeMap<String, (Form, Reply)>,
    pub sessions: Vec<Value>,
    pub refunds: Vec<Value>,
    /// Events that the stack has not yet answered with 200.
    pub undelivered: usize,
    /// As it does with an endpoint that is missing.
    pub sends_no_events: bool,
}

/// How a buyer's payment goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Means {
    Card,
    /// A bank's debit, which succeeds or fails some time after the session is complete.
    Slow {
        succeeds: bool,
    },
}

fn refusal(status: u16, kind: &str, code: &str) -> Reply {
    (status, json!({"error": {"type": kind, "code": code}}))
}

fn find<'a>(all: &'a mut [Value], field: &str, value: &str) -> Option<&'a mut Value> {
    all.iter_mut().find(|it| it[field] == value)
}

impl World {
    pub fn stripe(&self) -> std::sync::MutexGuard<'_, Stripe> {
        lock(&self.stripe)
    }

    pub fn set_stripe(&self, behaviour: Endpoint) {
        self.stripe().behaviour = behaviour;
    }

    /// Gives the payment's id, or `None` if the session's page no longer takes one.
    pub async fn pay_at_stripe(self: &Arc<Self>, url: &str, means: Means) -> Option<String> {
        let payment_id = format!("pi_{}", fastrand::u64(..));
        let change = |event, change: &dyn Fn(&mut Value)| {
            let session = find(&mut self.stripe().sessions, "url", url).map(|session| {
                change(session);
                session.clone()
            });
            self.tell(event, session.unwrap());
        };
        find(&mut self.stripe().sessions, "url", url).filter(|it| it["status"] == "open")?;
        change("checkout.session.completed", &|session| {
            session["status"] = "complete".into();
            session["payment_intent"] = payment_id.clone().into();
            session["payment_status"] = if means == Means::Card { "paid" } else { "unpaid" }.into();
            let address = json!({"line1": "1 Example Street", "city": "Köln", "postal_code": "50667", "country": "DE"});
            session["collected_information"] =
                json!({"shipping_details": {"name": "A. Buyer", "address": address}});
        });
        if let Means::Slow { succeeds } = means {
            pause(500..=8000).await;
            if succeeds {
                change("checkout.session.async_payment_succeeded", &|it| {
                    it["payment_status"] = "paid".into();
                });
            } else {
                change("checkout.session.async_payment_failed", &|_| ());
            }
        }
        Some(payment_id)
    }

    /// A refund as somebody makes one in the dashboard, which names no order.
    pub fn refund_at_stripe(self: &Arc<Self>, payment_id: &str, amount: Option<u64>) {
        self.refund(payment_id, amount, &json!({}));
    }

    /// Posts an event until the stack takes it, and perhaps once more.
    pub fn tell(self: &Arc<Self>, kind: &str, object: Value) {
        let mut event = json!({"id": format!("evt_{}", fastrand::u64(..)), "type": kind});
        event["data"]["object"] = object;
        if self.stripe().sends_no_events {
            return;
        }
        for _ in 0..1 + u8::from(self.mishap()) {
            self.stripe().undelivered += 1;
            let (world, body) = (self.clone(), event.to_string());
            tokio::spawn(async move {
                pause(if world.mishap() { 1000..=15_000 } else { 50..=500 }).await;
                while world
                    .site()
                    .send(signed_event(&body, WEBHOOK_SECRET, world.now()))
                    .await
                    .status
                    != 200
                {
                    pause(2000..=10_000).await;
                }
                world.stripe().undelivered -= 1;
            });
        }
    }

    pub(super) async fn serve_stripe(
        self: Arc<Self>,
        request: WebRequest,
    ) -> Result<WebResponse, WebError> {
        assert_eq!(request.headers()["authorization"], format!("Bearer {KEY}"));
        pause(50..=300).await;
        let mishaps = [Endpoint::Answers(500), Endpoint::Answers(429), Endpoint::Hangs];
        let mishap = self.mishap().then(|| fastrand::choice(mishaps).unwrap());
        let behaviour = mishap.unwrap_or(self.stripe().behaviour);
        let is_limited = {
            let calls = &mut self.stripe().calls;
            calls.retain(|&at| at > self.after(-1));
            let is_limited = calls.len() >= CALLS_PER_SECOND || behaviour == Endpoint::Answers(429);
            calls.extend((!is_limited).then(|| self.now()));
            is_limited
        };
        let (status, body) = if is_limited {
            refusal(429, "invalid_request_error", "rate_limit")
        } else {
            self.answer_once(&request, behaviour)
        };
        if behaviour == Endpoint::Hangs {
            return pending().await;
        }
        Ok(json_response(status, &body))
    }

    /// A key's first answer is given again, even a 500, which may or may not have had an effect.
    fn answer_once(self: &Arc<Self>, request: &WebRequest, behaviour: Endpoint) -> Reply {
        let text = request.uri().query().map_or(&request.body()[..], str::as_bytes);
        let form: Form = url::form_urlencoded::parse(text).into_owned().collect();
        let key = request.headers().get("idempotency-key").map(|key| key.to_str().unwrap());
        if let Some((first, reply)) = key.and_then(|key| self.stripe().replies.get(key).cloned()) {
            return if first == form { reply } else { refusal(400, "idempotency_error", "") };
        }
        let reply = match behaviour {
            Endpoint::Answers(status) => {
                if status == 500 && fastrand::bool() {
                    self.act(request, &form);
                }
                refusal(status, "api_error", "")
            }
            Endpoint::Works | Endpoint::Hangs => self.act(request, &form),
        };
        self.stripe().replies.extend(key.map(|key| (key.to_owned(), (form, reply.clone()))));
        reply
    }

    fn act(self: &Arc<Self>, request: &WebRequest, form: &Form) -> Reply {
        let path: Vec<_> = request.uri().path().split('/').skip(2).collect();
        let of_payment = |all: &[Value]| {
            let all = all.iter().filter(|it| it["payment_intent"] == form["payment_intent"]);
            (200, json!({"data": Vec::from_iter(all)}))
        };
        let metadata = json!({"flashsale_order": form.get("metadata[flashsale_order]")});
        match (request.method().clone(), &path[..]) {
            (Method::GET, ["checkout", "sessions"]) => of_payment(&self.stripe().sessions),
            (Method::GET, ["checkout", "sessions", id]) => {
                (200, find(&mut self.stripe().sessions, "id", id).unwrap().clone())
            }
            (Method::GET, ["refunds"]) => of_payment(&self.stripe().refunds),
            (Method::POST, ["refunds"]) => self.refund(&form["payment_intent"], None, &metadata),
            (Method::POST, ["checkout", "sessions"]) => {
                let item = |name| &form[&format!("line_items[0]{name}")];
                let [quantity, price] = ["[quantity]", "[price_data][unit_amount]"]
                    .map(|name| item(name).parse::<u64>().unwrap());
                let id = format!("cs_{}", fastrand::u64(..));
                let session = json!({
                    "id": id, "url": format!("https://checkout.stripe.invalid/{id}"), "status": "open",
                    "payment_status": "unpaid", "expires_at": self.after(86_400).as_second(),
                    "amount_total": quantity * price, "currency": item("[price_data][currency]"),
                    "locale": form["locale"], "metadata": metadata, "success_url": form["success_url"],
                });
                self.stripe().sessions.push(session.clone());
                (200, session)
            }
            (Method::POST, ["checkout", "sessions", id, "expire"]) => {
                let expired = find(&mut self.stripe().sessions, "id", id)
                    .filter(|it| it["status"] == "open")
                    .map(|session| {
                        session["status"] = "expired".into();
                        session.clone()
                    });
                expired
                    .inspect(|session| self.tell("checkout.session.expired", session.clone()))
                    .map_or(refusal(400, "invalid_request_error", ""), |session| (200, session))
            }
            _ => panic!("Stripe has no {path:?}"),
        }
    }

    /// Some are pending for a while.
    fn refund(self: &Arc<Self>, payment_id: &str, amount: Option<u64>, metadata: &Value) -> Reply {
        let session =
            find(&mut self.stripe().sessions, "payment_intent", payment_id).unwrap().clone();
        let left = session["amount_total"].as_u64().unwrap()
            - self.refunded_at_stripe(payment_id).iter().sum::<u64>();
        if left == 0 || session["payment_status"] != "paid" {
            return refusal(400, "invalid_request_error", "charge_already_refunded");
        }
        let (id, is_pending) = (format!("re_{}", fastrand::u64(..)), fastrand::u8(..4) == 0);
        let refund = json!({
            "id": id, "payment_intent": payment_id, "amount": amount.unwrap_or(left).min(left), "metadata": metadata,
            "currency": session["currency"], "status": if is_pending { "pending" } else { "succeeded" },
        });
        self.stripe().refunds.push(refund.clone());
        self.tell("refund.created", refund.clone());
        if is_pending {
            let world = self.clone();
            tokio::spawn(async move {
                pause(500..=5000).await;
                let done = find(&mut world.stripe().refunds, "id", &id).map(|refund| {
                    refund["status"] = "succeeded".into();
                    refund.clone()
                });
                world.tell("refund.updated", done.unwrap());
            });
        }
        (200, refund)
    }

    /// The amount of each refund of a payment.
    pub fn refunded_at_stripe(&self, payment_id: &str) -> Vec<u64> {
        let stripe = self.stripe();
        let own = stripe.refunds.iter().filter(|refund| refund["payment_intent"] == payment_id);
        own.map(|refund| refund["amount"].as_u64().unwrap()).collect()
    }
}

pub fn signed_event(body: &str, secret: &str, now: Timestamp) -> Request<String> {
    let (mac, time) = (Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap(), now.as_second());
    let signature =
        HEXLOWER.encode(&mac.chain_update(format!("{time}.{body}")).finalize().into_bytes());
    let request =
        Request::post("/api/stripe").header("stripe-signature", format!("t={time},v1={signature}"));
    request.body(body.into()).unwrap()
}
