//! The documents that are the same for everyone: a sale's status, the record of its draw, and the
//! server's time.

mod draw;

use api::{ServerTime, Status};
use draw::DrawDocuments;
use runtime::{
    Clock, Environment, Function, HttpFunction, Problem, SettingError,
    http::{Reply, Request, cache_control},
};
use sales::{Pages, Sales, sale_id};

pub struct SaleApi {
    sales: Sales,
    pages: Pages,
    draws: DrawDocuments,
    clock: Clock,
}

impl Function for SaleApi {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (store, clock) = (environment.store()?, environment.clock.clone());
        Ok(Self {
            sales: Sales::new(store.clone(), clock.clone()),
            pages: Pages::new(store.clone()),
            draws: DrawDocuments::new(store, clock.clone()),
            clock,
        })
    }
}

impl HttpFunction for SaleApi {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        let path = request.path();
        let (sale, document) = match &path[..] {
            ["api", "time"] => {
                return Ok(Reply::ok(&ServerTime { now_ms: self.clock.now().as_millisecond() }));
            }
            ["api", "sales", sale, document @ ..] => (sale, document),
            _ => return Err(Problem::NotFound),
        };
        let live = self.sales.live(&sale_id(sale)?).await?;
        match document {
            [] => {
                let page = self.pages.of(&live.sale).await?;
                let status = Status::new(&live.sale, &page, &live.snapshot, self.clock.now());
                Ok(Reply::ok(&status).cached(cache_control::ONE_SECOND))
            }
            ["draw"] => self.draws.record(&live).await,
            ["draw", "passed", number] => self.draws.passed_over(&live, page_number(number)?).await,
            ["draw", number] => self.draws.part(&live.sale, page_number(number)?).await,
            _ => Err(Problem::NotFound),
        }
    }
}

/// A number has one spelling, so that nobody can get round the CDN's cache with leading zeros.
fn page_number(segment: &str) -> Result<u32, Problem> {
    segment
        .parse()
        .ok()
        .filter(|number: &u32| number.to_string() == segment)
        .ok_or(Problem::NotFound)
}
