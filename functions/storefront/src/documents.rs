//! The public documents that come inside a sale's page, to spare the browser a request for each.

use api::{DrawState, PublishedDraw, Status};
use domain::{entry_counts::CROWD, sale::Sale, snapshot::Snapshot};
use jiff::Timestamp;
use sales::Lists;

#[derive(Default)]
pub struct Documents {
    pub status: Option<Status>,
    pub record: Option<PublishedDraw>,
}

/// A cached page is up to ten seconds older than a status of its own. That is worth it only in a
/// crowd, or once the sale has settled and nothing changes.
pub async fn worth_bringing(
    lists: &Lists,
    sale: &Sale,
    snapshot: &Snapshot,
    status: &Status,
    now: Timestamp,
) -> store::Result<Documents> {
    // A snapshot from before the draw shows empty lines, and would send all to ask for an order.
    let is_crowd = status.line.entered >= CROWD && snapshot.describes(sale, now);
    let record = match status.line.draw_state {
        Some(DrawState::Drawn) if is_crowd => lists.record(sale, snapshot).await?,
        _ => None,
    };
    let is_final = sale.settled && sale.ends_at() <= now;
    Ok(Documents { status: (is_crowd || is_final).then(|| status.clone()), record })
}
