//! Orders over HTTP on the local stack, with the buyers on the same machine.

use std::time::Duration;

use domain::terms::Terms;
use flashsale_tests::{client::Buyer, process::Dev};
use futures::{StreamExt, stream};
use jiff::Timestamp;
use tokio::time::{Instant, sleep};

use crate::{Figure, percentile_ms, print, race_with_limits};

pub const AT_ONCE: usize = 32;

pub async fn run() {
    print(
        "The local stack: twice as many buyers as units, 32 at a time, one try each",
        &[("300 units", figures(300).await), ("5,000 units", figures(5000).await)],
    );
}

async fn figures(stock: u32) -> Vec<Figure> {
    let (rate, answers) = sell_out(stock).await;
    let waits = wait_until_unpaid(stock).await;
    vec![
        ("orders written a second", "", format!("{rate:.0}")),
        ("p99 answer, ms", "", format!("{:.0}", percentile_ms(&answers, 99))),
        ("from 202 to unpaid, median, ms", "", format!("{:.0}", percentile_ms(&waits, 50))),
        ("from 202 to unpaid, p99, ms", "<= 100", format!("{:.0}", percentile_ms(&waits, 99))),
    ]
}

/// Both limits are checked, the one for an address set high since all share one.
pub async fn open_race(dev: &Dev, stock: u32) -> Terms {
    let mut terms = race_with_limits(&[stock], Timestamp::now());
    terms.limits.address_per_minute = 1_000_000;
    dev.apply(&terms).await;
    terms
}

pub async fn until_all_are_written(dev: &Dev) {
    let queue = dev.environment.queue(runtime::settings::ORDER_QUEUE_URL).unwrap();
    while queue.depth().await.unwrap() > 0 {
        sleep(Duration::from_millis(2)).await;
    }
}

async fn lined_up(stock: u32, buyers: u32) -> (Dev, Terms, Vec<(Buyer, String)>) {
    let dev = Dev::start("--no-demo").await;
    let terms = open_race(&dev, stock).await;
    let with_url = async |number| {
        let buyer = dev.site.entered(number).await;
        let url = buyer.order_url("a").await;
        (buyer, url)
    };
    let buyers = stream::iter(0..buyers).map(with_url).buffer_unordered(AT_ONCE).collect().await;
    (dev, terms, buyers)
}

/// The rate runs from the first request until the last order is in the orders table.
async fn sell_out(stock: u32) -> (f64, Vec<Duration>) {
    let (dev, terms, buyers) = lined_up(stock, stock * 2).await;
    let began = Instant::now();
    let order = async |(buyer, url): &(Buyer, String)| {
        let sent = Instant::now();
        (buyer.post(url, 1).await.status == 202).then(|| sent.elapsed())
    };
    let accepted =
        stream::iter(&buyers).map(order).buffer_unordered(AT_ONCE).filter_map(std::future::ready);
    let answers: Vec<_> = accepted.take(stock as usize).collect().await;
    until_all_are_written(&dev).await;
    let seconds = began.elapsed().as_secs_f64();

    let operator = dev.operator();
    let report = operator.store.audit(&operator.sale(&terms.id).await.unwrap()).await.unwrap();
    assert!(report.ok && report.items[0].unpaid == stock, "{report:?}");
    (f64::from(stock) / seconds, answers)
}

async fn wait_until_unpaid(stock: u32) -> Vec<Duration> {
    let (_dev, _, buyers) = lined_up(stock, stock).await;
    let wait = async |(buyer, url): &(Buyer, String)| {
        buyer.post(url, 1).await.is_order().then_some(())?;
        let accepted = Instant::now();
        loop {
            sleep(Duration::from_millis(10)).await;
            if buyer.order().await.text("state") == "unpaid" {
                return Some(accepted.elapsed());
            }
        }
    };
    stream::iter(&buyers)
        .map(wait)
        .buffer_unordered(AT_ONCE)
        .filter_map(std::future::ready)
        .collect()
        .await
}
