//! Each sale's page, from an instance's memory.

use std::sync::Arc;

use domain::{ids::SaleId, page::Page, sale::Sale};
use runtime::BoundedCache;
use store::Store;

const SALES_REMEMBERED: usize = 64;

/// A page can be large, and is only ever written together with its sale. So it is read again only
/// when the sale's version has moved.
pub struct Pages {
    store: Store,
    known: BoundedCache<SaleId, (u64, Arc<Page>)>,
}

impl Pages {
    pub fn new(store: Store) -> Self {
        Self { store, known: BoundedCache::new(SALES_REMEMBERED) }
    }

    pub async fn of(&self, sale: &Sale) -> store::Result<Arc<Page>> {
        if let Some((version, page)) = self.known.get(sale.id())
            && version >= sale.version
        {
            return Ok(page);
        }
        let page = Arc::new(self.store.page(sale.id()).await?);
        self.known.put(sale.id().clone(), (sale.version, page.clone()));
        Ok(page)
    }
}
