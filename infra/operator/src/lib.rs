//! What an operator can do to a stack. It knows nothing of the terminal, of how the stack is hosted
//! or of the functions, so the command, the tests and the simulation all run the same code.
//!
//! Each action can be run again after an interruption.

mod apply;
mod blocks;
mod case;
mod control;
mod entrants;
mod error;
mod figures;
mod orders;
mod purge;
mod search;
mod webhook;

pub use apply::Applied;
pub use blocks::Matches;
pub use case::{Case, LineReach};
use domain::{draw::Chain, ids::SaleId, key::SaleKey, sale::Sale};
pub use entrants::Standings;
pub use error::OperatorError;
pub use purge::Erased;
use runtime::Clock;
pub use search::{Found, FoundBy};
use store::Store;
pub use webhook::Webhook;

pub type Result<T, E = OperatorError> = std::result::Result<T, E>;

pub struct Operator {
    pub store: Store,
    pub clock: Clock,
    /// The beacon that a new sale's draw is to use, if the stack has one.
    pub beacon: Option<Chain>,
    /// Whether the stack has a provider of challenges.
    pub has_challenge: bool,
}

impl Operator {
    pub async fn sale(&self, id: &SaleId) -> Result<Sale> {
        self.store.sale(id).await?.ok_or_else(|| OperatorError::UnknownSale(id.clone()))
    }
}

/// A key for a new sale, or for one that is being purged.
pub fn new_key() -> SaleKey {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    SaleKey::new(bytes)
}
