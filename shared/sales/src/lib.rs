//! What the functions share about running sales: cached copies of each sale and its draw, the
//! opening, the limits, who is kept out, the sending of accepted orders, and the loop of a scheduled function.

mod cache;
mod error;
mod limiter;
mod lists;
mod order_queue;
mod pages;
mod renewal;
mod schedule;
mod screening;

pub use cache::{LiveSale, Sales, StockEstimate};
pub use error::{LookupError, sale_id};
pub use limiter::Limiter;
pub use lists::Lists;
pub use order_queue::OrderQueue;
pub use pages::Pages;
pub use schedule::{Job, LOOK_AHEAD, run_job};
pub use screening::Screening;
