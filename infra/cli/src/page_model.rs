//! What the buyer's page makes of a status, for forecasts, rehearsals and the simulation.

use domain::status::{ItemStatus, Line, Status};
use serde_json::Value;

/// A buyer's place, from their entry's `draw` or `place`. Until the opening it is an estimate.
pub fn place(entry: &Value, line: &Line) -> u32 {
    match entry["draw"].as_f64() {
        Some(draw) => (draw * f64::from(line.drawn.unwrap_or(line.entered))) as u32,
        None => entry["place"].as_u64().unwrap_or_default() as u32,
    }
}

pub fn is_turn(entry: &Value, status: &Status, item_index: usize) -> bool {
    let item = &status.items[item_index];
    item.left > 0 && place(entry, &status.line) < item.admitted
}

/// All that decides how often a waiting page polls.
#[derive(Debug, Clone, Copy)]
pub struct Wait {
    pub stock: u32,
    pub left: u32,
    pub admitted: u32,
    pub entered: u32,
    pub most_per_second: u32,
}

impl Wait {
    pub fn new(&ItemStatus { stock, left, admitted, .. }: &ItemStatus, line: &Line) -> Self {
        Self { stock, left, admitted, entered: line.entered, most_per_second: line.most_per_second }
    }

    /// Before jitter. A test holds this against `pollSeconds` in the page's script.
    pub fn poll_seconds(self, place: u32) -> f64 {
        let (ahead, stock) = (f64::from(place) - f64::from(self.admitted), f64::from(self.stock));
        let soonest = ahead / f64::from(self.most_per_second);
        if self.left > 0 {
            soonest.clamp(1.0, 900.0)
        } else if ahead < 0.0 {
            (2.0 * f64::from(self.admitted.min(self.entered)) / stock).clamp(2.0, 900.0)
        } else {
            (2.0 * soonest * ahead / stock).clamp(2.0, 900.0)
        }
    }
}
