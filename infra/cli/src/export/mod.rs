//! `flashsale orders export` and `buyers export`: a page at a time, so memory stays nearly flat.

mod buyers;
mod orders;
mod output;
mod sheets;

pub use buyers::{BuyerRow, export_buyers};
pub use orders::export_orders;
