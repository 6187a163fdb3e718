//! The usual design at its best: one counter for the item, and a plain conditional update on it for
//! each order. It is spared the gateway, Lambda, the limits and the writing of the order.

use std::time::Duration;

use aws_sdk_dynamodb::types::AttributeValue;
use flashsale_tests::simulation::{Model, simulate};
use tokio::time::{Instant, sleep};

use crate::{accounts, print};

/// Enough to keep the counter busy. More would only be throttled.
const PER_MILLISECOND: u32 = 2;

/// By then the partition has spent what it had saved up.
const FIRST: Duration = Duration::from_secs(2);
const MEASURED: Duration = Duration::from_secs(5);

pub fn run() {
    let model = Model { warm_write_units: 1_000_000.0, ..accounts::new() };
    let rate = simulate(1, model, async |world| {
        let text = |text: &str| AttributeValue::S(text.into());
        let take_unit = (world.dynamodb().update_item().table_name("LedgerTable"))
            .key("pk", text("counter"))
            .key("sk", text("-"))
            .update_expression("ADD sold :one")
            .condition_expression("attribute_not_exists(sold) OR sold < :stock")
            .expression_attribute_values(":one", AttributeValue::N("1".into()))
            .expression_attribute_values(":stock", AttributeValue::N("1000000".into()));
        let (began, mut orders) = (Instant::now(), Vec::new());
        while began.elapsed() < FIRST + MEASURED {
            for _ in 0..PER_MILLISECOND {
                let order = take_unit.clone().send();
                orders.push(tokio::spawn(async move { order.await.ok().map(|_| began.elapsed()) }));
            }
            sleep(Duration::from_millis(1)).await;
        }
        let times = futures::future::try_join_all(orders).await.unwrap().into_iter().flatten();
        times.filter(|time| (FIRST..FIRST + MEASURED).contains(time)).count() as f64
            / MEASURED.as_secs_f64()
    });
    let figures = vec![("accepted a second", "", format!("{rate:.0}"))];
    print("One item on one counter (simulated)", &[("conditional update", figures)]);
}
