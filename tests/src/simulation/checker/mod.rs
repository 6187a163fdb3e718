//! Holds the promises against what actors were told. It reads JSON and text and nothing else: it
//! never sees a table, and shares no code with the product.
//!
//! Orders and money are checked at each answer. The draw is checked once the sale is at rest, since
//! only the published list tells what each earlier answer should have been.

mod entries;
mod history;
mod json;
mod lines;
pub mod money;
mod orders;
mod record;
mod rules;
mod serving;

use history::History;
pub use history::{BuyerNumber, EntryRequest, Exchange};
use jiff::{SignedDuration, Timestamp};
pub use lines::Lines;
use orders::Orders;
pub use rules::Bar;
use serde_json::Value;

use super::published::Published;

/// How far a server's clock may be from the checker's.
const SKEW: SignedDuration = SignedDuration::from_millis(250);

/// How far two servers' clocks may be from each other.
const MUTUAL_SKEW: SignedDuration = SignedDuration::from_millis(2 * SKEW.as_millis() as i64);

/// How long a write that its sender has given up on may still be on its way.
const LATE_WRITE: SignedDuration = SignedDuration::from_secs(3);

/// Promises that have been broken.
#[derive(Default)]
struct Violations(Vec<String>);

impl Violations {
    fn require(&mut self, holds: bool, violation: impl FnOnce() -> String) {
        self.0.extend((!holds).then(violation));
    }
}

/// What can be seen of a sale once nothing moves any more.
pub struct AtRest {
    pub status: Value,
    pub events: Vec<Value>,
    pub published: Published,
    /// What the beacon really signed for the round that the record names.
    pub round_signature: Option<String>,
}

#[derive(Default)]
pub struct Checker {
    pub orders: Orders,
    pub history: History,
}

impl Checker {
    pub fn saw_status(&mut self, status: Exchange) {
        if status.is_ok() {
            self.orders.saw_status(&status.answer.body);
            self.history.statuses.push(status);
        }
    }

    pub fn saw_record(&mut self, record: Exchange) {
        self.history.records.extend(record.is_ok().then_some(record));
    }

    pub fn saw_entry(&mut self, buyer: BuyerNumber, request: EntryRequest, exchange: Exchange) {
        self.history.entrants.entry(buyer).or_default().exchanges.push((request, exchange));
    }

    /// The answer to an attempt at an order URL.
    pub fn saw_attempt(&mut self, buyer: BuyerNumber, item: &str, exchange: &Exchange) {
        let entrant = self.history.entrants.entry(buyer).or_default();
        entrant.items_tried_at_url.insert(item.to_owned());
        entrant.ordered_at_url |= exchange.answer.status == 202;
        let items =
            self.history.statuses.last().map_or(&[][..], |it| json::list(it.field("items")));
        let somebody_waits = items.iter().any(|it| it["id"] == item && it["waiting"] != 0);
        self.history.attempts_while_waiting += u64::from(somebody_waits);
        self.orders.saw(buyer, exchange);
        if matches!(exchange.answer.status, 400..=428) {
            self.orders.saw_refusal(buyer, item, exchange);
        }
    }

    /// The operator has been told that a pause or an end holds everywhere.
    pub fn halted(&mut self, now: Timestamp) {
        self.history.halts.push(now..Timestamp::MAX);
    }

    pub fn paused(&mut self, now: Timestamp) {
        self.halted(now);
        self.orders.paused(now);
    }

    pub fn will_resume(&mut self, now: Timestamp) {
        if self.orders.will_resume(now)
            && let Some(pause) = self.history.halts.last_mut()
        {
            pause.end = now;
        }
    }

    /// Whether a promise is known to be broken already.
    pub fn has_failed(&self) -> bool {
        !self.orders.violations.0.is_empty()
    }

    /// Every broken promise.
    pub fn verdict(&self, rest: &AtRest) -> Vec<String> {
        let mut found = Violations(self.orders.violations.0.clone());
        self.orders.check_at_rest(rest, &mut found);
        record::check(&self.history, rest, &mut found);
        entries::check_identities(&self.history, &mut found);

        let record = &rest.published.record;
        entries::check_secrecy(&self.history, json::time(&record["drawn_at"]), &mut found);
        let orders = self.orders.lifetimes(&rest.events);
        serving::check_halts(&self.history, &orders, &rest.status, &mut found);
        if record["state"] == "drawn" {
            match rest.published.lines() {
                Ok(lines) => {
                    entries::check_list(&self.history, &lines, record, &mut found);
                    rules::check(&self.history, &orders, &lines, &mut found);
                    serving::check(&self.history, &orders, &lines, rest, &mut found);
                }
                Err(error) => found.0.push(format!("the record does not add up: {error}")),
            }
        } else {
            let is_race = rest.status["admission"] != "draw";
            found.require(is_race || orders.is_empty(), || "there are orders, and no draw".into());
            rules::check(&self.history, &orders, &Lines::default(), &mut found);
        }
        found.0
    }
}
