//! The plumbing of a function: settings, AWS and web clients, caches, HTTP, logs and metrics.
//! It knows nothing of how a sale works.

pub mod aws;
mod bounded_cache;
mod clock;
mod environment;
mod expiring_cache;
mod function;
pub mod http;
pub mod metrics;
pub mod settings;
pub mod signing;
mod telemetry;
pub mod web;

pub use bounded_cache::BoundedCache;
pub use clock::Clock;
pub use environment::Environment;
pub use expiring_cache::ExpiringCache;
pub use function::{EventFunction, Function, HttpFunction, HttpService, run_events, run_http};
pub use http::Problem;
pub use lambda_runtime::Error;
pub use settings::{SettingError, Settings};
pub use web::{USER_AGENT, Web, WebError};
