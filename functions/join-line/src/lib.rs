//! The line: a buyer enters once, and asks for an order URL when their turn has come.

mod entry;
mod jwks;
mod login;
mod turn;

use domain::{ids::OrderId, line::Standing};
use login::Login;
use runtime::{
    Clock, Environment, Function, HttpFunction, Limiter, Memory, Problem, Sales, SettingError,
    http::{Edge, Reply, Request},
};
use store::{AddressUse, Store};

const BUYERS_REMEMBERED: usize = 10_000;

pub struct JoinLine {
    store: Store,
    sales: Sales,
    login: Login,
    limiter: Limiter,
    edge: Edge,
    clock: Clock,
    /// `None` for a buyer who was found not to have entered.
    standings: Memory<OrderId, Option<Standing>>,
}

impl Function for JoinLine {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            login: Login::new(&environment.settings)?,
            limiter: Limiter::new(store.clone(), AddressUse::Entry),
            edge: Edge::new(&environment.settings)?,
            standings: Memory::new(BUYERS_REMEMBERED),
            store,
            clock,
        })
    }
}

impl HttpFunction for JoinLine {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        let ["api", "sales", sale, step] = request.path()[..] else {
            return Err(Problem::NotFound);
        };
        let live = self.sales.live(&Sales::id(sale)?).await?;
        match step {
            "entry" => self.enter(&live, request).await,
            "turn" => turn::answer(&live, request, self.clock.now()),
            _ => Err(Problem::NotFound),
        }
    }
}
