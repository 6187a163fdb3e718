//! What the tests, the long campaign and the benchmarks share.

pub mod call;
pub mod client;
pub mod process;
pub mod runtime_api;
pub mod sales;
pub mod simulation;
