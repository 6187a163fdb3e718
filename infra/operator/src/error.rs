use domain::{contact::Identity, edit::Refusal, ids::SaleId};
use jiff::Timestamp;
use store::StoreError;

/// Each says what was refused, and what to do instead.
#[derive(Debug, thiserror::Error)]
pub enum OperatorError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Edit(#[from] Refusal),
    #[error("there is no sale {0}; `flashsale sale list` shows them all")]
    UnknownSale(SaleId),

    #[error("{0} is purged, so it no longer knows who its buyers are")]
    Purged(SaleId),

    #[error("not_winners_of names {0}, but there is no such sale; apply that one first")]
    UnknownEarlierSale(SaleId),
    #[error("not_winners_of names {0}, which is purged and so no longer knows its winners")]
    PurgedEarlierSale(SaleId),
    #[error(
        "not_winners_of names {0}, which does not start before this sale; start this one later"
    )]
    NotAnEarlierSale(SaleId),
    #[error(
        "the sale asks for a challenge, but the stack has no provider; deploy it with ChallengeProvider"
    )]
    NoChallengeProvider,

    #[error("{0} has ended, so there is nothing to pause")]
    NothingToPause(SaleId),
    #[error("{0} has ended, and stays ended")]
    StaysEnded(SaleId),

    #[error("{0} is not waiting for a beacon's round")]
    NotWaitingForBeacon(SaleId),
    #[error("the round that {0} waits for is not overdue until {1:.0}; give the relays until then")]
    RoundNotOverdue(SaleId, Timestamp),

    #[error("{0} has not ended; see `flashsale sale end`")]
    NotEnded(SaleId),
    #[error(
        "{later} keeps out the winners of {sale}; wait until it has ended, or edit its not_winners_of"
    )]
    NamedByLaterSale { sale: SaleId, later: SaleId },
    #[error("the draw of {0} is under way; wait until it has been drawn")]
    DrawUnderWay(SaleId),
    #[error(
        "{sale} has orders that are pending or unpaid; {} until they are paid or expire",
        if *.paused { "resume it, and wait" } else { "wait" }
    )]
    OrdersOutstanding { sale: SaleId, paused: bool },

    #[error(
        "{sale} has refunds that are still due: {count}. A purge erases whom they are owed to, so \
         make them first; `flashsale orders export {sale} --refunds` lists them. If you have \
         settled them in another way, give --refunds-settled"
    )]
    RefundsDue { sale: SaleId, count: usize },

    #[error(
        "{sale} has no such id, and does not know that kind of contact, since it tells buyers apart \
         by {}; try their shop id",
        identity.name()
    )]
    OtherIdentity { sale: SaleId, identity: Identity },
    #[error("that fits several buyers; give one of these in its place: {}", .0.join(", "))]
    SeveralBuyers(Vec<String>),
    #[error("that order belongs to the sale {0}")]
    OrderOfOtherSale(SaleId),
    #[error(
        "the sale is purged, so its buyers can be found only by id: an entry's, an order's or a payment's"
    )]
    ContactsPurged,
    #[error("{0} has no such order; `flashsale buyers show` says why somebody has none")]
    UnknownOrder(SaleId),
    #[error("the order is still being written; try again in a moment")]
    OrderPending,
    #[error("the order has expired, and its units are back on sale already")]
    OrderExpired,
}
