//! Shows a buyer their order, and lets them cancel it while it is unpaid.

use domain::order::{Order, OrderState};
use runtime::{
    Checkout, Clock, Environment, Function, HttpFunction, Problem, Sales, SettingError,
    http::{Edge, Method, Reply, Request},
};
use store::Store;

pub struct OrderStatus {
    store: Store,
    sales: Sales,
    checkout: Checkout,
    edge: Edge,
    clock: Clock,
}

impl Function for OrderStatus {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            checkout: Checkout::new(&environment.settings)?,
            edge: Edge::new(&environment.settings)?,
            store,
            clock,
        })
    }
}

impl HttpFunction for OrderStatus {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        let ["api", "sales", sale, "order"] = request.path()[..] else {
            return Err(Problem::NotFound);
        };
        let sale = self.sales.sale(&Sales::id(sale)?).await?;
        let ticket = sale
            .verify_ticket(request.bearer()?, self.clock.now())
            .ok_or(Problem::Unauthenticated)?;
        let id = sale.order_id(&ticket.contact.phone);
        let mut order = self.store.order(&id).await?.ok_or(Problem::NoOrder)?;

        if request.method() == Method::DELETE {
            order = self.store.change_order(order, Order::cancelled_by_buyer).await?;
            if order.state != OrderState::Cancelled {
                return Err(Problem::NotCancellable);
            }
        }
        Ok(Reply::ok(&self.checkout.view(&order.under(&sale), &self.edge, request)))
    }
}
