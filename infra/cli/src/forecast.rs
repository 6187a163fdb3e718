//! What a crowd will ask of AWS, and what that will cost. The benchmarks hold it against the
//! simulation's own count.

use std::collections::BTreeMap;

use domain::sale::{Admission, Terms};
use local::template::TEMPLATE;
use serde::Serialize;

use crate::page_model::Wait;

pub const METHOD: &str = "\
The crowd opens the page and enters evenly over the five minutes before the start, through the CDN.
Four in five stay, and keep the page open until it sells out. Each winner takes one unit, and one
in ten never pays. Prices are us-east-1 list prices with no free tier. Not counted: data transfer,
logs, alarms, WAF, warm throughput, and whatever scripts send beyond what a page would.
Each latecomer adds three write units while orders are at their peak; if you expect many, warm more.
With first_come, all who stay ask within three seconds. Below the quotas advised for that, they are
throttled and keep asking, which costs more.";

const ARRIVAL_SECONDS: f64 = 300.0;
const STAYING: f64 = 0.8;
const NOT_PAYING: f64 = 0.1;
const RUSH_SECONDS: f64 = 3.0;

/// Advice leaves this much room above the expected peak.
const HEADROOM: f64 = 1.2;

/// A function's time for one request, nearly all of it spent waiting for DynamoDB.
const SECONDS_PER_CALL: f64 = 0.04;

/// Through the CDN: the page before and after logging in, each time with the clock and the status,
/// its assets, and the entry.
const REQUESTS_PER_VISIT: f64 = 2.0 * 3.0 + 7.0 + 1.0;

/// The turn, the order, two looks at it, and the shop's callback.
const CALLS_PER_ORDER: f64 = 5.0;

const WRITES_PER_ENTRY: f64 = 3.0;
const WRITES_PER_ORDER: f64 = 15.0;

/// The two limits, the transaction, and the closing of the hold.
const LEDGER_WRITES_PER_ORDER: f64 = 8.0;

/// On average the page's jitter shortens a wait to this fraction.
const JITTER: f64 = 0.9;

/// The name and the price in USD a million of all that is billed.
pub const PRICES: [(&str, f64); 8] = [
    ("CloudFront requests", 1.00),
    ("CloudFront function runs", 0.10),
    ("API Gateway requests", 1.00),
    ("Lambda requests", 0.20),
    ("Lambda GB-seconds", 16.67),
    ("DynamoDB write units", 0.625),
    ("DynamoDB read units", 0.125),
    ("SQS requests", 0.40),
];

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

#[derive(Debug, Serialize)]
pub struct Cost {
    pub name: &'static str,
    pub count: u64,
    pub usd: f64,
}

/// Prices counts that are in the order of [`PRICES`].
pub fn bill(counts: [f64; 8]) -> Vec<Cost> {
    let cost = |((name, price), count): (_, f64)| Cost {
        name,
        count: count as u64,
        usd: count * price / 1e6,
    };
    PRICES.into_iter().zip(counts).map(cost).collect()
}

impl Forecast {
    pub fn new(terms: &Terms, buyers: u32) -> Self {
        let crowd = Crowd::new(terms, buyers);
        let entries = crowd.buyers / ARRIVAL_SECONDS;
        // The line admits buyers at the sale's pace, and not all of them come.
        // Without it, everyone asks for a turn and then orders.
        let (coming, rush) = match terms.admission {
            Admission::Draw => (STAYING, 0.0),
            Admission::FirstCome => (1.0, crowd.attempts / RUSH_SECONDS),
        };
        let orders = crowd.orders.min(f64::from(terms.limits.orders_per_second) * coming);
        let requests = entries.max(orders * CALLS_PER_ORDER).max(rush * 2.0);
        let writes = (entries * WRITES_PER_ENTRY).max(orders * LEDGER_WRITES_PER_ORDER);
        let need = |name, peak: f64, default| Need {
            name,
            needed: (peak * HEADROOM).ceil() as u64,
            default,
        };
        let parameter = |name, peak| {
            need(name, peak, TEMPLATE["Parameters"][name]["Default"].as_u64().unwrap_or_default())
        };
        let costs = bill(crowd.usage());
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
                parameter("OrdersPerSecond", orders * 2.0 / HEADROOM),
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

struct Crowd {
    buyers: f64,
    orders: f64,
    attempts: f64,
    polls: f64,
    /// From the opening until nothing more can return.
    seconds: f64,
    shards: f64,
}

impl Crowd {
    fn new(terms: &Terms, buyers: u32) -> Self {
        let stock: u32 = terms.items.iter().map(|item| item.stock).sum();
        let staying = f64::from(buyers) * STAYING;
        let orders = staying.min(f64::from(stock) / (1.0 - NOT_PAYING));
        // Each round, a tenth of the last one's units come back.
        let rounds = orders.log10().max(1.0).round();
        let length = terms.ends_at.duration_since(terms.starts_at).as_secs_f64();
        let seconds = length.min(rounds * (terms.pay_within + terms.pay_grace).as_secs_f64());

        let (attempts, admitted) = match terms.admission {
            Admission::Draw => (orders * 1.1, (orders / STAYING) as u32),
            Admission::FirstCome => (staying, u32::MAX),
        };
        let most_per_second = terms.limits.orders_per_second;
        let wait = Wait { stock, left: 0, admitted, entered: buyers, most_per_second };
        let step = buyers.div_ceil(10_000);
        let waiting = ((orders / STAYING) as u32..buyers).step_by(step as usize);
        let polls: f64 =
            waiting.map(|place| 1.0 + seconds / JITTER / wait.poll_seconds(place)).sum();
        let shards = domain::stock::shard_counts(terms).into_iter().map(f64::from).sum();
        Self {
            buyers: buyers.into(),
            orders,
            attempts,
            polls: polls * f64::from(step) * STAYING,
            seconds,
            shards,
        }
    }

    /// In the order of [`PRICES`].
    fn usage(&self) -> [f64; 8] {
        let Self { buyers, orders, attempts, polls, seconds, shards } = *self;
        let own_calls = buyers + orders * CALLS_PER_ORDER + (attempts - orders) * 2.0;
        let running = ARRIVAL_SECONDS + seconds;
        let origin_calls = own_calls + running;
        [
            buyers * (REQUESTS_PER_VISIT - 1.0) + polls + own_calls,
            buyers * 2.0 + own_calls,
            origin_calls,
            origin_calls + orders * 3.0,
            // Half a gigabyte for each request, and two overlapping reclaim runs of a quarter each.
            origin_calls * SECONDS_PER_CALL * 0.5 + running * 0.5,
            buyers * WRITES_PER_ENTRY
                + orders * WRITES_PER_ORDER
                + (attempts - orders) * 2.0
                + running * 2.0,
            buyers + orders * 6.0 + running * (shards + 50.0),
            orders * 4.0,
        ]
    }
}
