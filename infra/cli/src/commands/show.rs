//! `flashsale sale list` and `status`.

use anyhow::Result;
use domain::{
    ids::SaleId,
    money::major_units,
    sale::{Phase, Sale},
    snapshot::State,
    status::{ItemStatus, Status},
};
use serde_json::json;

use crate::{
    connection::Connection,
    terminal::{Terminal, facts, table, utc, utc_from, word},
};

pub async fn list(stack: &Connection, terminal: Terminal) -> Result<()> {
    let (store, now) = (&stack.operator.store, stack.operator.clock.now());
    let mut sales = [store.sales(true).await?, store.sales(false).await?].concat();
    sales.sort_by_key(|sale| (sale.terms.starts_at, sale.id().clone()));
    sales.dedup_by_key(|sale| sale.id().clone());

    let (mut data, mut rows) = (Vec::new(), Vec::new());
    for sale in &sales {
        let state = match sale.phase(now) {
            Phase::Ended => State::Ended,
            _ => stack.status(sale.id()).await?.state,
        };
        let (id, title, starts_at) = (sale.id(), &sale.terms.title, sale.terms.starts_at);
        data.push(json!({
            "id": id, "title": title, "state": state,
            "starts_at": starts_at, "ends_at": sale.ends_at(), "purged": sale.purged,
        }));
        rows.push([id.to_string(), describe_state(state, sale), utc(starts_at), title.clone()]);
    }
    if rows.is_empty() {
        return terminal.report(&data, "No sales yet. `flashsale sale new` starts one.");
    }
    terminal.report(&data, table(["sale", "state", "starts", "title"], rows))
}

pub async fn status(stack: &Connection, id: &SaleId, terminal: Terminal) -> Result<()> {
    let (sale, now) = (stack.operator.sale(id).await?, stack.operator.clock.now());
    let status = stack.status(id).await?;
    let summary = facts([
        ("Title", status.title.clone()),
        ("State", describe_state(status.state, &sale)),
        ("Starts", utc_from(now, status.starts_at)),
        ("Ends", utc_from(now, status.ends_at)),
        ("Entrants", entrants(&status)),
        ("Page", stack.page_url(id)),
    ]);
    let items = status.items.iter().map(|item| {
        let price = major_units(item.price, status.currency).to_string();
        [item.id.to_string(), price, item.stock.to_string(), item.left.to_string(), front(item)]
    });
    let items = table(["item", status.currency.code(), "stock", "left", "front of line"], items);
    terminal.report(&status, format_args!("{summary}\n\n{items}"))
}

fn describe_state(state: State, sale: &Sale) -> String {
    match state {
        State::Ended if sale.purged => "ended, purged".into(),
        State::Ended if sale.paused => {
            "ended while paused; no order expires until `sale end`".into()
        }
        state => word(state),
    }
}

pub fn entrants(Status { line, .. }: &Status) -> String {
    match line.drawn {
        Some(drawn) => format!("{}, of whom {drawn} were in the draw", line.entered),
        None => line.entered.to_string(),
    }
}

pub fn front(item: &ItemStatus) -> String {
    match (item.admitted, item.per_second) {
        (u32::MAX, _) => "everyone".into(),
        (admitted, 0) => admitted.to_string(),
        (admitted, pace) => format!("{admitted} (+{pace}/s)"),
    }
}
