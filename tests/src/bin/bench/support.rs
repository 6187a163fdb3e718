//! What support and the morning after ask of a large draw, on the local stack.

use std::collections::BTreeMap;

use dynoxide::Database;
use flashsale_tests::{
    client::{Answer, persist, until},
    process::{Dev, flashsale},
    sales::{self, phone},
};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::{
    Figure,
    entrants::{self, Accounts},
    percentile_ms, print, time_and_memory,
};

const STOCK: u32 = 1000;
const LOOKUPS: usize = 5;

pub async fn run(entrants: usize) {
    let sizes = [entrants / 10, entrants].map(|size| (format!("{size} entrants"), size as u32));
    let mut runs = Vec::new();
    for (name, size) in &sizes {
        runs.push((name.as_str(), measure(*size).await));
    }
    print("Support, in a draw for 1,000 units that are all paid for", &runs);
}

async fn measure(entrants: u32) -> Vec<Figure> {
    let dev = sold_out(entrants).await;
    let winner = dev.run("buyers show sale pay-0 --json").await.json();
    let loser = dev.run(&format!("buyers show sale {} --json", phone(entrants - 1))).await.json();
    let run = |arguments: String| time_and_memory(flashsale(dev.folder.path(), &arguments));

    let mut figures = Vec::new();
    for (name, who) in [
        ("`buyers show` by phone, s", &loser["entry"]["phone"]),
        ("by shop id, s", &loser["entry"]["sub"]),
        ("by entry id, s", &loser["entry"]["entry_id"]),
        ("by order id, s", &winner["order"]["id"]),
        ("by payment id, s", &winner["order"]["payment_id"]),
    ] {
        let mut times = Vec::new();
        for _ in 0..LOOKUPS {
            times.push(run(format!("buyers show sale {}", who.as_str().unwrap())).await.0);
        }
        figures.push((name, "< 1", format!("{:.2}", percentile_ms(&times, 50) / 1000.0)));
    }
    for (name, arguments) in [
        ("`buyers export`, CSV", "buyers export sale --output buyers.csv"),
        ("`buyers export`, XLSX", "buyers export sale --output buyers.xlsx"),
        ("`sale report`", "sale report sale --output report.html"),
    ] {
        let (time, megabytes) = run(arguments.into()).await;
        figures.push((
            name,
            "< 30 s, flat",
            format!("{:.1} s, {megabytes:.0} MB", time.as_secs_f64()),
        ));
    }
    let rows = csv::Reader::from_path(dev.file("buyers.csv")).unwrap().records().count();
    assert_eq!(rows, entrants as usize);
    figures
}

/// One buyer enters over HTTP, and the others are copies. The stack seals, draws and serves them.
async fn sold_out(entrants: u32) -> Dev {
    let dev = Dev::start("--no-demo").await;
    let mut terms = sales::draw(&[STOCK], Timestamp::now() + SignedDuration::from_hours(1));
    dev.apply(&terms).await;
    dev.site.entered_for(0, "a", 1).await;
    let sale = dev.operator().sale(&terms.id).await.unwrap();
    let folder = dev.kill().await;
    let file = folder.path().join(".flashsale/tables.sqlite");
    entrants::copy_first(
        &Database::new(file.to_str().unwrap()).unwrap(),
        &sale,
        entrants,
        Accounts::Copied,
    );

    let dev = Dev::start_in(folder, "--no-demo", &BTreeMap::new()).await;
    terms.starts_at = Timestamp::now();
    dev.apply(&terms).await;
    let store = dev.operator().store;
    let written = || store.orders(&terms.id).map_ok(|(orders, _)| orders).try_concat();
    dev.site.until_state("all_held").await;
    let orders =
        until("the orders", async || written().await.unwrap(), |all| all.len() == STOCK as usize);
    let pay = async |(number, order): (usize, domain::order::Order)| {
        let order = Answer { body: json!(api::OrderView::new(&order, None)), ..Answer::default() };
        let payment_id = format!("pay-{number}");
        assert_eq!(persist(|| dev.site.pay(&order, &payment_id)).await.brief(), (200, "paid"));
    };
    stream::iter(orders.await).enumerate().for_each_concurrent(8, pay).await;
    dev.run("sale end sale --yes").await.done();
    dev
}
