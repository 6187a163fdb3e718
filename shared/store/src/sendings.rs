//! Which events a buyer has been told of, so that one that is repeated is not told twice.

use domain::ids::OrderId;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::{
    Result, Store, StoreError,
    keys::{Key, millis, number, read_number},
    until_not_busy,
    write::{Write, WriteOutcome},
};

/// Longer than any queue keeps an event.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(15 * 24);

/// Who may send.
pub enum Claim {
    Won(Sending),
    /// Somebody else is sending it just now, and may yet fail.
    Taken,
    Sent,
}

pub struct Sending {
    key: Key,
    record: SendingRecord,
}

#[derive(Clone, Copy, Serialize)]
struct SendingRecord {
    holder: u64,
    /// Absent once it has been sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    leased_until: Option<i64>,
    expires: i64,
}

impl Store {
    pub async fn claim_sending(
        &self,
        order: &OrderId,
        event_id: &str,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<Claim> {
        let (key, leased_until) = (Key::sending(order, event_id), Some(until.as_millisecond()));
        let (holder, expires) = (fastrand::u64(..), (now + KEPT_FOR).as_second());
        let record = SendingRecord { holder, leased_until, expires };
        let put = Write::put(&key, &record)
            .only_if(
                "attribute_not_exists(pk) OR leased_until <= :now \
                OR (holder = :holder AND attribute_exists(leased_until))",
            )
            .value(":holder", number(holder))
            .value(":now", millis(now));
        match self.write(put).await? {
            WriteOutcome::Passed => Ok(Claim::Won(Sending { key, record })),
            WriteOutcome::ConditionFailed(met) => {
                Ok(read_number::<i64>(&met, "leased_until").map_or(Claim::Sent, |_| Claim::Taken))
            }
            WriteOutcome::Contended => Err(StoreError::Busy),
        }
    }

    pub async fn finish_sending(&self, Sending { key, record }: &Sending) -> Result<()> {
        let sent = SendingRecord { leased_until: None, ..*record };
        until_not_busy(|| async { self.write(Write::put(key, &sent)).await?.passed().map(drop) })
            .await
    }

    /// For one that has certainly not gone, so that the next try need not wait for the lease.
    pub async fn abandon_sending(&self, Sending { key, record }: &Sending) -> Result<()> {
        let put = Write::put(key, &SendingRecord { leased_until: Some(0), ..*record })
            .only_if("holder = :holder")
            .value(":holder", number(record.holder));
        self.write(put).await?.passed().map(drop)
    }
}
