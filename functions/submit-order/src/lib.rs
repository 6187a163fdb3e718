//! Takes an order at an order URL, for an item that is sold first come.

mod reserve;

use api::OrderRequest;
use checkout::Checkout;
use domain::{
    ids::ItemId,
    order::Order,
    sale::{Phase, Sale},
    timing::ACCEPT_WITHIN,
};
use reserve::{Purchase, Reservation};
use runtime::{
    Clock, Environment, Function, HttpFunction, Problem, SettingError,
    http::{Origin, Reply, Request, StatusCode, TrustedProxy},
    metrics::Metric,
};
use sales::{Limiter, LiveSale, OrderQueue, Sales, Screening, sale_id};
use store::{AddressUse, Store};
use tokio::time::{Instant, timeout_at};

pub struct SubmitOrder {
    store: Store,
    queue: OrderQueue,
    sales: Sales,
    limiter: Limiter,
    checkout: Checkout,
    proxy: TrustedProxy,
    origin: Origin,
    clock: Clock,
}

impl Function for SubmitOrder {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            queue: OrderQueue::new(environment)?,
            sales: Sales::new(store.clone(), clock.clone()),
            limiter: Limiter::new(store.clone(), AddressUse::Order),
            checkout: Checkout::new(&environment.settings)?,
            proxy: TrustedProxy::new(&environment.settings)?,
            origin: Origin::new(&environment.settings)?,
            store,
            clock,
        })
    }
}

impl HttpFunction for SubmitOrder {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        let ["api", "sales", sale, "orders", item, tag] = request.path()[..] else {
            return Err(Problem::NotFound);
        };
        let deadline = Instant::now() + ACCEPT_WITHIN.unsigned_abs();
        let live = self.sales.live(&sale_id(sale)?).await?;
        let (sale, now) = (&live.sale, self.clock.now());
        let ticket = sale.verify_ticket(request.bearer()?, now).ok_or(Problem::BAD_TICKET)?;
        let id = sale.order_id(&ticket.contact.identifier);
        let granted =
            item.parse().ok().filter(|item: &ItemId| sale.key.verify_turn(id.buyer, item, tag));
        let item_index = granted
            .and_then(|item| sale.terms.item_index(&item))
            .ok_or(Problem::InvalidOrderUrl)?;
        let body: OrderRequest = request.json()?;
        let quantity = sale.terms.check_quantity(body.quantity)?;

        let purchase = Purchase { id, contact: ticket.contact, item_index, quantity };
        let attempt = timeout_at(deadline, self.attempt(&live, &purchase, &body, request)).await;
        let (status, order) =
            attempt.unwrap_or(Err(Problem::BUSY)).map_err(|problem| match problem {
                // The attempt may have been counted, and coming back sooner would only meet the limit.
                Problem::Busy(_) => problem.not_before(sale.terms.limits.buyer_interval),
                other => other,
            })?;
        if status == StatusCode::ACCEPTED {
            self.queue.send(std::slice::from_ref(&order.id)).await;
        }
        Ok(Reply::json(
            status,
            &self.checkout.view(&order.with_deadline_after_resume(sale), &self.origin.of(request)),
        ))
    }
}

impl SubmitOrder {
    async fn attempt(
        &self,
        live: &LiveSale,
        purchase: &Purchase,
        body: &OrderRequest,
        request: &Request,
    ) -> Result<(StatusCode, Order), Problem> {
        let (sale, now) = (&live.sale, self.clock.now());
        self.limiter.admit_attempt(sale, &purchase.id, self.proxy.address(request), now).await?;
        Metric::OrderAttempts.add(1);

        let reservation = match sale.phase(now) {
            Phase::Ended => Reservation::Refused(Problem::Ended),
            Phase::Paused => Reservation::Refused(Problem::Paused),
            // Another instance, which has seen the sale begin, gave out this URL a moment ago.
            Phase::Upcoming => Reservation::Refused(Problem::BUSY),
            Phase::Selling if let Some(refusal) = self.screen(sale, purchase).await? => {
                Reservation::Refused(refusal)
            }
            Phase::Selling if !is_as_seen(sale, purchase, body) => {
                Reservation::Refused(Problem::TermsChanged)
            }
            Phase::Selling => reserve::reserve(&self.store, live, purchase, &self.clock).await?,
        };
        match reservation {
            Reservation::Made(order) => Ok((StatusCode::ACCEPTED, *order)),
            // An order that the buyer already has outranks every refusal.
            Reservation::Refused(refusal) => {
                Ok((StatusCode::OK, self.store.order(&purchase.id).await?.ok_or(refusal)?))
            }
        }
    }

    /// The refusal for a buyer who has been blocked, or has won an earlier sale, since they entered.
    async fn screen(&self, sale: &Sale, purchase: &Purchase) -> Result<Option<Problem>, Problem> {
        let screening = Screening { store: &self.store, sales: &self.sales, sale };
        let checks = async {
            screening.check_not_excluded(&purchase.contact).await?;
            screening.check_not_winner(&purchase.contact).await
        };
        match checks.await {
            Err(refusal @ Problem::NotEligible(_)) => Ok(Some(refusal)),
            outcome => outcome.map(|()| None),
        }
    }
}

/// Whether the order would cost what the buyer says that they saw.
fn is_as_seen(sale: &Sale, purchase: &Purchase, seen: &OrderRequest) -> bool {
    let amount = sale.terms.items[purchase.item_index].price * u64::from(purchase.quantity);
    let currency = sale.terms.currency.code();
    seen.amount.is_none_or(|seen| seen == amount)
        && seen.currency.as_ref().is_none_or(|seen| seen.eq_ignore_ascii_case(currency))
}
