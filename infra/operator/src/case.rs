//! All that a sale knows about one buyer, for the support desk.

use domain::{
    entry::Entry,
    ids::{OrderId, SaleId},
    order::Order,
    participation::{Listing, OrderSummary, Outcome, Participation},
    sale::Sale,
    serving::Cursor,
};
use sales::Lists;
use serde::Serialize;
use store::Latecomer;

use crate::{
    Operator, Result,
    search::{Found, FoundBy, readings},
};

#[derive(Debug)]
pub struct Case {
    /// `None` for somebody who never entered.
    pub found_by: Option<FoundBy>,
    pub outcome: Outcome,
    /// `Blocked` or `EarlierWinner`. It can hold for a winner, and for somebody who never entered.
    pub exclusion: Option<Outcome>,
    /// An order can lack it: the first release kept no entries, and the table erases old ones.
    pub entrant: Option<Participation>,
    pub order: Option<Order>,
    /// The drawn line of the item that they wish for.
    pub line: Option<LineReach>,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct LineReach {
    pub length: u32,
    /// How many of its places have been dealt with.
    pub reached: u32,
}

impl Operator {
    pub async fn case(&self, sale: &Sale, who: &str) -> Result<Case> {
        let Some(Found { buyer, entry, by }) = self.find(sale, who).await? else {
            return Ok(Case {
                found_by: None,
                outcome: Outcome::NeverEntered,
                exclusion: self.kept_from_entering(sale, who).await?,
                entrant: None,
                order: None,
                line: None,
            });
        };
        // Before the order, so that a place which a line has dealt with shows its order.
        let cursors = self.store.cursors(sale).await?;
        let order = self.store.order(&buyer).await?;
        let entry = match entry {
            Some(entry) => Some(entry),
            None => self.entry_of(sale, &buyer, order.as_ref()).await?,
        };
        let entrant = match entry {
            Some(entry) => Some(self.participation(sale, entry, order.as_ref(), &cursors).await?),
            None => None,
        };
        let outcome = match (&entrant, &order) {
            (Some(entrant), _) => entrant.outcome(sale, self.clock.now()),
            (None, Some(order)) => order.state.into(),
            (None, None) => Outcome::NoOrder,
        };
        let item_index = entrant.as_ref().and_then(|entrant| entrant.entry.item_index(&sale.terms));
        Ok(Case {
            found_by: Some(by),
            outcome,
            exclusion: entrant.as_ref().and_then(|entrant| entrant.exclusion),
            entrant,
            order: order.map(|order| order.with_deadline_after_resume(sale)),
            line: item_index.filter(|_| sale.is_drawn()).map(|index| LineReach {
                length: sale.draw.line_length(index),
                reached: cursors[index].place,
            }),
        })
    }

    async fn entry_of(
        &self,
        sale: &Sale,
        buyer: &OrderId,
        order: Option<&Order>,
    ) -> Result<Option<Entry>> {
        let id = match order.and_then(|order| Some((&order.item, order.place?))) {
            // A purge has destroyed the key that leads from a buyer to their entry.
            Some((item, place)) if sale.purged => {
                let listed = self.store.line_entries(sale.id(), item, place..place + 1).await?;
                listed.first().map(|listed| listed.id)
            }
            _ => Some(sale.key.entry(buyer.buyer)),
        };
        let Some(id) = id else { return Ok(None) };
        Ok(self.store.entry(sale.id(), id).await?)
    }

    async fn participation(
        &self,
        sale: &Sale,
        entry: Entry,
        order: Option<&Order>,
        cursors: &[Cursor],
    ) -> Result<Participation> {
        let possible = sale.exclusions_of_entry(entry.id, entry.contact.as_ref());
        let exclusions = self.store.exclusions_among(sale.id(), &possible).await?;
        let (listing, order) = (self.listing(sale, &entry).await?, order.map(OrderSummary::from));
        let mut entrant = Participation::new(sale, entry, listing, &exclusions, order);
        if let Some(index) =
            entrant.entry.item_index(&sale.terms).filter(|_| entrant.order.is_none())
        {
            entrant.is_passed_over =
                self.is_passed_over(sale, &entrant, index, &cursors[index]).await?;
        }
        Ok(entrant)
    }

    async fn listing(&self, sale: &Sale, entry: &Entry) -> Result<Option<Listing>> {
        let lists = Lists::new(self.store.clone());
        let Some(listed) = lists.find(sale, entry).await? else { return Ok(None) };
        let item = &sale.terms.items[usize::from(listed.item_index)].id;
        let as_listed = Entry { chances: listed.chances, ..entry.clone() };
        Ok(Some(Listing { entry: listed, place: lists.place(sale, item, &as_listed).await? }))
    }

    /// For an entrant with no order, given a cursor that was read before that was looked for.
    async fn is_passed_over(
        &self,
        sale: &Sale,
        entrant: &Participation,
        item_index: usize,
        cursor: &Cursor,
    ) -> Result<bool> {
        let Some(arrival) = entrant.arrival() else {
            return Ok(entrant.place.is_some_and(|place| place < cursor.place));
        };
        let (item, row) = (
            &sale.terms.items[item_index].id,
            Latecomer { arrived_at: arrival.time, entry: entrant.entry.id },
        );
        let is_reached = cursor.batch.is_empty() && cursor.reached_arrival >= Some(arrival.time);
        Ok(is_reached && !self.store.is_latecomer(sale.id(), item, row).await?)
    }

    /// A refusal at the door leaves no record, so this asks what the door would answer now.
    async fn kept_from_entering(&self, sale: &Sale, who: &str) -> Result<Option<Outcome>> {
        let blocks: Vec<_> = readings(sale, who).iter().map(|one| sale.block_of(one)).collect();
        if !self.store.exclusions_among(sale.id(), &blocks).await?.is_empty() {
            return Ok(Some(Outcome::Blocked));
        }
        for earlier in &sale.terms.eligibility.not_winners_of {
            if self.holds_order_in(earlier, who).await? {
                return Ok(Some(Outcome::EarlierWinner));
            }
        }
        Ok(None)
    }

    async fn holds_order_in(&self, sale: &SaleId, who: &str) -> Result<bool> {
        let sale = self.sale(sale).await?;
        for Found { buyer, .. } in self.find_by(&sale, &readings(&sale, who)).await? {
            if self.store.order(&buyer).await?.is_some_and(|order| order.state.holds_units()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
