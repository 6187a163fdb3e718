//! Stripe's API and events, as far as a sale needs them. Amounts go in and come out in the
//! currency's own minor unit.

mod amounts;
mod client;
mod objects;
mod session;
mod signature;

pub use client::{Stripe, StripeError};
pub use objects::{Event, PaymentIntent, PaymentStatus, Refund, Session};
pub use session::{NewSession, ShipTo};
pub use signature::WebhookSecrets;
