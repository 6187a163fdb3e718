//! Whose entry a request is about.
//!
//! An entry belongs to a phone or an address, so one of those is one buyer whichever accounts show
//! it. An account is bound to the first that it shows, so one account is one buyer too. The binding
//! is written before the entry: two numbers that are shown at once then agree on one of them.

use domain::{
    contact::{Contact, Identifier},
    sale::Sale,
};
use runtime::Problem;
use sales::Screening;
use store::Entrant;

use crate::{EntryApi, caller::Caller};

/// The buyer that a caller turns out to be.
pub struct Buyer {
    /// The caller's account, with the phone or address that the entry belongs to.
    pub contact: Contact,
    pub stored: Entrant,
    pub is_excluded: bool,
}

impl EntryApi {
    /// Refuses a caller who may not enter, and binds the account of one who is new.
    pub(crate) async fn identify(&self, sale: &Sale, caller: &Caller) -> Result<Buyer, Problem> {
        let (shown, account) = (&caller.contact.identifier, sale.key.account(&caller.contact.sub));
        if self.newcomers.get(&account).is_some() {
            self.limiter.recall_address(sale, caller.address, self.clock.now())?;
        }
        let stored = self.store.entrant(sale, &sale.order_id(shown), Some(account)).await?;
        // A ticket names its entry. Only one of format 1 can lack an entry, and then it enters as
        // a token would.
        let is_named =
            caller.claims.is_none() && (stored.entry.is_some() || caller.change.is_none());
        let identifier = match &stored.bound {
            Some(bound) if !is_named => bound.clone(),
            _ => shown.clone(),
        };
        let is_new = !is_named && stored.bound.is_none() && !self.has_ended(sale);
        let buyer = self.screened(sale, caller, identifier, stored).await?;
        if !is_new {
            return Ok(buyer);
        }
        if !buyer.stored.has_format_1_entry {
            self.admit_newcomer(sale, caller).await?;
        }
        let bound = self.store.bind_account(sale, account, shown).await?;
        if bound == *shown {
            Ok(buyer)
        } else {
            self.screened(sale, caller, bound, buyer.stored).await
        }
    }

    /// The buyer whose entry belongs to `identifier`. `shown` is what is stored about the one that
    /// the caller shows, which is nearly always the same.
    async fn screened(
        &self,
        sale: &Sale,
        caller: &Caller,
        identifier: Identifier,
        shown: Entrant,
    ) -> Result<Buyer, Problem> {
        let id = sale.order_id(&identifier);
        let (contact, stored) = if id == sale.order_id(&caller.contact.identifier) {
            (caller.contact.clone(), shown)
        } else {
            (
                Contact { identifier, ..caller.contact.clone() },
                self.store.entrant(sale, &id, None).await?,
            )
        };
        // The entry's own account counts too, or a new one could take over a blocked one's number.
        let holder = stored.entry.as_ref().and_then(|entry| entry.contact.as_ref());
        let is_excluded = self
            .screening(sale)
            .is_excluded(&[Some(&caller.contact), Some(&contact), holder])
            .await?;

        // Whoever has an order can always get the ticket that shows it.
        if caller.means_to_enter() && !stored.has_order {
            if is_excluded {
                return Err(Screening::excluded());
            }
            self.check_rules(sale, caller, &stored).await?;
        }
        Ok(Buyer { contact, stored, is_excluded })
    }
}
