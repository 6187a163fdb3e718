//! A sale's status as a client reads it, and how often the buyer's page asks for it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Status {
    pub id: String,
    pub title: String,
    pub state: String,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub currency: domain::money::Currency,
    pub max_per_buyer: u32,
    pub items: Vec<Item>,
    pub line: Line,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub name: String,
    pub price: u64,
    pub stock: u32,
    pub left: u32,
    pub sold_out: bool,
    pub admitted: u32,
    pub per_second: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Line {
    pub entered: u32,
    pub drawn: Option<u32>,
    pub most_per_second: u32,
    pub as_of: Timestamp,
}

impl Item {
    pub fn is_turn_of(&self, place: u32) -> bool {
        place < self.admitted && self.left > 0
    }

    /// Seconds between polls of a waiting page, before jitter. This models `pollSeconds` in the
    /// page's script for forecasts and rehearsals; a test holds the two together.
    pub fn poll_seconds(&self, line: &Line, place: u32) -> f64 {
        let (ahead, stock) = (f64::from(place) - f64::from(self.admitted), f64::from(self.stock));
        let soonest = ahead / f64::from(line.most_per_second);
        if self.left > 0 {
            soonest.clamp(1.0, 900.0)
        } else if ahead < 0.0 {
            (2.0 * f64::from(self.admitted.min(line.entered)) / stock).clamp(2.0, 900.0)
        } else {
            (2.0 * soonest * ahead / stock).clamp(2.0, 900.0)
        }
    }
}

/// A buyer's place, from their entry's `draw` or `place`. Until the opening it is an estimate.
pub fn place(entry: &serde_json::Value, line: &Line) -> u32 {
    match entry["draw"].as_f64() {
        Some(draw) => (draw * f64::from(line.drawn.unwrap_or(line.entered))) as u32,
        None => entry["place"].as_u64().unwrap_or_default() as u32,
    }
}
