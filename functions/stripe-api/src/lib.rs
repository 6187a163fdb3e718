//! Stripe in place of a shop's checkout and its callback: this sends a buyer to their order's
//! session, and takes Stripe's events.

mod events;
mod paying;
mod returning;

use checkout::LinkReader;
use jiff::SignedDuration;
use payments::Payments;
use runtime::{
    Clock, Environment, Function, HttpFunction, Problem, SettingError,
    http::{Origin, Reply, Request},
};
use sales::{Pages, Sales};
use store::Store;
use stripe::{ShipTo, Stripe, WebhookSecrets};

pub struct StripeApi {
    stripe: Stripe,
    secrets: Option<WebhookSecrets>,
    ship_to: ShipTo,
    links: LinkReader,
    origin: Origin,
    payments: Payments,
    sales: Sales,
    pages: Pages,
    store: Store,
    clock: Clock,
}

impl Function for StripeApi {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (settings, store, clock) =
            (&environment.settings, environment.store()?, environment.clock.clone());
        Ok(Self {
            stripe: Stripe::new(environment)?,
            secrets: WebhookSecrets::new(settings)?,
            ship_to: ShipTo::new(settings)?,
            links: LinkReader::new(settings)?,
            origin: Origin::new(settings)?,
            payments: Payments::new(store.clone(), clock.clone()),
            sales: Sales::new(store.clone(), clock.clone()),
            pages: Pages::new(store.clone()),
            store,
            clock,
        })
    }
}

impl HttpFunction for StripeApi {
    const ANSWER_WITHIN: SignedDuration = SignedDuration::from_secs(14);

    /// The account's other business can have large events, and refusing one would have Stripe
    /// disable the endpoint.
    const LARGEST_BODY: usize = 1024 * 1024;

    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        match (&request.path()[..], request.query("returned")) {
            (["api", "stripe", "checkout"], None) => self.send_to_checkout(request).await,
            (["api", "stripe", "checkout"], Some(order)) => self.take_back(&order).await,
            _ => self.take_event(request).await,
        }
    }
}
