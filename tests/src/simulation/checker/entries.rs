//! What buyers were told of their entries, held against the published list.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{
    SKEW, Violations,
    history::{Entrant, EntryRequest, Exchange, History},
    json::{list, text, time},
    lines::{Lines, Listed},
};

/// No answer is promised to be fresher than this.
const STALENESS: SignedDuration = SignedDuration::from_secs(5);

/// One buyer has one entry, whichever accounts and numbers they show, and shares it with nobody.
pub fn check_identities(history: &History, found: &mut Violations) {
    let mut owners = BTreeMap::new();
    for (buyer, entrant) in &history.entrants {
        let ids: BTreeSet<_> = entrant.views().map(|view| text(view.field("entry_id"))).collect();
        found.require(ids.len() <= 1, || format!("a second entry: buyer {buyer} has {ids:?}"));
        for id in ids {
            let other = owners.insert(id, buyer);
            found.require(other.is_none(), || format!("buyers {buyer} and {other:?} share {id}"));
        }
    }
}

/// Nothing tells of a place before the draw.
pub fn check_secrecy(history: &History, drawn_at: Option<Timestamp>, found: &mut Violations) {
    let is_before_draw = |seen: &&Exchange| drawn_at.is_none_or(|at| !seen.may_be_after(at));
    for view in history.entrants.values().flat_map(Entrant::views).filter(is_before_draw) {
        found.require(view.field("place").is_null() && view.field("state") != "waiting", || {
            format!("told before the draw: {}", view.answer.body)
        });
    }
    for status in history.statuses.iter().filter(is_before_draw) {
        let tells = list(status.field("items")).iter().any(|it| !it["reached_score"].is_null());
        found.require(!tells, || format!("told before the draw: {}", status.answer.body));
    }
}

pub fn check_list(history: &History, lines: &Lines, record: &Value, found: &mut Violations) {
    let [sealed_at, drawn_at] = ["sealed_at", "drawn_at"].map(|name| time(&record[name]).unwrap());
    for (_, listed) in lines.places() {
        let was_asked_for = history.possible_owners(&listed.id).iter().any(|(_, entrant)| {
            let mut wishes = entrant.wishes_for(&listed.item);
            wishes.any(|(units, wish)| units == listed.quantity && wish.began < sealed_at + SKEW)
        });
        found.require(was_asked_for, || format!("nobody asked in time for {listed:?}"));
    }
    for (&buyer, entrant) in &history.entrants {
        let (place, listed) = entrant.entry_id().and_then(|id| lines.find(id)).unzip();
        if listed.is_none() && history.may_be_barred(buyer, sealed_at) {
            continue;
        }
        for view in entrant.views() {
            let told = &view.answer.body;
            if told["in_draw"] == true {
                found.require(is_listed_as_told(entrant, view, listed, sealed_at), || {
                    format!("told that they were in: {told}, but the list has {listed:?}")
                });
                let may_be_unknown = told["place"].is_null() && view.began < drawn_at + STALENESS;
                found
                    .require(may_be_unknown || place.is_some_and(|it| told["place"] == it), || {
                        format!("a wrong place: {told}, but the seed gives {place:?}")
                    });
            } else if let Some(listed) = listed {
                let is_barred = history.may_be_barred(buyer, view.ended);
                found.require(is_barred || may_be_out(entrant, view, listed, sealed_at), || {
                    format!("told that they were out: {told}, but the list has {listed:?}")
                });
            }
        }
    }
}

/// The list must have the wish that `view` shows, unless the buyer changed it before the sealing.
fn is_listed_as_told(
    entrant: &Entrant,
    view: &Exchange,
    listed: Option<&Listed>,
    sealed_at: Timestamp,
) -> bool {
    let (item, quantity) = view.wish();
    let is_as_told = listed.is_some_and(|listed| {
        let may_have_fallen = quantity < listed.quantity && view.may_be_after(sealed_at);
        listed.item == item && (quantity == listed.quantity || may_have_fallen)
    });
    let explains_list = |request: &EntryRequest| match listed {
        Some(listed) => request.quantity_of(&listed.item) == Some(listed.quantity),
        None => *request == EntryRequest::Withdraw,
    };
    is_as_told
        || entrant.exchanges.iter().any(|(request, change)| {
            explains_list(request) && change.may_follow(view) && change.began < sealed_at + SKEW
        })
}

/// Somebody in the list is shown as out of the draw only before they asked for what it has, or
/// after they gave that up.
fn may_be_out(entrant: &Entrant, view: &Exchange, listed: &Listed, sealed_at: Timestamp) -> bool {
    let asks_later = view.began < sealed_at + SKEW
        && entrant.wishes_for(&listed.item).any(|(_, wish)| wish.may_follow(view));
    let mut departures = entrant.departures_from(&listed.item);
    asks_later || departures.any(|left| left.may_be_after(sealed_at) && left.began <= view.ended)
}
