//! What happens when a buyer presses Pay.

use std::time::Duration;

use domain::{
    ids::OrderId,
    language::Language,
    order::{Order, OrderState},
};
use runtime::{
    Problem,
    http::{Holdup, Reply, Request, waiting_page},
    metrics,
};
use store::StoreError;
use stripe::{NewSession, StripeError};

use crate::StripeApi;

/// Between tries while only the operator can help.
const REST_IN_OUTAGE: Duration = Duration::from_secs(20);

enum Destination {
    /// The order's session, or the sale's page if the order cannot be paid.
    Url(String),
    Wait(Holdup),
}

impl StripeApi {
    pub(crate) async fn send_to_checkout(&self, request: &Request) -> Result<Reply, Problem> {
        let id = request.query("order").and_then(|token| self.links.order_id(&token));
        let id =
            id.ok_or(Problem::Unauthenticated("This is not a link to an order's checkout."))?;
        let language = request.language(request.query("language").as_deref());
        let origin = self.origin.of(request);
        let destination = self.destination(&id, &language, &origin).await;
        match destination.inspect_err(metrics::report).unwrap_or(Destination::Wait(Holdup::Crowd)) {
            Destination::Url(url) => Ok(Reply::redirect(&url)?),
            Destination::Wait(Holdup::Crowd) => {
                Ok(waiting_page(Holdup::Crowd, &language, Duration::ZERO))
            }
            Destination::Wait(outage) => Ok(waiting_page(outage, &language, REST_IN_OUTAGE)),
        }
    }

    async fn destination(
        &self,
        id: &OrderId,
        language: &Language,
        origin: &str,
    ) -> store::Result<Destination> {
        let back = Destination::Url(page_url(origin, id));
        let Some(mut order) = self.store.order(id).await? else { return Ok(back) };
        let attempt = order.checkout.attempt;
        if order.checkout.session.as_ref().is_some_and(|it| it.expires_at <= self.clock.now()) {
            order = self.store.change_order(order, |order| order.without_attempt(attempt)).await?;
        }
        let mut holdup = Holdup::Crowd;
        if order.state == OrderState::Unpaid && order.checkout.session.is_none() {
            (order, holdup) = self.open_session(order, language, origin).await?;
        }
        Ok(match (order.state, order.checkout.session) {
            (OrderState::Unpaid, Some(session)) => Destination::Url(session.url),
            (OrderState::Unpaid, None) => Destination::Wait(holdup),
            _ => back,
        })
    }

    /// The session is stored only if the order is still unpaid. So the event of its expiry either
    /// knows of the session, or nobody has ever been given its address. Also gives what to tell
    /// a buyer whose order still has no session.
    async fn open_session(
        &self,
        order: Order,
        language: &Language,
        origin: &str,
    ) -> store::Result<(Order, Holdup)> {
        let attempt = order.checkout.attempt;
        if self.secrets.is_none() {
            metrics::fault(&"nobody is sent to Stripe until the secret of its webhook is set");
            return Ok((self.hold(order).await?, Holdup::NoPayments));
        }
        let request = self.new_session(&order, language, origin).await?;
        let created = self.stripe.create_session(&request).await;
        let error =
            match created.and_then(|session| session.to_keep().ok_or(StripeError::Unreadable)) {
                Ok(session) => {
                    let keep = |order: &Order| order.with_session(attempt, &session);
                    return Ok((self.store.change_order(order, keep).await?, Holdup::Crowd));
                }
                Err(error) => error,
            };
        let cause = format!("the order {} has no session yet: {error}", order.id);
        let holdup = if error.is_passing() {
            tracing::warn!("{cause}");
            Holdup::Crowd
        } else {
            metrics::fault(&cause);
            Holdup::NoPayments
        };
        let order = self.hold(order).await?;
        if matches!(error, StripeError::Busy(_)) {
            return Ok((order, holdup));
        }
        // Another press of Pay may have got its session meanwhile, and that one stands.
        let give_up = |order: &Order| {
            order.without_attempt(attempt).filter(|_| order.checkout.session.is_none())
        };
        Ok((self.store.change_order(order, give_up).await?, holdup))
    }

    async fn hold(&self, order: Order) -> store::Result<Order> {
        let now = self.clock.now();
        self.store.change_order(order, |order| order.held_for_provider(now)).await
    }

    async fn new_session<'a>(
        &'a self,
        order: &'a Order,
        language: &'a Language,
        origin: &str,
    ) -> store::Result<NewSession<'a>> {
        let sale = self.sales.sale(&order.id.sale).await.map_err(StoreError::from)?;
        let (page, terms) = (self.pages.of(&sale).await?, &sale.terms);
        let name = page.name_for(language, terms, &order.item);
        Ok(NewSession {
            order,
            product: format!("{} · {name}", page.title_for(language, terms)),
            language,
            ship_to: &self.ship_to,
            success_url: format!("{origin}/api/stripe/checkout?returned={}", order.id),
            cancel_url: page_url(origin, &order.id),
        })
    }
}

/// For a buyer who has not paid.
fn page_url(origin: &str, order: &OrderId) -> String {
    format!("{origin}/s/{}#checkout=left", order.sale)
}
