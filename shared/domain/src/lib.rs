//! The rules of a flash sale. Nothing here does I/O, reads a clock or knows AWS: time and
//! randomness are passed in, so every rule can be tested as a plain function.

pub mod address;
pub mod audit;
pub mod edit;
pub mod event;
pub mod front;
pub mod ids;
pub mod key;
pub mod line;
pub mod money;
pub mod order;
pub mod phone;
pub mod sale;
pub mod snapshot;
pub mod status;
pub mod stock;
