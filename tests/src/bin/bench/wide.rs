//! Every route and command on the local stack, at sizes far from the usual.

use std::time::Duration;

use domain::{order::Order, sale::Sale, stock::Allocation, terms::Terms};
use flashsale_tests::{
    client::{Answer, until},
    process::{Dev, flashsale},
    sales,
};
use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use operator::Operator;
use tokio::time::Instant;

use crate::{Figure, hot_item::contact, percentile_ms, print, time_and_memory};

const BUYERS_TIMED: u32 = 200;

pub async fn run() {
    let shaped = |stocks: &[u32], max_per_buyer, orders_per_second| {
        let mut terms = Terms { max_per_buyer, ..sales::race(stocks, Timestamp::now()) };
        terms.limits.orders_per_second = orders_per_second;
        terms
    };
    print(
        "Median answer over HTTP, ms",
        &[
            ("1 unit", routes(&shaped(&[1], 1, 500), 0, 0).await),
            ("1,000,000 units, 1,000 shards", routes(&shaped(&[1_000_000], 1, 10_000), 0, 0).await),
            ("20 items", routes(&shaped(&[50_000; 20], 1, 10_000), 0, 0).await),
            ("20 units from 20 shards", routes(&shaped(&[40_000], 20, 10_000), 39, 0).await),
            ("100 old sales", routes(&shaped(&[1000], 1, 500), 0, 100).await),
        ],
    );
    print(
        "Commands",
        &[("10,000 orders", commands(10_000).await), ("100,000 orders", commands(100_000).await)],
    );
}

/// `taken` units are gone from every shard beforehand.
async fn routes(terms: &Terms, taken: u32, old_sales: u32) -> Vec<Figure> {
    let dev = Dev::start("--no-demo").await;
    let store = dev.operator().store;
    for number in 0..old_sales {
        let id = format!("old-{number}").parse().unwrap();
        let (starts_at, ends_at) =
            (Timestamp::UNIX_EPOCH, terms.starts_at - SignedDuration::from_hours(1));
        let old =
            Sale::new(Terms { id, starts_at, ends_at, ..terms.clone() }, operator::new_key(), None);
        store.save_sale(&old, &Default::default()).await.unwrap();
    }
    until(
        "old sales to settle",
        async || store.sales(false).await.unwrap().readable.len(),
        |&open| open == 0,
    )
    .await;
    let sale = opened(&dev, terms).await;
    if taken > 0 {
        fill(&dev.operator(), &sale, sale.layout(0).unwrap().shards.into(), taken).await;
        until(
            "the snapshot",
            || dev.site.status(),
            |status| status.body["items"][0]["left"] == 1000,
        )
        .await;
    }

    let mut samples: [Vec<Duration>; 8] = Default::default();
    let mut timed =
        async |route: usize, request: std::pin::Pin<Box<dyn Future<Output = Answer> + '_>>| {
            let began = Instant::now();
            let answer = request.await;
            assert_eq!(answer.retry_after(), None);
            samples[route].push(began.elapsed());
            answer
        };
    let (site, quantity) = (&dev.site, terms.max_per_buyer);
    let left = terms.items[0].stock - taken * 1000;
    for number in 0..BUYERS_TIMED.min(left / quantity) {
        let mut buyer = site.buyer(5_000_000 + number);
        timed(0, Box::pin(site.get("/s/sale"))).await;
        timed(1, Box::pin(site.status())).await;
        timed(2, Box::pin(buyer.enter())).await;
        let turn = timed(3, Box::pin(buyer.turn("a"))).await;
        let order = timed(4, Box::pin(buyer.post(turn.text("order_url"), quantity))).await;
        while timed(5, Box::pin(buyer.order())).await.text("state") == "pending" {}
        timed(6, Box::pin(site.pay(&order, "p"))).await;
    }
    for _ in 0..5 {
        samples[7].push(command(&dev, "sale list").await.0);
    }
    let names =
        ["page", "status", "entry", "turn", "order", "look at it", "payment", "`sale list`"];
    names
        .into_iter()
        .zip(samples)
        .map(|(name, samples)| (name, "", format!("{:.1}", percentile_ms(&samples, 50))))
        .collect()
}

async fn commands(orders: u32) -> Vec<Figure> {
    let dev = Dev::start("--no-demo").await;
    let sale = opened(
        &dev,
        &Terms {
            pay_within: SignedDuration::from_hours(1),
            ..sales::race(&[orders], Timestamp::now())
        },
    )
    .await;
    fill(&dev.operator(), &sale, orders, 1).await;
    drain_events(&dev, orders).await;

    let mut figures = Vec::new();
    let mut measure = async |name, target, arguments| {
        let (time, megabytes) = command(&dev, arguments).await;
        figures.push((name, target, format!("{:.2} s, {megabytes:.0} MB", time.as_secs_f64())));
    };
    let flat = "<= 12 times, flat";
    measure("export, CSV", flat, "orders export sale --output o.csv").await;
    measure("export, JSONL", flat, "orders export sale --output o.jsonl").await;
    measure("export, XLSX", flat, "orders export sale --output o.xlsx").await;
    measure("audit", "<= 12 times", "audit sale").await;
    measure("orders show", "", "orders show sale +8613800000007").await;

    figures
}

async fn opened(dev: &Dev, terms: &Terms) -> Sale {
    dev.apply(terms).await;
    dev.site.until_state("open").await;
    dev.operator().sale(&terms.id).await.unwrap()
}

/// Writes orders through the store, to each shard in turn.
pub async fn fill(Operator { store, clock, .. }: &Operator, sale: &Sale, orders: u32, units: u32) {
    let layout = sale.layout(0).unwrap();
    let write = async |numbers: Vec<u32>| {
        let mut batch = Vec::new();
        for number in numbers {
            let allocations =
                vec![Allocation { shard: (number % u32::from(layout.shards)) as u16, units }];
            batch.push(Order::pending(
                sale,
                &sale.terms.items[0],
                contact(number),
                allocations,
                clock.now(),
            ));
            assert_eq!(
                store.accept(batch.last().unwrap(), layout).await.unwrap(),
                store::Acceptance::Accepted
            );
        }
        assert!(store.write_pending(&batch, clock.now()).await.is_empty());
    };
    stream::iter(0..orders).chunks(50).for_each(write).await;
}

/// Waits for the stack to publish its events, so that it is idle for what is timed next.
async fn drain_events(dev: &Dev, count: u32) {
    let events = dev.environment.queue(runtime::settings::EVENT_QUEUE_URL).unwrap();
    until("events", async || events.depth().await.unwrap(), |&depth| depth >= count.into()).await;
}

async fn command(dev: &Dev, arguments: &str) -> (Duration, f64) {
    time_and_memory(flashsale(dev.folder.path(), arguments)).await
}
