//! Sealed lists and drawn lines, from an instance's memory. They never change, so they never expire.

use std::{hash::Hash, sync::Arc};

use api::{DrawState, PublishedDraw, PublishedLine};
use domain::{
    draw::{Digest, ENTRIES_PER_PAGE, LineIndex, ListEntry, ListIndex},
    entry::Entry,
    ids::{EntryId, ItemId, SaleId},
    sale::Sale,
    snapshot::Snapshot,
};
use runtime::BoundedCache;
use store::{Result, Store};

const INDEXES_KEPT: usize = 256;

/// All of a list of half a million, in 10 MB.
const PARTS_KEPT: usize = 128;

/// Likewise all of its lines.
const PAGES_KEPT: usize = 1280;

pub struct Lists {
    store: Store,
    indexes: BoundedCache<Digest, Arc<ListIndex>>,
    parts: BoundedCache<(SaleId, Digest), Arc<Vec<ListEntry>>>,
    lines: BoundedCache<(SaleId, ItemId), Arc<LineIndex>>,
    pages: BoundedCache<(SaleId, ItemId, usize), Arc<Vec<ListEntry>>>,
}

impl Lists {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            indexes: BoundedCache::new(INDEXES_KEPT),
            parts: BoundedCache::new(PARTS_KEPT),
            lines: BoundedCache::new(INDEXES_KEPT),
            pages: BoundedCache::new(PAGES_KEPT),
        }
    }

    /// `None` until the sale is sealed.
    pub async fn index(&self, sale: &Sale) -> Result<Option<Arc<ListIndex>>> {
        let Some(seal) = &sale.draw.seal else { return Ok(None) };
        let load = self.store.list_index(sale.id(), &seal.digest);
        cached(&self.indexes, seal.digest, load).await.map(Some)
    }

    pub async fn part(&self, sale: &SaleId, hash: Digest) -> Result<Arc<Vec<ListEntry>>> {
        cached(&self.parts, (sale.clone(), hash), self.store.list_part(sale, &hash)).await
    }

    /// The draw's public record. `None` if the sale has none.
    pub async fn record(&self, sale: &Sale, snapshot: &Snapshot) -> Result<Option<PublishedDraw>> {
        let list = self.index(sale).await?;
        let lines = match DrawState::of(sale) {
            Some(DrawState::Drawn) => Some(self.published_lines(sale).await?),
            _ => None,
        };
        Ok(PublishedDraw::new(sale, list.as_deref(), lines, snapshot.passed_over()))
    }

    async fn published_lines(&self, sale: &Sale) -> Result<Vec<PublishedLine>> {
        let mut lines = Vec::new();
        for item in &sale.terms.items {
            lines.push(PublishedLine::new(item, &*self.line(sale.id(), &item.id).await?));
        }
        Ok(lines)
    }

    /// What the list has for this entry.
    pub async fn find(&self, sale: &Sale, entry: &Entry) -> Result<Option<ListEntry>> {
        // A page of the line is a tenth of a part, and the entry's place will need it anyway.
        if let Some(index) = entry.item_index(&sale.terms)
            && let Some((_, listed)) =
                self.find_in_line(sale, &sale.terms.items[index].id, entry).await?
        {
            return Ok(Some(listed));
        }
        self.find_in_parts(sale, entry.id).await
    }

    async fn find_in_parts(&self, sale: &Sale, id: EntryId) -> Result<Option<ListEntry>> {
        let index = self.index(sale).await?;
        let Some(&header) = index.as_ref().and_then(|index| index.part_for(id)) else {
            return Ok(None);
        };
        let part = self.part(sale.id(), header.hash).await?;
        Ok(part.binary_search_by_key(&id, |entry| entry.id).ok().map(|position| part[position]))
    }

    /// The sale must have been drawn.
    async fn line(&self, sale: &SaleId, item: &ItemId) -> Result<Arc<LineIndex>> {
        cached(&self.lines, (sale.clone(), item.clone()), self.store.line_index(sale, item)).await
    }

    /// The entry's place in the item's line. `None` if it has none, or the sale is not drawn.
    pub async fn place(&self, sale: &Sale, item: &ItemId, entry: &Entry) -> Result<Option<u32>> {
        Ok(self.find_in_line(sale, item, entry).await?.map(|(place, _)| place))
    }

    async fn find_in_line(
        &self,
        sale: &Sale,
        item: &ItemId,
        entry: &Entry,
    ) -> Result<Option<(u32, ListEntry)>> {
        let Some(seed) = sale.draw.seed().filter(|_| sale.is_drawn()) else { return Ok(None) };
        let score = seed.score(entry.id, entry.chances);
        for number in self.line(sale.id(), item).await?.pages_for(&score) {
            let load = self.store.line_page(sale.id(), item, number);
            let page = cached(&self.pages, (sale.id().clone(), item.clone(), number), load).await?;
            if let Some(position) = page.iter().position(|listed| listed.id == entry.id) {
                return Ok(Some(((number * ENTRIES_PER_PAGE + position) as u32, page[position])));
            }
        }
        Ok(None)
    }
}

async fn cached<K: Hash + Eq, V>(
    cache: &BoundedCache<K, Arc<V>>,
    key: K,
    load: impl Future<Output = Result<V>>,
) -> Result<Arc<V>> {
    if let Some(value) = cache.get(&key) {
        return Ok(value);
    }
    let value = Arc::new(load.await?);
    cache.put(key, value.clone());
    Ok(value)
}
