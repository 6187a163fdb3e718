//! `flashsale sale list` and `status`.

use anyhow::Result;
use domain::{
    draw::Stage,
    ids::SaleId,
    money::major_units,
    sale::{Phase, Sale},
    snapshot::SaleState,
};
use serde_json::json;

use super::line_text::{self, entrants, line_cells};
use crate::{
    connection::Connection,
    terminal::{Terminal, facts, table, time_from, time_in, warn, word, zone_of},
};

pub async fn list(stack: &Connection, terminal: Terminal) -> Result<()> {
    let (store, now) = (&stack.operator.store, stack.operator.clock.now());
    let mut sales = Vec::new();
    for settled in [true, false] {
        let listed = store.sales(settled).await?;
        listed.unreadable.iter().for_each(|error| warn(&error.to_string()));
        sales.extend(listed.readable);
    }
    sales.sort_by_key(|sale| (sale.terms.starts_at, sale.id().clone()));
    sales.dedup_by_key(|sale| sale.id().clone());

    let (mut data, mut rows) = (Vec::new(), Vec::new());
    for sale in &sales {
        let state = match sale.phase(now) {
            Phase::Ended => SaleState::Ended,
            _ => stack.status(sale.id()).await?.state,
        };
        let (id, title, starts_at) = (sale.id(), &sale.terms.title, sale.terms.starts_at);
        data.push(json!({
            "id": id, "title": title, "state": state,
            "starts_at": starts_at, "ends_at": sale.ends_at(), "purged": sale.purged,
            "timezone": sale.terms.timezone,
        }));
        let start = time_in(&zone_of(&sale.terms), starts_at);
        rows.push([id.to_string(), describe_state(state, sale), start, title.clone()]);
    }
    if rows.is_empty() {
        return terminal.report(&data, "No sales yet. `flashsale sale new` starts one.");
    }
    terminal.report(&data, table(["sale", "state", "starts", "title"], rows))
}

pub async fn status(stack: &Connection, id: &SaleId, terminal: Terminal) -> Result<()> {
    let (sale, now) = (stack.operator.sale(id).await?, stack.operator.clock.now());
    let (status, zone) = (stack.status(id).await?, zone_of(&sale.terms));
    let summary = facts([
        ("Title", status.title.clone()),
        ("State", describe_state(status.state, &sale)),
        ("Starts", time_from(&zone, now, status.starts_at)),
        ("Ends", time_from(&zone, now, status.ends_at)),
        ("Entrants", entrants(&status)),
        ("Draw", describe_draw(&status, &sale, now)),
        ("Page", stack.page_url(id)),
    ]);
    let items = status.items.iter().map(|item| {
        let price = major_units(item.price, status.currency).to_string();
        let [served, waiting] = line_cells(&status, item);
        [item.id.to_string(), price, item.stock.to_string(), item.left.to_string(), served, waiting]
    });
    let items =
        table(["item", status.currency.code(), "stock", "left", "served", "waiting"], items);
    terminal.report(&status, format_args!("{summary}\n\n{items}"))
}

fn describe_state(state: SaleState, sale: &Sale) -> String {
    match state {
        SaleState::Ended if sale.purged => "ended, purged".into(),
        SaleState::Ended if sale.paused => {
            "ended while paused; no order expires until `sale end`".into()
        }
        state => word(state),
    }
}

fn describe_draw(status: &api::Status, sale: &Sale, now: jiff::Timestamp) -> String {
    let draw = &sale.draw;
    let beacon = match (draw.round.zip(draw.round_time()), draw.signature) {
        _ if status.line.draw_state.is_none() => String::new(),
        (None, _) if draw.chain.is_none() => "; it has no beacon".into(),
        (None, _) => "; it is to use the beacon".into(),
        (Some((round, _)), Some(_)) => format!("; it has the beacon's round {round}"),
        (Some((round, time)), None) if draw.stage == Stage::Sealed => {
            let time = time_from(&zone_of(&sale.terms), now, time);
            format!("; it waits for the beacon's round {round}, of {time}")
        }
        (Some((round, _)), None) => format!("; it went on without the beacon's round {round}"),
    };
    format!("{}{beacon}", line_text::draw(status))
}
