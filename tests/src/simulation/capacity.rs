//! Limits on rates, each of which can save up one burst and no more.

use std::{collections::HashMap, hash::Hash};

use tokio::time::Instant;

/// How many idle limits may pile up before they are forgotten.
const FORGET_EVERY: usize = 50_000;

pub struct Limits<K> {
    /// What each has used, in seconds of its rate, and as of when.
    used: HashMap<K, (f64, Instant)>,
    forget_at: usize,
}

impl<K> Default for Limits<K> {
    fn default() -> Self {
        Self { used: HashMap::new(), forget_at: FORGET_EVERY }
    }
}

impl<K: Hash + Eq> Limits<K> {
    /// `burst` is in seconds of the rate.
    pub fn is_spent(&self, key: &K, burst: f64) -> bool {
        self.used.get(key).is_some_and(|used| owed(used) >= burst)
    }

    pub fn charge(&mut self, key: K, seconds: f64) {
        let used = self.used.entry(key).or_insert((0.0, Instant::now()));
        *used = (owed(used) + seconds, Instant::now());
        if self.used.len() > self.forget_at {
            self.used.retain(|_, used| owed(used) > 0.0);
            self.forget_at = self.used.len() + FORGET_EVERY;
        }
    }
}

fn owed((seconds, as_of): &(f64, Instant)) -> f64 {
    (seconds - as_of.elapsed().as_secs_f64()).max(0.0)
}
