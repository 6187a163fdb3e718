//! `flashsale buyers show`.

use anyhow::{Result, ensure};
use console::style;
use domain::{
    participation::{Outcome, Participation},
    sale::Sale,
};
use operator::{Case, LineReach};
use serde_json::json;

use super::{
    order::{Fact, contact_facts, known, order_facts},
    reason::reason,
};
use crate::{
    arguments::OneBuyer,
    connection::Connection,
    export::BuyerRow,
    terminal::{Terminal, facts, inert, time_in, word, zone_of},
};

const SEARCH_AGAIN: &str = ". Write a phone with + and its country code, and try their shop id too, \
    since they may have entered with another phone or address";

pub async fn show(stack: &Connection, which: &OneBuyer, terminal: Terminal) -> Result<()> {
    let sale = stack.operator.sale(&which.sale).await?;
    let case = stack.operator.case(&sale, &which.who).await?;
    let reason = reason(&sale, &case, stack.operator.clock.now());
    let data = json!({
        "sale": sale.id(),
        "found_by": case.found_by,
        "outcome": case.outcome,
        "reason": reason,
        "exclusion": case.exclusion,
        "entry": case.entrant.clone().map(|entrant| BuyerRow::new(&sale, entrant)),
        "line": case.line,
        "order": case.order.as_ref().map(|order| stack.shop_order(order)),
    });
    let mut parts =
        vec![style(inert(&reason)).bold().to_string(), facts(buyer_facts(&sale, &case))];
    parts.extend(case.order.as_ref().map(|order| facts(order_facts(&sale, order))));
    let printed = terminal.report(&data, parts.join("\n\n"));
    let advice = if case.exclusion.is_none() { SEARCH_AGAIN } else { "" };
    ensure!(case.outcome != Outcome::NeverEntered, "{} has no such entrant{advice}", sale.id());
    printed
}

fn buyer_facts(sale: &Sale, case: &Case) -> Vec<Fact> {
    let summary = known([
        ("Outcome", Some(word(case.outcome))),
        ("Excluded", case.exclusion.filter(|&exclusion| exclusion != case.outcome).map(word)),
        ("Found by", case.found_by.map(|by| by.name().into())),
    ]);
    let of_entry = case.entrant.as_ref().and_then(|entrant| entrant.entry.contact.as_ref());
    let contact = of_entry.or(case.order.as_ref().and_then(|order| order.contact.as_ref()));
    let entry = case.entrant.as_ref().map(|entrant| entry_facts(sale, entrant, case.line));
    [summary, contact_facts(contact), entry.unwrap_or_default()].concat()
}

fn entry_facts(sale: &Sale, entrant: &Participation, line: Option<LineReach>) -> Vec<Fact> {
    let (entry, zone) = (&entrant.entry, zone_of(&sale.terms));
    let wish = entry.wish.as_ref().map_or("none".into(), |wish| {
        let withdrawn = if entry.withdrawn { ", withdrawn" } else { "" };
        format!("{} × {}{withdrawn}", wish.item, wish.quantity)
    });
    let arrival = entrant.arrival().filter(|_| entry.active_wish().is_some());
    let reach = |LineReach { length, reached }| format!("{reached} of its {length} drawn places");
    known([
        ("Entry", Some(entry.id.to_string())),
        ("Entered", Some(time_in(&zone, entry.entered_at))),
        ("Wish", Some(wish)),
        ("Chances", sale.is_draw().then(|| entry.chances.to_string())),
        ("Place", entrant.place.map(|place| format!("{place}, which is number {}", place + 1))),
        ("Latecomer since", arrival.map(|arrival| time_in(&zone, arrival.time))),
        ("The line has served", line.map(reach)),
    ])
}
