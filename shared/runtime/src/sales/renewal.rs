//! Keeping the shared snapshot fresh with no background work: whichever instance finds it old takes
//! a lease and renews it, and the others go on with the last one.

use std::time::Duration;

use domain::{ids::SaleId, line::Tally, sale::Sale, snapshot::Snapshot};
use jiff::SignedDuration;
use store::{Lease, Store};

use crate::{Clock, Problem};

const RENEW_AFTER: SignedDuration = SignedDuration::from_secs(1);

/// Short enough that another instance takes over from a dead one before the snapshot is too old.
const LEASE: SignedDuration = SignedDuration::from_millis(1500);

/// With a second in memory on top, the status lags by less than five.
const SERVE_UNTIL: SignedDuration = SignedDuration::from_secs(3);

/// How often an instance with nothing to serve looks for another's renewal; under a second in all.
const LOOKS: u32 = 8;

pub async fn current(
    store: &Store,
    clock: &Clock,
    id: &SaleId,
) -> Result<(Sale, Snapshot), Problem> {
    for look in 1..=LOOKS {
        let (sale, record) = store.sale_and_snapshot(id).await?.ok_or(Problem::UnknownSale)?;
        let now = clock.now();
        let previous = record.snapshot.as_ref();
        if sale.opening.is_none() && previous.is_some_and(|snapshot| !snapshot.items.is_empty()) {
            // It opened between the two reads, and renewing from this copy would reset the fronts.
            continue;
        }
        let younger_than = |age| {
            previous.filter(|snapshot| {
                snapshot.describes(&sale, now) && now.duration_since(snapshot.as_of) < age
            })
        };

        if younger_than(RENEW_AFTER).is_none() && record.leased_until <= now {
            let renewed = async {
                let Some(lease) = store.lease_snapshot(id, &record, now + LEASE).await? else {
                    return Ok(None);
                };
                renew(store, clock, sale.clone(), previous, lease).await
            };
            match renewed.await {
                Ok(Some(renewed)) => return Ok(renewed),
                Ok(None) => {}
                Err(error) => crate::metrics::report(&error),
            }
        }
        if let Some(snapshot) = younger_than(SERVE_UNTIL).cloned() {
            return Ok((sale, snapshot));
        }
        tokio::time::sleep(Duration::from_millis(fastrand::u64(10..=20) * u64::from(look))).await;
    }
    Err(Problem::BUSY)
}

/// Also opens the sale if that is due, which under the lease a crowd does once and not at once.
async fn renew(
    store: &Store,
    clock: &Clock,
    sale: Sale,
    previous: Option<&Snapshot>,
    lease: Lease,
) -> store::Result<Option<(Sale, Snapshot)>> {
    let now = clock.now();
    let last_tally = previous.map(|snapshot| snapshot.tally.clone()).unwrap_or_default();
    let tally = Tally::new(&store.entrant_counts(sale.id()).await?, &last_tally);
    let open = |sale: &Sale| sale.is_due_to_open(now).then(|| sale.opened(tally.draws));
    let sale = store.change_sale(sale, open).await?;
    let readings = store.read_items(&sale, previous).await?;
    let snapshot = Snapshot::renewed(previous, &sale, tally, readings, now);
    Ok(store.save_snapshot(sale.id(), lease, &snapshot).await?.then_some((sale, snapshot)))
}
