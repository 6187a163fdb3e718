//! The rules of a flash sale. Nothing here does I/O, reads a clock or knows AWS: time and
//! randomness are passed in, so every rule can be tested as a plain function.

pub mod address;
pub mod audit;
pub mod checkout;
pub mod contact;
pub mod delivery;
pub mod draw;
pub mod edit;
pub mod eligibility;
pub mod email;
pub mod entry;
pub mod entry_counts;
pub mod event;
#[cfg(test)]
mod fixtures;
pub mod ids;
pub mod key;
pub mod language;
pub mod money;
pub mod order;
pub mod page;
pub mod participation;
mod paying;
mod payments;
pub mod phone;
pub mod refund;
pub mod report;
pub mod sale;
pub mod serving;
pub mod snapshot;
pub mod stock;
pub mod terms;
mod text_form;
pub mod timing;

pub use text_form::HexError;
