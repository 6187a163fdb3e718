//! An order's session at a payment provider: the hosted page on which it is paid.

use jiff::Timestamp;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CheckoutState {
    /// All requests for a session that have the same attempt are one request to the provider.
    pub attempt: u32,
    /// A buyer is sent only to the one that is stored here, so no other can be paid.
    pub session: Option<Session>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Session {
    pub id: String,
    pub url: String,
    /// When the provider ends it by itself.
    pub expires_at: Timestamp,
}
