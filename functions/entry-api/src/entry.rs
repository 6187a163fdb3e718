//! Bringing an entry up to date with the door, the list and the caller's wish.

use std::sync::Arc;

use api::EntryView;
use domain::{
    draw::Stage,
    entry::{Arrival, Entry, MOST_CHANGES, Standing, WishChange},
    sale::Sale,
};
use runtime::Problem;
use sales::LiveSale;

use crate::{EntryApi, caller::Caller, identity::Buyer};

/// One try is lost to the door's closing, and the others to the same buyer's other devices.
const TRIES: u32 = 4;

impl EntryApi {
    pub(crate) async fn update_entry(
        &self,
        mut live: Arc<LiveSale>,
        caller: &Caller,
    ) -> Result<EntryView, Problem> {
        let mut buyer = self.identify(&live.sale, caller).await?;
        for _ in 0..TRIES {
            if let Some(entry) = self.try_update(&live, caller, &buyer).await? {
                // The write may have landed after the sealing had read this entry. If the door is
                // still open after it, it cannot have; `SEALING_DELAY` says why.
                if entry.standing == Standing::Early {
                    live = self.sales.live(live.sale.id()).await?;
                }
                if entry.standing != Standing::Early || live.sale.draw.stage == Stage::Collecting {
                    return self.view(&live.sale, &entry, buyer).await;
                }
            }
            let id = live.sale.order_id(&buyer.contact.identifier);
            buyer.stored = self.store.entrant(&live.sale, &id, None).await?;
        }
        Err(Problem::BUSY)
    }

    /// The entry as it now stands, or `None` if another write came first.
    async fn try_update(
        &self,
        live: &LiveSale,
        caller: &Caller,
        buyer: &Buyer,
    ) -> Result<Option<Entry>, Problem> {
        let (sale, stored) = (&live.sale, buyer.stored.entry.as_ref());
        if self.has_ended(sale) && stored.is_none() && !buyer.stored.has_format_1_entry {
            return Err(Problem::Ended);
        }
        let arrival = self.arrival(live, caller, stored);
        let current = self.reconcile(sale, caller, buyer, arrival).await?;
        let is_frozen = self.has_ended(sale) || buyer.stored.has_order || buyer.is_excluded;
        if is_frozen || (stored.is_none() && !caller.means_to_enter()) {
            return Ok(Some(current));
        }

        let mut next = current.clone();
        if self.was_passed_while_blocked(live, &current).await? {
            next.standing = Standing::Late(arrival);
        }
        next = as_asked(next, sale, caller, buyer, arrival);
        let is_change = next != current;
        if is_change
            && current.version > MOST_CHANGES
            && caller.change.as_ref().is_some_and(|change| *change != WishChange::Withdraw)
        {
            return Err(Problem::InvalidRequest(format!(
                "an entry can be changed only {MOST_CHANGES} times"
            )));
        }
        // The list can be asked again for a place, but only the entry remembers an arrival.
        let needs_no_write =
            stored == Some(&next) || (!is_change && next.standing == Standing::Listed);
        Ok(self.save(live, &buyer.stored, &next, needs_no_write).await?.then_some(next))
    }

    /// The stored entry as the list has it, or a new one.
    async fn reconcile(
        &self,
        sale: &Sale,
        caller: &Caller,
        buyer: &Buyer,
        arrival: Arrival,
    ) -> Result<Entry, Problem> {
        let stored = buyer.stored.entry.as_ref();
        let entry = stored.cloned().unwrap_or_else(|| {
            let (id, network) =
                (sale.buyer_id(&buyer.contact.identifier), sale.key.address_alias(caller.address));
            Entry::new(sale.key.entry(id), id, buyer.contact.clone(), network, arrival.time)
        });
        let listed = match sale.draw.stage {
            _ if entry.standing != Standing::Early => return Ok(entry),
            Stage::Collecting => return Ok(entry),
            _ if stored.is_none() => None,
            // Until the list is chosen, nobody can say whether this entry is in it.
            Stage::Closed => return Err(Problem::BUSY),
            Stage::Sealed | Stage::Seeded | Stage::Drawn => self.lists.find(sale, &entry).await?,
        };
        Ok(entry.reconciled(listed, &sale.terms, arrival))
    }

    /// Where the caller would stand if they joined the latecomers now.
    fn arrival(&self, live: &LiveSale, caller: &Caller, stored: Option<&Entry>) -> Arrival {
        let terms = &live.sale.terms;
        let item_index = match &caller.change {
            Some(WishChange::Wish(wish)) => terms.item_index(&wish.item),
            _ => stored.and_then(|entry| entry.item_index(terms)),
        };
        let after = item_index.map_or(0, |index| live.snapshot.counts.latecomers(index));
        Arrival { time: self.clock.now(), after }
    }

    /// Somebody who has been unblocked since the line passed them has lost that place. The snapshot
    /// is older than the look that found no order, so a place that it has passed got none.
    async fn was_passed_while_blocked(
        &self,
        LiveSale { sale, snapshot, .. }: &LiveSale,
        entry: &Entry,
    ) -> Result<bool, Problem> {
        let could_be = sale.has_blocks && sale.is_drawn() && entry.standing == Standing::Listed;
        let Some(index) = entry.item_index(&sale.terms).filter(|_| could_be) else {
            return Ok(false);
        };
        let place = self.lists.place(sale, &sale.terms.items[index].id, entry).await?;
        Ok(place.is_some_and(|place| place < snapshot.items[index].line.admitted))
    }
}

fn as_asked(
    mut entry: Entry,
    sale: &Sale,
    caller: &Caller,
    buyer: &Buyer,
    arrival: Arrival,
) -> Entry {
    let keeps_wish = caller.keeps_wish && entry.active_wish().is_some();
    if let Some(change) = caller.change.as_ref().filter(|_| !keeps_wish) {
        entry = entry.changed(change, arrival);
    }
    // The entry belongs to whichever account last logged in with its phone or address.
    let is_holder = caller.contact.is_same_as(&buyer.contact)
        || entry.contact.as_ref().is_some_and(|holder| holder.is_same_as(&buyer.contact))
        || entry.version == 0;
    if let Some(claims) = caller.claims.as_ref().filter(|_| is_holder) {
        entry.contact = Some(buyer.contact.clone());
        if entry.standing == Standing::Early {
            entry.chances = sale.terms.eligibility.chances(claims);
        }
    }
    entry
}
