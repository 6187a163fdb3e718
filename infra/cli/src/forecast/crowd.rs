//! What a crowd does over a sale, counted in what AWS bills for.

use domain::{
    entry_counts::{CROWD, EXACT_PER_SECOND},
    terms::{Admission, Terms},
};
use jiff::SignedDuration;

use super::{prices::Billable, serving};

const LAST_MINUTES: SignedDuration = SignedDuration::from_mins(5);

/// However long the door is open, at least this share come in its last five minutes.
const COMING_LATE: f64 = 0.2;

/// Of a race's entrants, this share are there at the opening.
const STAYING: f64 = 0.8;
const NOT_PAYING: f64 = 0.1;

/// In a draw, only a device whose clock is wrong asks for the time.
const WRONG_CLOCKS: f64 = 0.1;

/// A function's time for one request, nearly all of it spent waiting for DynamoDB.
const SECONDS_PER_CALL: f64 = 0.03;

/// The script, which the browser then keeps.
const ASSETS: f64 = 1.0;

/// A page that waits far back looks at the status once a minute, and stays open for two. Some look
/// more often, near the start or the head of the line, and those open at the draw read its record.
const POLLS_PER_VISIT: f64 = 2.35;

/// Two looks at the order, and the shop's callback.
pub const CALLS_PER_ORDER: f64 = 3.0;

/// In a race each attempt is a turn and an order.
pub const CALLS_PER_ATTEMPT: f64 = 2.0;

/// The address's limit, the account and the entry. In a rush only a sample is also counted.
const WRITES_PER_ENTRY: f64 = 3.0;
const SAMPLED: f64 = 0.1;

const WRITES_PER_ORDER: f64 = 12.0;

/// The buyer's limit and the address's.
pub const WRITES_PER_ATTEMPT: f64 = 2.0;

/// Two runs of each scheduled function overlap throughout.
const OVERLAPPING_RUNS: f64 = 2.0;
const SWEEPING_MEGABYTES: f64 = 256.0;

/// Who is expected, and how they reach the stack.
#[derive(Debug, Clone, Copy)]
pub struct Audience {
    pub buyers: u32,
    pub entering_over: SignedDuration,
    pub has_cdn: bool,
}

pub struct Crowd {
    pub buyers: f64,
    /// At the peak.
    pub entries_per_second: f64,
    pub orders: f64,
    /// At the peak.
    pub orders_per_second: f64,
    /// At order URLs. A draw needs none.
    pub attempts: f64,
    pub shards: f64,
    pub has_cdn: bool,
    pub is_draw: bool,
    /// The buyers who open the page again at the start, or after it.
    returning: f64,
    entering_seconds: f64,
    /// From the opening until nothing more can return.
    selling_seconds: f64,
}

impl Audience {
    /// They enter over five minutes, through the CDN.
    pub fn of(buyers: u32) -> Self {
        Self { buyers, entering_over: LAST_MINUTES, has_cdn: true }
    }
}

impl Crowd {
    pub fn new(terms: &Terms, audience: Audience) -> Self {
        let (buyers, is_draw) = (f64::from(audience.buyers), terms.admission == Admission::Draw);
        let stock: u32 = terms.items.iter().map(|item| item.stock).sum();
        let competing = if is_draw { buyers } else { buyers * STAYING };
        let orders = competing.min(f64::from(stock) / (1.0 - NOT_PAYING));
        let fastest = if is_draw { serving::MOST_ORDERS_PER_SECOND } else { f64::INFINITY };
        // Each round, a tenth of the last one's units come back.
        let rounds = orders.log10().max(1.0).round();
        let length = terms.ends_at.duration_since(terms.starts_at).as_secs_f64();
        let entering_seconds = audience.entering_over.as_secs_f64();
        Self {
            buyers,
            entries_per_second: (buyers / entering_seconds)
                .max(buyers * COMING_LATE / LAST_MINUTES.as_secs_f64()),
            orders,
            orders_per_second: orders.min(terms.limits.orders_per_second.into()).min(fastest),
            attempts: if is_draw { 0.0 } else { competing },
            shards: domain::stock::shard_counts(terms).into_iter().map(f64::from).sum(),
            has_cdn: audience.has_cdn,
            is_draw,
            returning: competing,
            entering_seconds,
            selling_seconds: length
                .min(rounds * (terms.pay_within + terms.pay_grace).as_secs_f64()),
        }
    }

    pub fn serving_megabytes(&self) -> f64 {
        serving::megabytes(if self.is_draw { self.orders_per_second } else { 0.0 })
    }

    pub fn writes_per_entry(&self) -> f64 {
        let is_rush = self.buyers / self.entering_seconds > EXACT_PER_SECOND.into();
        WRITES_PER_ENTRY + if is_rush { SAMPLED } else { 1.0 }
    }

    /// The requests for what is the same for everyone, which the CDN answers if there is one.
    pub fn public_requests(&self) -> f64 {
        self.buyers * self.public_requests_to_enter() + self.returning * self.requests_to_return()
    }

    /// Those who come back do so within five minutes, while the last to enter still have the page open.
    pub fn public_requests_per_second(&self) -> f64 {
        let returning = self.returning * self.requests_to_return() / LAST_MINUTES.as_secs_f64();
        let entering = self.entries_per_second * self.public_requests_to_enter();
        entering.max(returning + self.entries_per_second * POLLS_PER_VISIT)
    }

    /// The page loads before and after the login.
    fn public_requests_to_enter(&self) -> f64 {
        2.0 * self.requests_per_load() + ASSETS + POLLS_PER_VISIT
    }

    /// After a draw the page loads again. In a race it has stayed open, and looks at the opening.
    fn requests_to_return(&self) -> f64 {
        POLLS_PER_VISIT + if self.is_draw { self.requests_per_load() } else { 1.0 }
    }

    /// A crowd's page comes with the status.
    fn requests_per_load(&self) -> f64 {
        let statuses = if self.buyers < CROWD.into() { 1.0 } else { 0.0 };
        1.0 + statuses + self.times_asked_per_load()
    }

    fn times_asked_per_load(&self) -> f64 {
        if self.is_draw { WRONG_CLOCKS } else { 1.0 }
    }

    pub fn billable(&self) -> Billable {
        let Self { buyers, orders, attempts, shards, selling_seconds, .. } = *self;
        let own_calls = buyers + orders * CALLS_PER_ORDER + attempts * CALLS_PER_ATTEMPT;
        let running = self.entering_seconds + selling_seconds;
        let loads = buyers * if self.is_draw { 3.0 } else { 2.0 };
        let through_cdn = |count: f64| if self.has_cdn { count } else { 0.0 };
        // The CDN asks for the status once a second.
        let origin_calls = own_calls + if self.has_cdn { running } else { self.public_requests() };
        let working = LAST_MINUTES.as_secs_f64() + selling_seconds;
        let workers = OVERLAPPING_RUNS * (SWEEPING_MEGABYTES + self.serving_megabytes()) / 1024.0;
        Billable {
            cdn_requests: through_cdn(self.public_requests() + own_calls),
            cdn_function_runs: through_cdn(loads * self.times_asked_per_load() + own_calls),
            gateway_requests: origin_calls,
            invocations: origin_calls + orders * 3.0,
            gigabyte_seconds: own_calls * SECONDS_PER_CALL * 0.5 + working * workers,
            write_units: buyers * self.writes_per_entry()
                + orders * WRITES_PER_ORDER
                + attempts * WRITES_PER_ATTEMPT
                + running * 2.0,
            read_units: buyers * 2.0 + orders * 6.0 + running * 50.0 + selling_seconds * shards,
            sqs_requests: orders * 4.0,
            warm_write_units: 0.0,
        }
    }
}
