//! What happens when a buyer presses Pay.

use std::time::Duration;

use domain::{
    ids::OrderId,
    language::Language,
    order::{Order, OrderState},
};
use runtime::{
    Problem,
    http::{Reply, Request, waiting_page},
    metrics,
};
use store::StoreError;
use stripe::{NewSession, StripeError};

use crate::StripeApi;

impl StripeApi {
    pub(crate) async fn send_to_checkout(&self, request: &Request) -> Result<Reply, Problem> {
        let id = request.query("order").and_then(|token| self.links.order_id(&token));
        let id =
            id.ok_or(Problem::Unauthenticated("This is not a link to an order's checkout."))?;
        let language = request.language(request.query("language").as_deref());
        let page_url = format!("{}/s/{}", self.origin.of(request), id.sale);
        match self.destination(&id, &language, &page_url).await.inspect_err(metrics::report) {
            Ok(Some(url)) => Ok(Reply::redirect(&url)?),
            Ok(None) | Err(_) => Ok(waiting_page(&language, Duration::ZERO)),
        }
    }

    /// The order's session, or the sale's page if it cannot be paid. `None` is to wait.
    async fn destination(
        &self,
        id: &OrderId,
        language: &Language,
        page_url: &str,
    ) -> store::Result<Option<String>> {
        let back = Some(format!("{page_url}#checkout=left"));
        let Some(mut order) = self.store.order(id).await? else { return Ok(back) };
        let attempt = order.checkout.attempt;
        if order.checkout.session.as_ref().is_some_and(|it| it.expires_at <= self.clock.now()) {
            order = self.store.change_order(order, |order| order.without_attempt(attempt)).await?;
        }
        if order.state == OrderState::Unpaid && order.checkout.session.is_none() {
            order = self.open_session(order, language, page_url).await?;
        }
        Ok(match order.state {
            OrderState::Unpaid => order.checkout.session.map(|session| session.url),
            _ => back,
        })
    }

    /// The session is stored only if the order is still unpaid. So the event of its expiry either
    /// knows of the session, or nobody has ever been given its address.
    async fn open_session(
        &self,
        order: Order,
        language: &Language,
        page_url: &str,
    ) -> store::Result<Order> {
        let attempt = order.checkout.attempt;
        if self.secrets.is_none() {
            metrics::fault(&"nobody is sent to Stripe until the secret of its webhook is set");
            return self.hold(order).await;
        }
        let request = self.new_session(&order, language, page_url).await?;
        let created = self.stripe.create_session(&request).await;
        let error =
            match created.and_then(|session| session.to_keep().ok_or(StripeError::Unreadable)) {
                Ok(session) => {
                    return self
                        .store
                        .change_order(order, |order| order.with_session(attempt, &session))
                        .await;
                }
                Err(error) => error,
            };
        let cause = format!("the order {} has no session yet: {error}", order.id);
        if error.is_passing() {
            tracing::warn!("{cause}")
        } else {
            metrics::fault(&cause)
        }
        let order = self.hold(order).await?;
        if matches!(error, StripeError::Busy(_)) {
            return Ok(order);
        }
        // Another press of Pay may have got its session meanwhile, and that one stands.
        let give_up = |order: &Order| {
            order.without_attempt(attempt).filter(|_| order.checkout.session.is_none())
        };
        self.store.change_order(order, give_up).await
    }

    async fn hold(&self, order: Order) -> store::Result<Order> {
        let now = self.clock.now();
        self.store.change_order(order, |order| order.held_for_provider(now)).await
    }

    async fn new_session<'a>(
        &'a self,
        order: &'a Order,
        language: &'a Language,
        page_url: &str,
    ) -> store::Result<NewSession<'a>> {
        let sale = self.sales.sale(&order.id.sale).await.map_err(StoreError::from)?;
        let (page, terms) = (self.pages.of(&sale).await?, &sale.terms);
        let item = terms.item_index(&order.item).map(|index| &terms.items[index]);
        let name = item.map_or(order.item.as_str(), |item| page.name_for(language, item));
        Ok(NewSession {
            order,
            product: format!("{} · {name}", page.title_for(language, terms)),
            language,
            ship_to: &self.ship_to,
            success_url: format!("{page_url}#checkout=done"),
            cancel_url: format!("{page_url}#checkout=left"),
        })
    }
}
