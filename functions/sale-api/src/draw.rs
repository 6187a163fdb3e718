//! The record of a draw, the parts of its list, and those who were passed over.

use api::{DrawState, PASSED_OVER_PER_PAGE};
use domain::{draw::part_text, ids::SaleId, sale::Sale, serving::PassedOver};
use runtime::{
    Clock, ExpiringCache, Problem,
    http::{Reply, StatusCode, cache_control},
};
use sales::{Lists, LiveSale};
use store::Store;

pub struct DrawDocuments {
    store: Store,
    lists: Lists,
    passed_over: ExpiringCache<(SaleId, u32), Vec<PassedOver>, Problem>,
}

impl DrawDocuments {
    pub fn new(store: Store, clock: Clock) -> Self {
        Self { lists: Lists::new(store.clone()), passed_over: ExpiringCache::new(clock), store }
    }

    pub async fn record(
        &self,
        LiveSale { sale, snapshot, .. }: &LiveSale,
    ) -> Result<Reply, Problem> {
        let record = self.lists.record(sale, snapshot).await?;
        Ok(Reply::ok(&record.ok_or(Problem::NotFound)?).cached(cache_control::ONE_SECOND))
    }

    /// No part is served before the sale's seal has chosen the list.
    pub async fn part(&self, sale: &Sale, number: u32) -> Result<Reply, Problem> {
        let list = self.lists.index(sale).await?.ok_or(Problem::NotFound)?;
        let header = list.parts.get(number as usize).ok_or(Problem::NotFound)?;
        let entries = self.lists.part(sale.id(), header.hash).await?;
        Ok(text(part_text(&entries, &sale.terms.items)).cached(cache_control::FOREVER))
    }

    pub async fn passed_over(
        &self,
        LiveSale { sale, snapshot, .. }: &LiveSale,
        page: u32,
    ) -> Result<Reply, Problem> {
        let last_page = snapshot.passed_over().saturating_sub(1) / PASSED_OVER_PER_PAGE;
        if DrawState::of(sale).is_none() || page > last_page {
            return Err(Problem::NotFound);
        }
        let first = page * PASSED_OVER_PER_PAGE;
        let load = |_| async {
            Ok(self.store.passed_over(sale.id(), first..first + PASSED_OVER_PER_PAGE).await?)
        };
        // A page that has fewer than the record counts would look as if somebody were left out.
        let is_behind = |entries: &Vec<_>, _| {
            (entries.len() as u32)
                < snapshot.passed_over().saturating_sub(first).min(PASSED_OVER_PER_PAGE)
        };
        let entries =
            self.passed_over.get_unless(&(sale.id().clone(), page), is_behind, load).await?;
        let is_full = entries.len() == PASSED_OVER_PER_PAGE as usize;
        Ok(text(entries.iter().map(|entry| format!("{entry}\n")).collect()).cached(if is_full {
            cache_control::FOREVER
        } else {
            cache_control::ONE_SECOND
        }))
    }
}

fn text(body: String) -> Reply {
    Reply::new(StatusCode::OK, "text/plain; charset=utf-8", body)
}
