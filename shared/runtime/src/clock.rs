use std::sync::Arc;

use jiff::Timestamp;

/// The only source of the time of day, so that a simulation can supply its own.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub fn system() -> Self {
        Self::new(Timestamp::now)
    }

    /// To the millisecond, which is as fine as any time is stored or shown.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_millisecond((self.0)().as_millisecond()).expect("rounding stays in range")
    }
}
