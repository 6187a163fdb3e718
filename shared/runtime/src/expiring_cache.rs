use std::{hash::Hash, sync::Arc};

use domain::timing::CACHE_LIFETIME;
use jiff::Timestamp;
use tokio::sync::Mutex;

use crate::{BoundedCache, Clock};

/// Far more sales than a stack runs at once; the rest is room for made-up ids.
const CAPACITY: usize = 128;

type Slot<T, E> = Arc<Mutex<Option<Loaded<T, E>>>>;

enum Loaded<T, E> {
    Value { value: Arc<T>, read_at: Timestamp },
    Failure { error: E, first_at: Timestamp, last_at: Timestamp },
}

/// Values that are loaded at most once a second. Once loads have failed for a second, a failure is
/// kept just as long, so an unknown sale or a struggling table is not asked again by every request.
///
/// A passing failure is not kept. An instance that refuses from memory is free again at once, so
/// Lambda would hand it the requests that all the healthy instances could have served.
pub struct ExpiringCache<K, T, E> {
    clock: Clock,
    slots: BoundedCache<K, Slot<T, E>>,
}

impl<K: Hash + Eq + Clone, T, E: Clone> ExpiringCache<K, T, E> {
    pub fn new(clock: Clock) -> Self {
        Self { clock, slots: BoundedCache::new(CAPACITY) }
    }

    pub async fn get(
        &self,
        key: &K,
        load: impl Future<Output = Result<T, E>>,
    ) -> Result<Arc<T>, E> {
        self.get_unless(key, |_, _| false, load).await
    }

    /// `is_outdated` is given a value and when it was read, and can have it loaded again early.
    pub async fn get_unless(
        &self,
        key: &K,
        is_outdated: impl Fn(&T, Timestamp) -> bool,
        load: impl Future<Output = Result<T, E>>,
    ) -> Result<Arc<T>, E> {
        let slot = self.slots.update(key.clone(), Slot::default, |slot| slot.clone());
        // Held across the load, so that requests that come together share it.
        let mut slot = slot.lock().await;
        let began = self.clock.now();
        let are_close = |one: Timestamp, other| one.duration_since(other).abs() < CACHE_LIFETIME;
        let failing_since = match *slot {
            Some(Loaded::Value { ref value, read_at })
                if are_close(began, read_at) && !is_outdated(value, read_at) =>
            {
                return Ok(value.clone());
            }
            Some(Loaded::Failure { ref error, first_at, last_at }) => {
                if are_close(began, last_at) && !are_close(last_at, first_at) {
                    return Err(error.clone());
                }
                Some(first_at)
            }
            _ => None,
        };
        let loaded = load.await.map(Arc::new);
        let now = self.clock.now();
        *slot = Some(match loaded.clone() {
            // A value is as old as the first read for it, however slow the rest of the load was.
            Ok(value) => Loaded::Value { value, read_at: began },
            Err(error) => {
                Loaded::Failure { error, first_at: failing_since.unwrap_or(now), last_at: now }
            }
        });
        loaded
    }
}
