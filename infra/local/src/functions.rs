//! The functions' real handlers, run in this process and fed events as JSON text, as Lambda would.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use anyhow::{Result, anyhow, bail};
use futures::future::BoxFuture;
use lambda_http::{Body, Response};
use runtime::{Environment, EventFunction, Function, HttpFunction, HttpService};
use serde_json::Value;

type Handler<T> = Arc<dyn Fn(String) -> BoxFuture<'static, Result<T>> + Send + Sync>;

/// One copy of a function, with a memory of its own.
#[derive(Clone)]
pub enum Instance {
    Http(Handler<Response<Body>>),
    Events(Handler<Value>),
}

impl Instance {
    pub fn start(name: &str, environment: &Environment) -> Result<Self> {
        match name {
            "sale-api" => Self::http::<sale_api::SaleApi>(environment),
            "storefront" => Self::http::<storefront::Storefront>(environment),
            "entry-api" => Self::http::<entry_api::EntryApi>(environment),
            "submit-order" => Self::http::<submit_order::SubmitOrder>(environment),
            "order-api" => Self::http::<order_api::OrderApi>(environment),
            "record-payment" => Self::http::<record_payment::RecordPayment>(environment),
            "draw-sale" => Self::events::<draw_sale::DrawSale>(environment),
            "serve-lines" => Self::events::<serve_lines::ServeLines>(environment),
            "write-orders" => Self::events::<write_orders::WriteOrders>(environment),
            "sweep-sales" => Self::events::<sweep_sales::SweepSales>(environment),
            "publish-events" => Self::events::<publish_events::PublishEvents>(environment),
            "oidc-login" => Self::http::<oidc_login::OidcLogin>(environment),
            "stripe-api" => Self::http::<stripe_api::StripeApi>(environment),
            "stripe-worker" => Self::events::<stripe_worker::StripeWorker>(environment),
            "send-mail" => Self::events::<send_mail::SendMail>(environment),
            "send-webhooks" => Self::events::<send_webhooks::SendWebhooks>(environment),
            _ => bail!("the template has a function {name} that is not built in"),
        }
    }

    pub async fn request(&self, event: &Value) -> Result<Response<Body>> {
        let Self::Http(handler) = self else { bail!("this function serves no route") };
        handler(event.to_string()).await
    }

    pub async fn deliver(&self, event: &Value) -> Result<Value> {
        let Self::Events(handler) = self else { bail!("this function serves only routes") };
        handler(event.to_string()).await
    }

    fn http<F: HttpFunction>(environment: &Environment) -> Result<Self> {
        let service = Arc::new(HttpService::<F>::start(environment)?);
        Ok(Self::Http(Arc::new(move |event| {
            let service = service.clone();
            Box::pin(
                async move { Ok(service.respond(lambda_http::request::from_str(&event)?).await) },
            )
        })))
    }

    fn events<F: EventFunction>(environment: &Environment) -> Result<Self> {
        let function = Arc::new(F::start(environment)?);
        Ok(Self::Events(Arc::new(move |event| {
            let function = function.clone();
            Box::pin(async move {
                let answer = function.handle(serde_json::from_str(&event)?).await;
                Ok(serde_json::to_value(answer.map_err(|error| anyhow!(error))?)?)
            })
        })))
    }
}

/// All copies of one function, which take turns. Unlike Lambda's, each may serve several requests
/// at once, so that even one copy lets buyers race.
pub(crate) struct Fleet {
    instances: Vec<Instance>,
    turn: AtomicUsize,
}

impl Fleet {
    pub fn new(instances: Vec<Instance>) -> Self {
        Self { instances, turn: AtomicUsize::new(0) }
    }

    pub fn next(&self) -> &Instance {
        &self.instances[self.turn.fetch_add(1, Ordering::Relaxed) % self.instances.len()]
    }
}
