//! Keeping the shared snapshot fresh with no background work: whichever instance finds it old takes
//! a lease and renews it, and the others go on with the last one.

use std::time::Duration;

use domain::{
    ids::SaleId,
    sale::Sale,
    snapshot::Snapshot,
    timing::{SNAPSHOT_LEASE, SNAPSHOT_RENEWED_AFTER, SNAPSHOT_SERVED_UNTIL},
};
use runtime::{Clock, metrics};
use store::{Lease, Store, StoreError, StoredSnapshot};

use crate::error::LookupError;

/// How often an instance with nothing to serve looks for another's renewal; under a second in all.
const LOOKS: u32 = 8;

/// `last` is the snapshot that this instance has been using. It stands in for the stored one while
/// that cannot be read.
pub async fn current(
    store: &Store,
    clock: &Clock,
    id: &SaleId,
    last: Option<&Snapshot>,
) -> Result<(Sale, Snapshot), LookupError> {
    for look in 1..=LOOKS {
        let (sale, stored) = store.sale_and_snapshot(id).await?.ok_or(LookupError::UnknownSale)?;
        let latest = stored.as_ref().map_or(last, |stored| stored.snapshot.as_ref());
        let younger_than = |age| {
            let now = clock.now();
            latest.filter(|snapshot| {
                snapshot.describes(&sale, now) && now.duration_since(snapshot.as_of) < age
            })
        };

        if let Some(stored) = stored.as_ref().filter(|stored| stored.leased_until <= clock.now())
            && younger_than(SNAPSHOT_RENEWED_AFTER).is_none()
        {
            match lease_and_renew(store, clock, &sale, stored).await {
                Ok(Some(renewed)) => return Ok(renewed),
                Ok(None) => {}
                Err(error) => metrics::report(&error),
            }
        }
        if let Some(snapshot) = younger_than(SNAPSHOT_SERVED_UNTIL).cloned() {
            return Ok((sale, snapshot));
        }
        tokio::time::sleep(Duration::from_millis(fastrand::u64(10..=20) * u64::from(look))).await;
    }
    Err(LookupError::Unavailable)
}

/// `None` if another instance came first. A renewal that is throttled is tried for as long as its
/// lease lasts. Given up, it would leave a crowd ordering units that are gone, which would throttle
/// the next renewal too.
async fn lease_and_renew(
    store: &Store,
    clock: &Clock,
    sale: &Sale,
    stored: &StoredSnapshot,
) -> store::Result<Option<(Sale, Snapshot)>> {
    let until = clock.now() + SNAPSHOT_LEASE;
    let Some(lease) = store.lease_snapshot(sale.id(), stored, until).await? else {
        return Ok(None);
    };
    let mut tries = 0;
    loop {
        match renew(store, clock, sale.clone(), stored.snapshot.as_ref(), &lease).await {
            Err(StoreError::Busy) if clock.now() < until => store::back_off(tries).await,
            outcome => return outcome,
        }
        tries += 1;
    }
}

/// Also opens the sale if that is due, which under the lease a crowd does once and not at once.
async fn renew(
    store: &Store,
    clock: &Clock,
    sale: Sale,
    previous: Option<&Snapshot>,
    lease: &Lease,
) -> store::Result<Option<(Sale, Snapshot)>> {
    let now = clock.now();
    let counts = store.entry_counts(&sale).await?;
    let open = |sale: &Sale| sale.is_due_to_open(now).then(|| sale.opened(counts.early));
    let sale = store.change_sale(sale, open).await?;
    let readings = store.read_items(&sale, previous).await?;
    let snapshot = Snapshot::renewed(previous, &sale, counts, readings, now);
    Ok(store.save_snapshot(sale.id(), lease, &snapshot).await?.then_some((sale, snapshot)))
}
