//! Listing a sale's entrants, each with where they stand.

use std::collections::{HashMap, HashSet};

use domain::{
    draw::{ENTRIES_PER_PAGE, ListEntry},
    eligibility::Exclusion,
    entry::{Entry, Standing},
    ids::{BuyerId, EntryId},
    order::Order,
    participation::{Listing, OrderSummary, Participation},
    sale::Sale,
};
use futures::{Stream, StreamExt, TryStreamExt, stream};

use crate::{Operator, Result};

const BUCKETS_AT_ONCE: usize = 4;
const PAGES_AT_ONCE: usize = 16;

/// What is known of all entrants together. It takes 23 bytes for each in the list, and holds no
/// contact.
pub struct Standings {
    /// In order of id.
    list: Vec<ListEntry>,
    /// The place of each in `list`. It is empty until the draw.
    places: Vec<u32>,
    passed_over: HashSet<EntryId>,
    exclusions: HashSet<Exclusion>,
    orders: HashMap<BuyerId, OrderSummary>,
}

impl Operator {
    /// `see_order` is shown each order that an entrant will be said to have.
    pub async fn standings(&self, sale: &Sale, see_order: impl FnMut(&Order)) -> Result<Standings> {
        let list = match &sale.draw.seal {
            Some(seal) => self.store.whole_list(sale.id(), &seal.digest).await?,
            None => Vec::new(),
        };
        Ok(Standings {
            places: self.places(sale, &list).await?,
            list,
            passed_over: self.passed_over(sale).await?,
            exclusions: self.store.all_exclusions(sale).await?,
            orders: self.order_summaries(sale, see_order).await?,
        })
    }

    /// The entrants in order of entry id, each page with the fraction read so far.
    pub fn entrants<'a>(
        &'a self,
        sale: &'a Sale,
        standings: Standings,
    ) -> impl Stream<Item = Result<(Vec<Participation>, f64)>> + 'a {
        let read = move |bucket: u8| async move {
            let entries = self.store.entries_in_bucket(sale.id(), bucket).await?;
            Ok((entries, f64::from(bucket) / f64::from(u8::MAX)))
        };
        let describe = move |(entries, done): (Vec<Entry>, f64)| {
            (entries.into_iter().map(|entry| standings.of(sale, entry)).collect(), done)
        };
        stream::iter(0..=u8::MAX).map(read).buffered(BUCKETS_AT_ONCE).map_ok(describe)
    }

    /// Those whose drawn place a line has passed without an order.
    async fn passed_over(&self, sale: &Sale) -> Result<HashSet<EntryId>> {
        let passed = self.store.passed_over(sale.id(), 0..u32::MAX).await?;
        Ok(passed.iter().map(|passed| passed.entry).collect())
    }

    async fn places(&self, sale: &Sale, list: &[ListEntry]) -> Result<Vec<u32>> {
        if !sale.is_drawn() {
            return Ok(Vec::new());
        }
        let mut places = vec![0; list.len()];
        for (index, item) in sale.terms.items.iter().enumerate() {
            let count = (sale.draw.line_length(index) as usize).div_ceil(ENTRIES_PER_PAGE);
            let read = |page| {
                store::until_not_busy(move || self.store.line_page(sale.id(), &item.id, page))
            };
            let (mut pages, mut next) =
                (stream::iter(0..count).map(read).buffered(PAGES_AT_ONCE), 0..);
            while let Some(page) = pages.try_next().await? {
                for (entry, place) in page.iter().zip(&mut next) {
                    places[list.partition_point(|other| other.id < entry.id)] = place;
                }
            }
        }
        Ok(places)
    }

    async fn order_summaries(
        &self,
        sale: &Sale,
        mut see_order: impl FnMut(&Order),
    ) -> Result<HashMap<BuyerId, OrderSummary>> {
        let (mut pages, mut summaries) = (self.store.orders(sale.id()), HashMap::new());
        while let Some((orders, _)) = pages.try_next().await? {
            orders.iter().for_each(&mut see_order);
            summaries.extend(orders.iter().map(|order| (order.id.buyer, order.into())));
        }
        Ok(summaries)
    }
}

impl Standings {
    fn of(&self, sale: &Sale, entry: Entry) -> Participation {
        let position = self.list.binary_search_by_key(&entry.id, |listed| listed.id).ok();
        let listing = position.map(|position| Listing {
            entry: self.list[position],
            place: self.places.get(position).copied(),
        });
        let order = self.orders.get(&entry.buyer).cloned();
        let mut entrant = Participation::new(sale, entry, listing, &self.exclusions, order);
        entrant.is_passed_over = entrant.entry.standing == Standing::Listed
            && self.passed_over.contains(&entrant.entry.id);
        entrant
    }
}
