//! Shows a buyer their order, and lets them cancel it while it is unpaid.

use checkout::Checkout;
use domain::order::{Order, OrderState};
use runtime::{
    Clock, Environment, Function, HttpFunction, Problem, SettingError,
    http::{Method, Origin, Reply, Request},
};
use sales::{Sales, sale_id};
use store::Store;

pub struct OrderApi {
    store: Store,
    sales: Sales,
    checkout: Checkout,
    origin: Origin,
    clock: Clock,
}

impl Function for OrderApi {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            checkout: Checkout::new(&environment.settings)?,
            origin: Origin::new(&environment.settings)?,
            store,
            clock,
        })
    }
}

impl HttpFunction for OrderApi {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        let ["api", "sales", sale, "order"] = request.path()[..] else {
            return Err(Problem::NotFound);
        };
        let sale = self.sales.sale(&sale_id(sale)?).await?;
        let ticket =
            sale.verify_ticket(request.bearer()?, self.clock.now()).ok_or(Problem::BAD_TICKET)?;
        let id = sale.order_id(&ticket.contact.identifier);
        let mut order = self.store.order(&id).await?.ok_or(Problem::NoOrder)?;

        if request.method() == Method::DELETE {
            order = self.store.change_order(order, Order::cancelled_by_buyer).await?;
            if order.state != OrderState::Cancelled {
                return Err(Problem::NotCancellable);
            }
        }
        Ok(Reply::ok(
            &self.checkout.view(&order.with_deadline_after_resume(&sale), &self.origin.of(request)),
        ))
    }
}
