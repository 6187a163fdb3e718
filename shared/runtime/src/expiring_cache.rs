use std::{hash::Hash, sync::Arc};

use domain::timing::CACHE_LIFETIME;
use jiff::Timestamp;
use tokio::sync::Mutex;

use crate::{BoundedCache, Clock};

/// Far more sales than a stack runs at once; the rest is room for made-up ids.
const CAPACITY: usize = 128;

type Slot<T, E> = Arc<Mutex<Option<(Timestamp, Result<Arc<T>, E>)>>>;

/// Values that are loaded at most once a second. A failure is kept just as long, so an unknown sale
/// or a struggling table is not asked again by every request.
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
        self.get_unless(key, |_, _| false, |_| load).await
    }

    /// `is_outdated` is given a value and when it was read, and can have it loaded again early.
    /// `load` is given the value that it replaces.
    pub async fn get_unless<Load: Future<Output = Result<T, E>>>(
        &self,
        key: &K,
        is_outdated: impl Fn(&T, Timestamp) -> bool,
        load: impl FnOnce(Option<Arc<T>>) -> Load,
    ) -> Result<Arc<T>, E> {
        let slot = self.slots.update(key.clone(), Slot::default, |slot| slot.clone());
        // Held across the load, so that requests that come together share it.
        let mut slot = slot.lock().await;
        if let Some((read_at, kept)) = &*slot
            && self.clock.now().duration_since(*read_at).abs() < CACHE_LIFETIME
            && !kept.as_ref().is_ok_and(|value| is_outdated(value, *read_at))
        {
            return kept.clone();
        }
        let began = self.clock.now();
        let last = slot.as_ref().and_then(|(_, kept)| kept.clone().ok());
        let loaded = load(last).await.map(Arc::new);
        // A value is as old as the first read for it, however slow the rest of the load was.
        *slot = Some((if loaded.is_ok() { began } else { self.clock.now() }, loaded.clone()));
        loaded
    }
}
