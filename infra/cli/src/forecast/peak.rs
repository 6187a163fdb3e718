//! The most that a crowd asks of each part of the stack in one second.

use store::SHARDS_PER_INDEX_KEY;

use super::{
    crowd::{CALLS_PER_ATTEMPT, CALLS_PER_ORDER, Crowd, WRITES_PER_ATTEMPT},
    partitions::{Writes, warm_write_units},
};

/// The crowd of a race asks within this time of the opening.
const RUSH_SECONDS: f64 = 3.0;

/// Lambda lets a function gain this many requests a second every ten seconds, whatever the quotas.
const LAMBDA_RISE: f64 = 10_000.0;

/// The partition keys that entries, accounts and holds are each spread over.
const BUCKETS: f64 = 256.0;

/// A transaction costs double, and about one in seven meets another and is made again.
const UNITS_IN_TRANSACTION: f64 = 2.3;

/// A hold enters the index and leaves it.
const INDEX_WRITES_PER_ORDER: f64 = 2.0;

pub struct Peak {
    pub orders: f64,
    /// Those of them that come through the gateway. In a draw the stack makes the orders itself.
    pub raced_orders: f64,
    /// On the busiest route that has no limit of its own.
    pub route_requests: f64,
    pub requests: f64,
    pub warm_write_units: u64,
    pub advice: Vec<String>,
}

impl Peak {
    pub fn new(crowd: &Crowd) -> Self {
        let orders = crowd.orders_per_second;
        let raced_orders = if crowd.is_draw { 0.0 } else { orders };
        let asking = crowd.attempts / RUSH_SECONDS;
        let rush = asking.min(LAMBDA_RISE);
        let public = if crowd.has_cdn { 0.0 } else { crowd.public_requests_per_second() };
        let ordering = orders * CALLS_PER_ORDER + raced_orders * CALLS_PER_ATTEMPT;

        let mut advice = Vec::new();
        if asking > LAMBDA_RISE {
            advice.push(format!(
                "No quota lets AWS take the {asking:.0} buyers a second of this race. A function \
                 gains at most {LAMBDA_RISE} requests a second every 10 s, and the gateway's burst \
                 cannot be raised. The rest are turned away and ask again, which scripts do best. \
                 Use admission = \"draw\"."
            ));
        }
        if public > LAMBDA_RISE {
            advice.push(format!(
                "With no CDN, functions must answer {public:.0} requests a second for the page and \
                 the status, and gain at most {LAMBDA_RISE} every 10 s. Turn the CDN on, or open the \
                 entries earlier."
            ));
        }
        Self {
            orders,
            raced_orders,
            // About half of the public requests are for the status.
            route_requests: rush.max(orders * 2.0).max(public / 2.0),
            requests: public + crowd.entries_per_second.max(ordering).max(rush * CALLS_PER_ATTEMPT),
            warm_write_units: warming(crowd, orders, raced_orders),
            advice,
        }
    }
}

/// Entries and orders peak at different times, and the ledger takes more than the orders table.
fn warming(crowd: &Crowd, orders: f64, raced_orders: f64) -> u64 {
    let writes = |units_per_second, keys| Writes { units_per_second, keys };
    let entries = crowd.entries_per_second;
    let entering = [
        writes(entries * 2.0, BUCKETS * 2.0),
        writes(entries * (crowd.writes_per_entry() - 2.0), f64::INFINITY),
    ];
    let ordering = [
        // The hold is put, and closed once the order has been written.
        writes(orders * (UNITS_IN_TRANSACTION + 1.0), BUCKETS),
        writes(orders * UNITS_IN_TRANSACTION, crowd.shards),
        writes(raced_orders * WRITES_PER_ATTEMPT, f64::INFINITY),
    ];
    let index_keys = (crowd.shards / f64::from(SHARDS_PER_INDEX_KEY)).ceil();
    let index = [writes(orders * INDEX_WRITES_PER_ORDER, index_keys)];
    warm_write_units(&entering).max(warm_write_units(&ordering)).max(warm_write_units(&index))
}
