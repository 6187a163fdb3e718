//! How fast Lambda lets a function grow, and how many requests it takes from an account.

use std::collections::HashMap;

use super::{Model, capacity::Limits};

/// In this time a function gains at most so many instances, and so many requests a second.
const PERIOD_SECONDS: u64 = 10;
const INSTANCES_GAINED: f64 = 1000.0;
const REQUESTS_GAINED: u32 = 10_000;

const REQUESTS_PER_CONCURRENCY: f64 = 10.0;

#[derive(Default)]
pub struct Scaling {
    account: Limits<()>,
    starts: Limits<&'static str>,
    /// By function and second.
    requests: HashMap<(&'static str, u64), u32>,
}

impl Scaling {
    /// Counts an invocation, unless it is throttled.
    pub fn admit(
        &mut self,
        model: &Model,
        function: &'static str,
        needs_instance: bool,
        second: u64,
    ) -> bool {
        let requests = |second| self.requests.get(&(function, second)).copied().unwrap_or(0);
        let earlier = second.checked_sub(PERIOD_SECONDS).map_or(0, requests);
        let grows_too_fast = requests(second) >= earlier + REQUESTS_GAINED
            || needs_instance && self.starts.is_spent(&function, PERIOD_SECONDS as f64);
        if self.account.is_spent(&(), 1.0) || grows_too_fast {
            return false;
        }
        self.account.charge((), 1.0 / (REQUESTS_PER_CONCURRENCY * model.concurrency as f64));
        *self.requests.entry((function, second)).or_default() += 1;
        if needs_instance {
            self.starts.charge(function, PERIOD_SECONDS as f64 / INSTANCES_GAINED);
        }
        true
    }
}
