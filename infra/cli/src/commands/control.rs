//! `flashsale sale pause`, `resume`, `draw`, `end` and `purge`.

use anyhow::Result;
use domain::{
    ids::SaleId,
    sale::{Phase, Sale},
};
use operator::{Erased, new_key};
use serde_json::json;

use crate::{
    arguments::Purge,
    connection::Connection,
    terminal::{Terminal, fraction_bar, time_from, zone_of},
};

pub async fn pause(stack: &Connection, id: &SaleId, terminal: Terminal) -> Result<()> {
    let sale = stack.operator.pause(id).await?;
    let effect = match sale.opening {
        None => "It has not opened, so its prices and stock can still be edited.",
        Some(_) => "Nothing sells and no order expires until you resume it.",
    };
    let end = time_from(&zone_of(&sale.terms), stack.operator.clock.now(), sale.ends_at());
    report(
        &sale,
        terminal,
        &format!("{id} is paused. {effect}\nUnless you move ends_at, it still ends on {end}."),
    )
}

pub async fn resume(stack: &Connection, id: &SaleId, terminal: Terminal) -> Result<()> {
    let was_paused = stack.operator.sale(id).await?.paused;
    let sale = stack.operator.resume(id).await?;
    let ended = sale.phase(stack.operator.clock.now()) == Phase::Ended;
    let state = if ended { "ended meanwhile, and stays ended" } else { "is resumed" };
    let text = if was_paused {
        format!("{id} {state}. Every unpaid order has its full time to pay again.")
    } else {
        format!("{id} is not paused.")
    };
    report(&sale, terminal, &text)
}

pub async fn draw_without_beacon(
    stack: &Connection,
    id: &SaleId,
    terminal: Terminal,
) -> Result<()> {
    let sale = stack.operator.sale(id).await?;
    stack.operator.check_beacon_overdue(&sale)?;
    let question = format!(
        "Draw {id} without the beacon? `flashsale draw verify` will then fail for good, and say why."
    );
    terminal.confirm(question).await?;
    let with_beacon = stack.operator.draw_without_beacon(sale).await?.draw.signature.is_some();
    let text = if with_beacon {
        format!("The beacon's round came meanwhile, so {id} is drawn with it.")
    } else {
        format!("{id} is being drawn without the beacon.")
    };
    terminal.report(&json!({"id": id, "with_beacon": with_beacon}), text)
}

pub async fn end(stack: &Connection, id: &SaleId, terminal: Terminal) -> Result<()> {
    stack.operator.sale(id).await?;
    terminal.confirm(format!("End {id} now?")).await?;
    let sale = stack.operator.end(id).await?;
    report(
        &sale,
        terminal,
        &format!("{id} has ended. Unpaid orders can be paid until their deadline."),
    )
}

pub async fn purge(stack: &Connection, options: &Purge, terminal: Terminal) -> Result<()> {
    let id = &options.sale;
    let sale = stack.operator.sale(id).await?;
    stack.operator.check_purgeable(&sale).await?;
    // Once it is purged, there is nobody left to lose sight of.
    if !options.refunds_settled && !sale.purged {
        stack.operator.check_nothing_owed(&sale).await?;
    }
    terminal
        .confirm(format!(
            "Erase the phones, addresses and shop ids of all of {id}'s entrants and buyers?"
        ))
        .await?;
    let Erased { orders, entries } =
        stack.operator.purge(sale, &new_key(), fraction_bar("Erasing")).await?;
    let text = format!(
        "{id} is purged. Erased in this run: the contacts of {orders} orders and {entries} entries."
    );
    terminal.report(&json!({"id": id, "erased": orders, "entries_erased": entries}), text)
}

fn report(sale: &Sale, terminal: Terminal, text: &str) -> Result<()> {
    terminal
        .report(&json!({"id": sale.id(), "paused": sale.paused, "ends_at": sale.ends_at()}), text)
}
