//! What every function needs: settings, AWS clients, caches, HTTP, logs and metrics.

pub mod aws;
mod clock;
mod environment;
mod function;
pub mod http;
mod limits;
mod memory;
pub mod metrics;
mod order_view;
mod problem;
mod sales;
pub mod settings;
mod telemetry;

pub use clock::Clock;
pub use environment::Environment;
pub use function::{EventFunction, Function, HttpFunction, respond, run_events, run_http};
pub use lambda_runtime::Error;
pub use limits::Limiter;
pub use memory::Memory;
pub use order_view::{Checkout, OrderRecord, OrderView};
pub use problem::Problem;
pub use sales::{Cache, Learnt, Live, Sales};
pub use settings::{SettingError, Settings};
