//! The orders, held against the lines that the seed names.
//!
//! Orders of one batch are made side by side, so a later place can have its order a moment before an
//! earlier one. What must hold at every moment is that this costs the earlier one nothing: the stock
//! covers each new order together with everybody ahead of it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{
    AtRest, MUTUAL_SKEW, SKEW, Violations,
    history::{BuyerNumber, Entrant, Exchange, History},
    json::{list, number, text, time},
    lines::{Lines, Listed},
    orders::Lifetime,
};

/// A pause, an end and a latecomer's claim are promised to hold after this long.
const TAKES_HOLD_WITHIN: SignedDuration = SignedDuration::from_secs(3);

type Lifetimes = BTreeMap<BuyerNumber, Lifetime>;

/// Units that somebody certainly holds, or is owed, until a time.
type Claim = (u64, Timestamp);

/// No order is made while the sale is paused, or after its end.
pub fn check_halts(history: &History, orders: &Lifetimes, status: &Value, found: &mut Violations) {
    let over = time(&status["ends_at"]).map(|end| end + TAKES_HOLD_WITHIN..Timestamp::MAX);
    for halt in history.halts.iter().chain(&over) {
        for order in orders.values() {
            let is_within =
                halt.start < order.created_at - SKEW && order.created_at + SKEW < halt.end;
            found.require(!is_within, || format!("ordered while the sale stood still: {order:?}"));
        }
    }
}

pub fn check(
    history: &History,
    orders: &Lifetimes,
    lines: &Lines,
    rest: &AtRest,
    found: &mut Violations,
) {
    let (record, passed_over) = (&rest.published.record, passed_over(history, rest, lines, found));
    for item in list(&rest.status["items"]) {
        let id = text(&item["id"]);
        // An entry that is nobody's has been reported with the list.
        let places = lines.of(id).iter().enumerate().filter_map(|(number, listed)| {
            let (buyer, entrant) = history.entrant_with(&listed.id)?;
            let is_passed_over = passed_over.contains(listed.id.as_str());
            Some(Place {
                number,
                listed,
                buyer,
                entrant,
                is_passed_over,
                order: orders.get(&buyer),
            })
        });
        let line = ItemLine {
            item: id,
            stock: number(&item["stock"]),
            places: places.collect(),
            sealed_at: time(&record["sealed_at"]).unwrap(),
            drawn_at: time(&record["drawn_at"]).unwrap(),
            history,
            orders,
        };
        for (index, place) in line.places.iter().enumerate() {
            line.check_place(place, &line.places[..index], found);
        }
        for status in &history.statuses {
            line.check_progress(status, found);
        }
        for (&buyer, order) in orders.iter().filter(|(_, order)| order.item == id) {
            if !line.places.iter().any(|place| place.buyer == buyer && place.served().is_some()) {
                line.check_order_from_behind(buyer, order, found);
            }
        }
        if item["left"] != 0 && rest.status["state"] == "open" {
            line.check_nobody_waits(found);
        }
    }
}

/// The ids of those who are published as passed over.
fn passed_over<'a>(
    history: &History,
    rest: &'a AtRest,
    lines: &Lines,
    found: &mut Violations,
) -> BTreeSet<&'a str> {
    let mut ids = BTreeSet::new();
    for row in rest.published.passed_over.lines() {
        let blocked = row.strip_suffix(" blocked").filter(|id| {
            history.possible_owners(id).iter().any(|(buyer, _)| history.bars.contains_key(buyer))
        });
        let id = row.strip_suffix(" withdrawn").or(blocked).filter(|id| lines.find(id).is_some());
        found.require(id.is_some_and(|id| ids.insert(id)), || {
            format!("passed over twice, for a false reason, or not in the list: {row}")
        });
    }
    let counted = &rest.published.record["passed_over"];
    found.require(*counted == ids.len(), || {
        format!("{counted} are said to be passed over: {ids:?}")
    });
    ids
}

struct Place<'a> {
    number: usize,
    listed: &'a Listed,
    buyer: BuyerNumber,
    entrant: &'a Entrant,
    is_passed_over: bool,
    /// Their order, for whichever item.
    order: Option<&'a Lifetime>,
}

impl Place<'_> {
    /// The order that was made for this place.
    fn served(&self) -> Option<&Lifetime> {
        let is_from_line = !self.is_passed_over && !self.entrant.ordered_at_url;
        self.order.filter(|order| is_from_line && order.item == self.listed.item)
    }

    fn has_other_item(&self) -> bool {
        self.order.is_some_and(|order| order.item != self.listed.item)
    }

    fn is_dealt_with_by(&self, time: Timestamp) -> bool {
        self.is_passed_over || self.served().is_some_and(|order| order.created_at <= time)
    }

    fn claim(&self) -> Option<Claim> {
        match self.served() {
            Some(order) => Some((order.quantity, order.held_until)),
            None if self.is_passed_over || self.has_other_item() => None,
            None => Some((1, Timestamp::MAX)),
        }
    }

    /// The most that a batch which was planned after `time` can have set aside for them.
    fn most_held_after(&self, time: Timestamp) -> u64 {
        match self.served() {
            Some(order) if order.returned_by < time => 0,
            Some(order) => order.quantity,
            None if self.is_passed_over && !self.has_other_item() => 0,
            None => self.listed.quantity,
        }
    }
}

impl std::fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "buyer {} at place {} of {}", self.buyer, self.number, self.listed.item)
    }
}

struct ItemLine<'a> {
    item: &'a str,
    stock: u64,
    places: Vec<Place<'a>>,
    sealed_at: Timestamp,
    drawn_at: Timestamp,
    history: &'a History,
    orders: &'a Lifetimes,
}

impl ItemLine<'_> {
    fn check_place(&self, place: &Place, ahead: &[Place], found: &mut Violations) {
        let mut departures = place.entrant.departures_from(self.item);
        let gave_up =
            place.has_other_item() || departures.any(|it| it.may_be_after(self.sealed_at));
        let is_barred = self.history.bars.contains_key(&place.buyer);
        found.require(gave_up || is_barred || !place.is_passed_over, || {
            format!("skipped: {place} is passed over, and never gave that place up")
        });

        let Some(order) = place.served() else { return };
        let claims: Vec<_> = ahead.iter().filter_map(Place::claim).collect();
        found.require(self.covers(&claims, order), || {
            format!("jumped the line: {place} has {order:?}, with {claims:?} ahead")
        });
        // No batch can have had this place while the stock could not give it one unit.
        let planned_after = self.covered_from(&claims, 1).max(self.drawn_at) - SKEW;
        self.check_quantity(place, order, ahead, planned_after, found);
    }

    /// The order is for the wish as it stood when its batch was planned, or for what was left.
    fn check_quantity(
        &self,
        place: &Place,
        order: &Lifetime,
        ahead: &[Place],
        planned_after: Timestamp,
        found: &mut Violations,
    ) {
        let confirmed = (place.entrant.views())
            .filter(|view| self.sealed_at + SKEW < view.began && view.ended < planned_after)
            .map(|view| if view.field("in_draw") == true { view.wish().1 } else { 0 });
        let most = confirmed.fold(place.listed.quantity, u64::min);
        found.require(order.quantity <= most, || {
            format!("more than the wish: {place} wanted {most}, and has {order:?}")
        });

        let lowered = place.entrant.wishes_for(self.item);
        let lowered = lowered.filter(|(_, wish)| wish.may_be_after(self.sealed_at));
        let least = lowered.map(|(quantity, _)| quantity).fold(place.listed.quantity, u64::min);
        let held: u64 = ahead.iter().map(|other| other.most_held_after(planned_after)).sum();
        found.require(order.quantity >= least.min(self.stock.saturating_sub(held)), || {
            format!(
                "less than was left: {place} wanted {least} with {held} held, and has {order:?}"
            )
        });
    }

    /// Every place that a status shows as passed is dealt with, and none that it has not reached.
    fn check_progress(&self, status: &Exchange, found: &mut Violations) {
        let Some(item) = list(status.field("items")).iter().find(|it| it["id"] == self.item) else {
            return;
        };
        let as_of = time(&status.field("line")["as_of"]).unwrap();
        for place in &self.places {
            let is_passed = (place.number as u64) < number(&item["admitted"]);
            found.require(!is_passed || place.is_dealt_with_by(status.ended + SKEW), || {
                format!("skipped: {place} had no order when the status showed {item}")
            });
            let is_served = place.served().is_some_and(|it| it.created_at + MUTUAL_SKEW < as_of);
            found.require(
                !is_served || *place.listed.score <= *text(&item["reached_score"]),
                || format!("jumped the line: {place} had an order when the status showed {item}"),
            );
        }
    }

    /// A latecomer's order, or one that was placed at an order URL.
    fn check_order_from_behind(
        &self,
        buyer: BuyerNumber,
        order: &Lifetime,
        found: &mut Violations,
    ) {
        let by = order.created_at + MUTUAL_SKEW;
        for place in self.places.iter().filter(|place| !place.is_dealt_with_by(by)) {
            found.0.push(format!("jumped the line: buyer {buyer} has {order:?} before {place}"));
        }

        let entrant = &self.history.entrants[&buyer];
        let wishes =
            entrant.wishes_for(self.item).filter(|(quantity, _)| *quantity >= order.quantity);
        let asked_at = wishes.map(|(_, wish)| wish.began).min();
        match asked_at.filter(|&asked_at| !entrant.ordered_at_url && asked_at < by) {
            Some(asked_at) => {
                let ahead = self.latecomers_waiting(buyer, asked_at, order.created_at);
                let earlier = self.orders.values().filter(|other| {
                    other.item == self.item && other.created_at + MUTUAL_SKEW < order.created_at
                });
                let claims: Vec<_> = (earlier.map(|other| (other.quantity, other.held_until)))
                    .chain(ahead.iter().map(|_| (1, Timestamp::MAX)))
                    .collect();
                found.require(ahead.is_empty() || self.covers(&claims, order), || {
                    format!("overtook latecomers: buyer {buyer} has {order:?} before {ahead:?}")
                });
            }
            None => {
                found.require(entrant.items_tried_at_url.contains(self.item), || {
                    format!("buyer {buyer} never asked for {order:?}")
                });
                let ahead =
                    self.latecomers_waiting(buyer, order.created_at - SKEW, order.created_at);
                found.require(ahead.is_empty(), || {
                    format!("overtook latecomers: buyer {buyer} has {order:?} before {ahead:?}")
                });
            }
        }
    }

    /// For a running sale that has come to rest with units left.
    fn check_nobody_waits(&self, found: &mut Violations) {
        for place in self.places.iter().filter(|place| !place.is_dealt_with_by(Timestamp::MAX)) {
            found.0.push(format!("left waiting: {place}, with units left"));
        }
        let last_look = self.history.statuses.last().map_or(self.drawn_at, |status| status.ended);
        let waiting = self.latecomers_waiting(BuyerNumber::MAX, last_look, last_look);
        found.require(waiting.is_empty(), || {
            format!("left waiting: latecomers {waiting:?}, with units of {} left", self.item)
        });
    }

    /// The latecomers other than `buyer` whose claim held at `from`, and who had no order by `until`.
    fn latecomers_waiting(
        &self,
        buyer: BuyerNumber,
        from: Timestamp,
        until: Timestamp,
    ) -> Vec<BuyerNumber> {
        let period = from - TAKES_HOLD_WITHIN..until + MUTUAL_SKEW;
        let waits = |(other, entrant): &(&BuyerNumber, &Entrant)| {
            **other != buyer
                && !self.history.may_be_barred(**other, period.end)
                && entrant.is_latecomer_throughout(self.item, &period)
                && self.orders.get(other).is_none_or(|order| order.created_at > period.end)
        };
        self.history.entrants.iter().filter(waits).map(|(&other, _)| other).collect()
    }

    fn covers(&self, claims: &[Claim], order: &Lifetime) -> bool {
        self.covered_from(claims, order.quantity) <= order.created_at + MUTUAL_SKEW
    }

    /// The earliest time at which the stock can have had `units` to spare beside the claims.
    fn covered_from(&self, claims: &[Claim], units: u64) -> Timestamp {
        let claimed_after = |time| -> u64 {
            claims.iter().filter(|(_, until)| *until > time).map(|(units, _)| units).sum()
        };
        let times = claims.iter().map(|&(_, until)| until).chain([self.drawn_at]);
        let covered = times.filter(|&time| claimed_after(time) + units <= self.stock);
        covered.min().unwrap_or(Timestamp::MAX)
    }
}
