//! How a table's capacity is divided. Keys are hashed over its partitions, and each partition has a
//! limit of its own, so a table throttles below its total.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::capacity::Limits;

pub const WRITE_UNITS: f64 = 1000.0;
const READ_UNITS: f64 = 3000.0;
const BURST_SECONDS: f64 = 1.0;

/// A partition key of a table or of its index.
#[derive(Hash)]
pub struct Key {
    pub table: String,
    pub is_of_index: bool,
    pub value: String,
}

impl Key {
    /// Such as `LedgerTable stock`.
    pub fn kind(&self) -> String {
        let kind = if self.is_of_index { Some("index") } else { self.value.split('#').nth(1) };
        format!("{} {}", self.table, kind.unwrap_or_default())
    }
}

pub struct Partitions {
    /// In each table, and in each index.
    count: u64,
    used: Limits<(String, bool, u64)>,
}

impl Partitions {
    pub fn new(warm_write_units: f64) -> Self {
        Self { count: (warm_write_units / WRITE_UNITS).ceil() as u64, used: Limits::default() }
    }

    pub fn is_spent(&self, key: &Key) -> bool {
        self.used.is_spent(&self.of(key), BURST_SECONDS)
    }

    pub fn charge_writes(&mut self, key: &Key, units: f64) {
        self.used.charge(self.of(key), units / WRITE_UNITS);
    }

    pub fn charge_reads(&mut self, key: &Key, units: f64) {
        self.used.charge(self.of(key), units / READ_UNITS);
    }

    fn of(&self, key: &Key) -> (String, bool, u64) {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(key);
        (key.table.clone(), key.is_of_index, hash % self.count)
    }
}
