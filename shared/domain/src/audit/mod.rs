//! Checking a sale's records against each other: the orders against the stock, their payments and the lines.

mod lines;
mod money;
mod stock;

pub use lines::{LineEvidence, LineOrders};
pub use money::{Money, MoneyTally, PaymentBalance, Takings};
pub use stock::{Hold, ItemReport, Report, Tally};
