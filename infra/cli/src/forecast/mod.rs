//! What a crowd will ask of AWS, and what that will cost. The benchmarks hold it against the
//! simulation's own count.

mod crowd;
mod mail;
mod partitions;
mod peak;
mod prices;
mod rounds;
mod serving;

use std::collections::BTreeMap;

pub use crowd::Audience;
use crowd::Crowd;
use domain::terms::Terms;
use local::template::TEMPLATE;
pub use mail::Mailing;
use partitions::NEW_TABLE_WRITE_UNITS;
use peak::Peak;
pub use prices::{Billable, Cost};
pub use rounds::Rounds;
use serde::Serialize;

pub const METHOD: &str = "\
The crowd opens the page and enters evenly, but at least a fifth of it in the last five minutes.
Each page stays open for two minutes, and after a draw everybody comes back once for the result.
Each winner takes one unit, and one in ten never pays. Prices are us-east-1 list prices with no free
tier. Not counted: data transfer, logs, alarms, WAF, and whatever scripts send beyond what a page
would. A table is warmed past its total load, since its keys fall unevenly on its partitions. Each
latecomer adds four write units while orders are at their peak; if you expect many, warm more. With
first_come, four in five ask within three seconds of the opening. Below the quotas advised for that,
they are throttled and keep asking, which costs more.";

/// Advice leaves this much room above the expected peak.
const HEADROOM: f64 = 1.2;

#[derive(Debug, Serialize)]
pub struct Forecast {
    pub buyers: u32,
    pub load: BTreeMap<&'static str, u64>,
    pub quotas: Vec<Need>,
    pub parameters: Vec<Need>,
    pub costs: Vec<Cost>,
    pub total_usd: f64,
    /// What no quota or parameter can mend.
    pub advice: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Need {
    pub name: &'static str,
    pub needed: u64,
    pub default: u64,
}

impl Forecast {
    pub fn new(terms: &Terms, audience: Audience) -> Self {
        let crowd = Crowd::new(terms, audience);
        let Peak { orders, raced_orders, route_requests, requests, warm_write_units, advice } =
            Peak::new(&crowd);
        let need =
            |name, needed: f64, default| Need { name, needed: needed.ceil() as u64, default };
        let parameter = |name, needed| {
            need(name, needed, TEMPLATE["Parameters"][name]["Default"].as_u64().unwrap_or_default())
        };
        let [entries, route_requests, requests] =
            [crowd.entries_per_second, route_requests, requests].map(|peak| peak * HEADROOM);
        let warming = |name, default| Need { name, needed: warm_write_units, default };
        let costs =
            Billable { warm_write_units: warm_write_units as f64, ..crowd.billable() }.costs();
        Self {
            buyers: audience.buyers,
            load: BTreeMap::from([
                ("Entries a second, at the peak", crowd.entries_per_second.ceil() as u64),
                ("Order attempts in all", crowd.attempts.ceil() as u64),
                ("Orders a second, at the peak", orders.ceil() as u64),
                ("Orders in all", crowd.orders.ceil() as u64),
                ("Requests for the page and the status, in all", crowd.public_requests() as u64),
            ]),
            quotas: vec![
                need("API Gateway requests a second (10,000 in older regions)", requests, 2500),
                // Lambda allows ten requests a second for each unit of concurrency.
                need(
                    "Lambda concurrent executions (as few as 10 if new)",
                    requests / 10.0 + 12.0,
                    1000,
                ),
                warming("DynamoDB write units a second, for a table", 40_000),
            ],
            parameters: vec![
                parameter("EntriesPerSecond", entries),
                parameter("OrdersPerSecond", raced_orders * 2.0),
                parameter("RequestsPerSecond", route_requests),
                parameter("ServingMemory", crowd.serving_megabytes()),
                warming("WarmWriteUnits", NEW_TABLE_WRITE_UNITS),
            ],
            total_usd: costs.iter().map(|cost| cost.usd).sum(),
            costs,
            advice,
        }
    }
}
