//! A sale: the terms that its operator wrote, and what has happened to it since.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use crate::{
    contact::{Contact, Identifier},
    draw::{Chain, Draw, Stage},
    eligibility::Exclusion,
    ids::{BuyerId, EntryId, OrderId, SaleId},
    key::{SaleKey, Ticket},
    stock::{self, Layout},
    terms::{Admission, Item, Terms},
};

const TICKETS_OUTLIVE_SALE: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, Clone, PartialEq)]
pub struct Sale {
    pub terms: Terms,
    pub key: SaleKey,
    /// Every write is conditional on it, so of an edit, a pause and the opening only one can win.
    pub version: u64,
    pub opening: Option<Opening>,
    /// A `first_come` sale has one too, which never moves, since `admission` can be edited.
    pub draw: Draw,
    pub paused: bool,
    pub resumed_at: Option<Timestamp>,
    /// Set when the operator ends the sale ahead of `ends_at`.
    pub ended_at: Option<Timestamp>,
    /// Ended, with no draw under way and no order pending or unpaid, so no work is left.
    pub settled: bool,
    pub purged: bool,
    /// The operator has blocked somebody, so it is worth looking for blocks.
    pub has_blocks: bool,
    /// The sale was first stored in format 1, whose entries have no wish and cannot be listed.
    pub is_from_format_1: bool,
}

/// What the opening fixes for good, besides the terms.
#[derive(Debug, Clone, PartialEq)]
pub struct Opening {
    /// How many had entered by then.
    pub entered: u32,
    /// The number of stock shards of each item.
    pub shards: Vec<u16>,
}

/// As much of a sale's state as can be told without counting stock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Not opened, or opened and not yet drawn.
    Upcoming,
    Selling,
    Paused,
    Ended,
}

impl Sale {
    /// `chain` is the beacon that its draw is to use, if the stack has one.
    pub fn new(terms: Terms, key: SaleKey, chain: Option<Chain>) -> Self {
        Self {
            terms,
            draw: Draw::new(key.draw_secret(), chain),
            key,
            version: 1,
            opening: None,
            paused: false,
            resumed_at: None,
            ended_at: None,
            settled: false,
            purged: false,
            has_blocks: false,
            is_from_format_1: false,
        }
    }

    pub fn id(&self) -> &SaleId {
        &self.terms.id
    }

    pub fn ends_at(&self) -> Timestamp {
        self.ended_at.unwrap_or(self.terms.ends_at)
    }

    pub fn is_draw(&self) -> bool {
        self.terms.admission == Admission::Draw
    }

    /// Whether it has lines to serve.
    pub fn is_drawn(&self) -> bool {
        self.draw.stage == Stage::Drawn
    }

    /// Whether any buyer can have an order.
    pub fn has_begun_selling(&self) -> bool {
        if self.is_draw() { self.is_drawn() } else { self.opening.is_some() }
    }

    pub fn phase(&self, now: Timestamp) -> Phase {
        if self.ended_at.is_some() || now >= self.terms.ends_at {
            Phase::Ended
        } else if self.paused {
            Phase::Paused
        } else if self.has_begun_selling() {
            Phase::Selling
        } else {
            Phase::Upcoming
        }
    }

    pub fn is_due_to_open(&self, now: Timestamp) -> bool {
        self.opening.is_none() && self.has_started(now)
    }

    /// How an item's stock is split. Until the opening there is no stock to take.
    pub fn layout(&self, item_index: usize) -> Option<Layout> {
        let shards = self.opening.as_ref()?.shards[item_index];
        Some(Layout { stock: self.terms.items[item_index].stock, shards })
    }

    /// Every item that has stock to take, with its layout.
    pub fn layouts(&self) -> impl Iterator<Item = (&Item, Layout)> {
        let items = self.terms.items.iter().enumerate();
        items.filter_map(|(index, item)| Some((item, self.layout(index)?)))
    }

    pub fn buyer_id(&self, identifier: &Identifier) -> BuyerId {
        match identifier {
            // Format 1 took a number as it was dialled, and its orders have their ids from that.
            Identifier::Phone(_) if self.is_from_format_1 => self.key.buyer(identifier),
            _ => self.key.buyer(&identifier.canonical()),
        }
    }

    pub fn order_id(&self, identifier: &Identifier) -> OrderId {
        OrderId { sale: self.id().clone(), buyer: self.buyer_id(identifier) }
    }

    pub fn entry_id(&self, identifier: &Identifier) -> EntryId {
        self.key.entry(self.buyer_id(identifier))
    }

    /// The exclusions that would keep this contact out. Those that the sale cannot have are left
    /// out, so a sale with no rules looks nothing up.
    pub fn exclusions_of(&self, contact: &Contact) -> Vec<Exclusion> {
        self.exclusions_of_entry(self.entry_id(&contact.identifier), Some(contact))
    }

    /// The same for an entry, which after a purge has no contact.
    pub fn exclusions_of_entry(&self, entry: EntryId, contact: Option<&Contact>) -> Vec<Exclusion> {
        let mut exclusions = Vec::new();
        if self.has_blocks {
            let account = contact.map(|contact| self.key.account(&contact.sub));
            exclusions.push(Exclusion::BlockedEntry(entry));
            exclusions.extend(account.map(Exclusion::BlockedAccount));
        }
        if self.is_draw() && !self.terms.eligibility.not_winners_of.is_empty() {
            exclusions.push(Exclusion::EarlierWinner(entry));
        }
        exclusions
    }

    /// The same question, given all of the sale's exclusions.
    pub fn excludes(&self, contact: &Contact, all: &HashSet<Exclusion>) -> bool {
        self.exclusions_of(contact).iter().any(|exclusion| all.contains(exclusion))
    }

    /// What blocking this phone, address or account stores.
    pub fn block_of(&self, identifier: &Identifier) -> Exclusion {
        match identifier {
            Identifier::Account(sub) => Exclusion::BlockedAccount(self.key.account(sub)),
            _ => Exclusion::BlockedEntry(self.entry_id(identifier)),
        }
    }

    pub fn with_blocks(&self) -> Self {
        Self { has_blocks: true, ..self.next() }
    }

    pub fn verify_ticket(&self, text: &str, now: Timestamp) -> Option<Ticket> {
        let lapsed = now.duration_since(self.ends_at()) > TICKETS_OUTLIVE_SALE;
        self.key.verify_ticket(text).filter(|_| !lapsed)
    }

    pub fn opened(&self, entered: u32) -> Self {
        let opening = Opening { entered, shards: stock::shard_counts(&self.terms) };
        Self { opening: Some(opening), ..self.next() }
    }

    /// The moment from which the door would close if nobody were at it.
    pub fn door_due_at(&self) -> Timestamp {
        self.terms.starts_at.max(self.resumed_at.unwrap_or(self.terms.starts_at))
    }

    /// Closes the door of a draw that has started and is neither paused nor over. This opens the
    /// sale if nothing else has, so that the list is made on frozen terms.
    pub fn with_door_closed(&self, entered: u32, now: Timestamp) -> Option<Self> {
        let draw = self.draw.closed().filter(|_| self.is_draw() && self.has_started(now))?;
        let next = if self.opening.is_some() { self.next() } else { self.opened(entered) };
        Some(Self { draw, ..next })
    }

    /// Takes a later step of the draw. Neither a pause nor the end stops those, or ending a sale
    /// would be a hidden second roll.
    pub fn with_draw(&self, step: impl FnOnce(&Draw) -> Option<Draw>) -> Option<Self> {
        Some(Self { draw: step(&self.draw)?, ..self.next() })
    }

    pub fn paused(&self) -> Self {
        Self { paused: true, ..self.next() }
    }

    pub fn resumed(&self, now: Timestamp) -> Self {
        Self { paused: false, resumed_at: Some(now), ..self.next() }
    }

    /// Ending also lifts a pause, which would otherwise keep unpaid orders from ever expiring.
    pub fn ended(&self, now: Timestamp) -> Self {
        let next = if self.paused { self.resumed(now) } else { self.next() };
        Self { ended_at: Some(self.ends_at().min(now)), ..next }
    }

    pub fn settled(&self) -> Self {
        Self { settled: true, ..self.next() }
    }

    /// With the old key gone, no id that remains can be matched to a buyer.
    pub fn purged(&self, key: SaleKey) -> Self {
        Self { key, purged: true, ..self.next() }
    }

    pub(crate) fn next(&self) -> Self {
        Self { version: self.version + 1, ..self.clone() }
    }

    fn has_started(&self, now: Timestamp) -> bool {
        self.phase(now) == Phase::Upcoming && now >= self.terms.starts_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{at, contact, sale};

    #[test]
    fn a_sale_opens_only_while_it_is_neither_paused_nor_over() {
        let sale = sale(&[1]);
        assert!(!sale.is_due_to_open(at(99)));
        assert!(sale.is_due_to_open(at(100)));
        assert!(!sale.paused().is_due_to_open(at(100)));
        assert!(!sale.opened(0).is_due_to_open(at(100)));
        assert!(!sale.is_due_to_open(at(200)));
    }

    #[test]
    fn the_door_closes_once_and_only_on_a_running_draw() {
        let sale = sale(&[1]);
        let mut race = sale.clone();
        race.terms.admission = Admission::FirstCome;
        let closed = sale.with_door_closed(0, at(100)).unwrap();
        assert!(closed.opening.is_some() && closed.version == sale.version + 1);
        for (sale, second) in [
            (&sale, 99),
            (&sale, 200),
            (&sale.opened(0).paused(), 100),
            (&race, 100),
            (&closed, 100),
        ] {
            assert_eq!(sale.with_door_closed(0, at(second)), None);
        }
    }

    #[test]
    fn tickets_work_until_a_week_after_the_end() {
        let sale = sale(&[1]);
        let text = sale.key.sign_ticket(&Ticket { contact: contact() });
        assert!(sale.verify_ticket(&text, at(200 + 7 * 86_400)).is_some());
        assert!(sale.verify_ticket(&text, at(201 + 7 * 86_400)).is_none());
    }
}
