//! A sale's status, the same for everyone, and the server's time.

use domain::{
    ids::{ItemId, SaleId},
    money::Currency,
    snapshot::State,
};
use jiff::Timestamp;
use runtime::{
    Clock, Environment, Function, HttpFunction, Live, Problem, Sales, SettingError,
    http::{Reply, Request},
};
use serde::Serialize;
use serde_json::json;

pub struct SaleStatus {
    sales: Sales,
    clock: Clock,
}

impl Function for SaleStatus {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let clock = environment.clock.clone();
        Ok(Self { sales: Sales::new(environment.store()?, clock.clone()), clock })
    }
}

impl HttpFunction for SaleStatus {
    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        match request.path()[..] {
            ["api", "time"] => Ok(Reply::ok(&json!({"now_ms": self.clock.now().as_millisecond()}))),
            ["api", "sales", sale] => {
                let live = self.sales.live(&Sales::id(sale)?).await?;
                Ok(Reply::ok(&Status::new(&live, self.clock.now())).cached("public, max-age=1"))
            }
            _ => Err(Problem::NotFound),
        }
    }
}

#[derive(Serialize)]
pub struct Status<'a> {
    pub id: &'a SaleId,
    pub title: &'a str,
    pub state: State,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub currency: Currency,
    pub max_per_buyer: u32,
    pub items: Vec<ItemStatus<'a>>,
    pub line: Line,
}

#[derive(Serialize)]
pub struct ItemStatus<'a> {
    pub id: &'a ItemId,
    pub name: &'a str,
    pub price: u64,
    pub stock: u32,
    pub left: u32,
    pub sold_out: bool,
    pub admitted: u32,
    pub per_second: u32,
}

#[derive(Serialize)]
pub struct Line {
    pub entered: u32,
    pub drawn: Option<u32>,
    /// The fastest that a front can move, which tells a page how long it can safely sleep.
    pub most_per_second: u32,
    pub as_of: Timestamp,
}

impl<'a> Status<'a> {
    pub fn new(Live { sale, snapshot, .. }: &'a Live, now: Timestamp) -> Self {
        let terms = &sale.terms;
        let items = terms.items.iter().enumerate().map(|(index, item)| {
            let seen = snapshot.items.get(index);
            let front = seen.map(|seen| seen.front).unwrap_or_default();
            ItemStatus {
                id: &item.id,
                name: &item.name,
                price: item.price,
                stock: item.stock,
                left: snapshot.left(sale, index),
                sold_out: seen.is_some_and(|seen| seen.is_sold_out()),
                admitted: front.admitted,
                per_second: front.per_second,
            }
        });
        Self {
            id: &terms.id,
            title: &terms.title,
            state: snapshot.state(sale, now),
            starts_at: terms.starts_at,
            ends_at: sale.ends_at(),
            currency: terms.currency,
            max_per_buyer: terms.max_per_buyer,
            items: items.collect(),
            line: Line {
                entered: snapshot.tally.entered(),
                drawn: sale.opening.as_ref().map(|opening| opening.drawn),
                most_per_second: terms.limits.orders_per_second,
                as_of: snapshot.as_of,
            },
        }
    }
}
