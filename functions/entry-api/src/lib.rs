//! A buyer's entry: making it, reading it, changing its wish and withdrawing it. Also their turn to
//! order an item that is sold first come.

mod admission;
mod caller;
mod entry;
mod identity;
mod jwks;
mod keys;
mod login;
mod refusals;
mod save;
mod turn;
mod view;
mod wish;

use std::time::Duration;

use api::EntryView;
use challenge::Verifier;
use domain::{
    ids::{AccountId, SaleId},
    sale::{Phase, Sale},
};
use login::Login;
use refusals::Refusals;
use runtime::{
    BoundedCache, Clock, Environment, Function, HttpFunction, Problem, SettingError,
    http::{Method, Reply, Request, TrustedProxy},
    settings,
};
use sales::{Limiter, Lists, Sales, Screening, sale_id};
use store::{AddressUse, Store};

const NEWCOMERS_REMEMBERED: usize = 10_000;

/// What is left of the time to answer goes to noting that the entry was turned away.
const ENTER_WITHIN: Duration = Duration::from_millis(2500);

pub struct EntryApi {
    store: Store,
    sales: Sales,
    lists: Lists,
    login: Login,
    challenges: Option<Verifier>,
    limiter: Limiter,
    refusals: Refusals,
    proxy: TrustedProxy,
    /// Otherwise an address is kept only where it is what tells buyers apart.
    sends_mail: bool,
    clock: Clock,
    /// Accounts that were last refused by their address's limit, and so are known not to have entered.
    newcomers: BoundedCache<AccountId, ()>,
}

impl Function for EntryApi {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            lists: Lists::new(store.clone()),
            login: Login::new(environment)?,
            challenges: Verifier::new(environment)?,
            limiter: Limiter::new(store.clone(), AddressUse::Entry),
            refusals: Refusals::new(store.clone(), clock.clone()),
            proxy: TrustedProxy::new(&environment.settings)?,
            sends_mail: environment.settings.optional(settings::MAIL_FROM).is_some(),
            newcomers: BoundedCache::new(NEWCOMERS_REMEMBERED),
            store,
            clock,
        })
    }
}

impl HttpFunction for EntryApi {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        match request.path()[..] {
            ["api", "sales", sale, "entry"] => {
                let id = sale_id(sale)?;
                let answer = tokio::time::timeout(ENTER_WITHIN, self.entry(&id, request)).await;
                let answer = answer.unwrap_or(Err(Problem::BUSY));
                if let Some(problem) =
                    answer.as_ref().err().filter(|_| request.method() != Method::GET)
                {
                    self.refusals.note(&id, problem, self.sales.live(&id)).await;
                }
                Ok(Reply::ok(&answer?))
            }
            ["api", "sales", sale, "turn"] => {
                let live = self.sales.live(&sale_id(sale)?).await?;
                Ok(Reply::ok(&self.turn(&live, request).await?))
            }
            _ => Err(Problem::NotFound),
        }
    }
}

impl EntryApi {
    async fn entry(&self, id: &SaleId, request: &Request) -> Result<EntryView, Problem> {
        let live = self.sales.live(id).await?;
        let caller = self.caller(&live.sale, request).await?;
        // Logging in after the end still finds an entry, and through it an order.
        if caller.change.is_some() && caller.claims.is_none() && self.has_ended(&live.sale) {
            return Err(Problem::Ended);
        }
        self.update_entry(live, &caller).await
    }

    fn has_ended(&self, sale: &Sale) -> bool {
        sale.phase(self.clock.now()) == Phase::Ended
    }

    fn screening<'a>(&'a self, sale: &'a Sale) -> Screening<'a> {
        Screening { store: &self.store, sales: &self.sales, sale }
    }
}
