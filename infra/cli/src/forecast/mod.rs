//! What a crowd will ask of AWS, and what that will cost. The benchmarks hold it against the
//! simulation's own count.

mod crowd;
mod mail;
mod prices;
mod rounds;

use std::collections::BTreeMap;

use crowd::{ARRIVAL_SECONDS, CALLS_PER_ATTEMPT, CALLS_PER_ORDER, Crowd, WRITES_PER_ENTRY};
use domain::terms::{Admission, Terms};
use local::template::TEMPLATE;
pub use mail::Mailing;
pub use prices::{Billable, Cost};
pub use rounds::Rounds;
use serde::Serialize;

pub const METHOD: &str = "\
The crowd opens the page and enters evenly over the five minutes before the start, through the CDN.
Each page stays open for two minutes, and after a draw everybody comes back once for the result.
Each winner takes one unit, and one in ten never pays. Prices are us-east-1 list prices with no free
tier. Not counted: data transfer, logs, alarms, WAF, warm throughput, and whatever scripts send
beyond what a page would. Each latecomer adds four write units while orders are at their peak; if
you expect many, warm more. With first_come, four in five ask within three seconds of the opening.
Below the quotas advised for that, they are throttled and keep asking, which costs more.";

const RUSH_SECONDS: f64 = 3.0;

/// Advice leaves this much room above the expected peak.
const HEADROOM: f64 = 1.2;

/// The transaction, and the closing of the hold.
const LEDGER_WRITES_PER_ORDER: f64 = 6.0;

/// An order that is placed at its URL is also counted against two limits.
const LEDGER_WRITES_PER_RACED_ORDER: f64 = LEDGER_WRITES_PER_ORDER + 2.0;

#[derive(Debug, Serialize)]
pub struct Forecast {
    pub buyers: u32,
    pub load: BTreeMap<&'static str, u64>,
    pub quotas: Vec<Need>,
    pub parameters: Vec<Need>,
    pub costs: Vec<Cost>,
    pub total_usd: f64,
}

#[derive(Debug, Serialize)]
pub struct Need {
    pub name: &'static str,
    pub needed: u64,
    pub default: u64,
}

impl Forecast {
    pub fn new(terms: &Terms, buyers: u32) -> Self {
        let crowd = Crowd::new(terms, buyers);
        let entries = crowd.buyers / ARRIVAL_SECONDS;
        let orders = crowd.orders.min(terms.limits.orders_per_second.into());
        let rush = crowd.attempts / RUSH_SECONDS;
        // In a draw the stack makes the orders itself, so none comes through the gateway.
        let (raced_orders, writes_per_order) = match terms.admission {
            Admission::Draw => (0.0, LEDGER_WRITES_PER_ORDER),
            Admission::FirstCome => (orders, LEDGER_WRITES_PER_RACED_ORDER),
        };
        let ordering = orders * CALLS_PER_ORDER + raced_orders * CALLS_PER_ATTEMPT;
        let requests = entries.max(ordering).max(rush * CALLS_PER_ATTEMPT);
        let writes = (entries * WRITES_PER_ENTRY).max(orders * writes_per_order);
        let need = |name, peak: f64, default| Need {
            name,
            needed: (peak * HEADROOM).ceil() as u64,
            default,
        };
        let parameter = |name, peak| {
            need(name, peak, TEMPLATE["Parameters"][name]["Default"].as_u64().unwrap_or_default())
        };
        let costs = crowd.billable().costs();
        Self {
            buyers,
            load: BTreeMap::from([
                ("Entries a second", entries.ceil() as u64),
                ("Order attempts in all", crowd.attempts.ceil() as u64),
                ("Orders a second, at the peak", orders.ceil() as u64),
                ("Orders in all", crowd.orders.ceil() as u64),
                ("Status polls at the CDN, in all", crowd.polls as u64),
            ]),
            quotas: vec![
                need("API Gateway requests a second (10,000 in older regions)", requests, 2500),
                // Lambda allows ten requests a second for each unit of concurrency.
                need(
                    "Lambda concurrent executions (as few as 10 if new)",
                    requests / 10.0 + 10.0,
                    1000,
                ),
                need("DynamoDB write units a second, for a table", writes, 40_000),
            ],
            parameters: vec![
                parameter("EntriesPerSecond", entries),
                parameter("OrdersPerSecond", raced_orders * 2.0 / HEADROOM),
                parameter("RequestsPerSecond", rush.max(orders * 2.0)),
                parameter("RequestBurst", orders),
                // What a new table takes unwarmed.
                need("WarmWriteUnits", writes, 4000),
            ],
            total_usd: costs.iter().map(|cost| cost.usd).sum(),
            costs,
        }
    }
}
