//! Leases that keep overlapping runs from each doing the same long piece of work. They only save
//! effort: every step is safe without them.

use domain::ids::SaleId;
use jiff::Timestamp;
use serde::Serialize;

use crate::{
    Result, Store,
    keys::{IndexKey, Key, millis, number},
    write::Write,
};

#[derive(Debug, Clone, Copy)]
pub enum Work<'a> {
    Draw(&'a SaleId),
    /// Expiring the many orders that are overdue under one key of the index.
    Backlog(&'a SaleId, &'a IndexKey),
}

#[derive(Serialize)]
struct LeaseRecord {
    holder: u64,
    leased_until: i64,
}

impl Store {
    /// Takes or extends the lease. `false` while another holds it.
    pub async fn lease(
        &self,
        work: Work<'_>,
        holder: u64,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<bool> {
        let key = match work {
            Work::Draw(sale) => Key::draw_lease(sale),
            Work::Backlog(sale, key) => Key::backlog_lease(sale, key),
        };
        let record = LeaseRecord { holder, leased_until: until.as_millisecond() };
        let put = Write::put(&key, &record)
            .only_if("attribute_not_exists(pk) OR holder = :holder OR leased_until <= :now")
            .value(":holder", number(holder))
            .value(":now", millis(now));
        self.write(put).await?.passed()
    }
}
