//! 10,000 orders a second offered for one item, on the simulated AWS.

use std::time::Duration;

use domain::{
    contact::{Contact, Identifier},
    key::Ticket,
    phone::Phone,
    sale::Sale,
};
use flashsale::forecast::Forecast;
use flashsale_tests::{
    client::{Buyer, Site},
    sales,
    simulation::{Model, simulate},
};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::{Figure, percentile_ms, print, race_with_limits, side_by_side};

const PER_MILLISECOND: u32 = 10;

/// Instances start during this first stretch at the full rate, which is not measured.
const WARM_UP_MS: u32 = 1000;

pub fn run() {
    let runs = [("sharded", (10_000, 8000)), ("one counter", (10, 1000))];
    let results = side_by_side(runs, |(pace, millis)| offer(pace, millis));
    print("One hot item, 10,000 orders a second offered (simulated)", &results);
}

/// There are exactly as many units as orders, so the run includes the last of them.
fn offer(orders_per_second: u32, measured_ms: u32) -> Vec<Figure> {
    let offered = (WARM_UP_MS + measured_ms) * PER_MILLISECOND;
    let mut terms = race_with_limits(&[offered], jiff::Timestamp::UNIX_EPOCH);
    terms.limits.orders_per_second = 10_000;
    let model = advised(&Forecast::new(&terms, offered));
    terms.limits.orders_per_second = orders_per_second;

    simulate(1, model, async |world| {
        (terms.starts_at, terms.ends_at) = (world.now(), world.after(3600));
        let site = world.apply(&terms).await;
        site.status().await;
        let sale = world.operator().sale(&terms.id).await.unwrap();
        let (mut orders, mut before) = (Vec::new(), world.usage().clone());
        for number in 0..offered {
            if number == WARM_UP_MS * PER_MILLISECOND {
                (orders, before) = (Vec::new(), world.usage().clone());
            }
            let (buyer, url) = at_their_turn(&site, &sale, number);
            orders.push(tokio::spawn(async move {
                let began = Instant::now();
                (buyer.post(&url, 1).await.status == 202, began.elapsed())
            }));
            if (number + 1) % PER_MILLISECOND == 0 {
                sleep(Duration::from_millis(1)).await;
            }
        }
        let answers = futures::future::try_join_all(orders).await.unwrap();
        let accepted = answers.iter().filter(|(accepted, _)| *accepted).count() as f64;
        let latencies: Vec<_> = answers.iter().map(|(_, latency)| *latency).collect();
        let usage = world.usage();
        vec![
            (
                "accepted a second",
                ">= 9500, and 50 times",
                format!("{:.0}", accepted * 1000.0 / f64::from(measured_ms)),
            ),
            (
                "transactions an order",
                "<= 1.5",
                format!("{:.2}", (usage.accepts - before.accepts) as f64 / accepted),
            ),
            ("median answer, ms", "", format!("{:.0}", percentile_ms(&latencies, 50))),
            ("p99 answer, ms", "<= 150", format!("{:.0}", percentile_ms(&latencies, 99))),
            ("throttled calls", "", (usage.all_throttles() - before.all_throttles()).to_string()),
            ("instances started", "", usage.cold_starts.to_string()),
        ]
    })
}

/// An account and a stack with everything raised that `sale check` says to raise.
fn advised(forecast: &Forecast) -> Model {
    let raised = |needs: &[flashsale::forecast::Need], name: &str| {
        let need = needs.iter().find(|need| need.name.starts_with(name)).unwrap();
        need.needed.max(need.default) as f64
    };
    Model {
        table_write_units: raised(&forecast.parameters, "WarmWriteUnits"),
        concurrency: raised(&forecast.quotas, "Lambda") as usize,
        account_requests_per_second: raised(&forecast.quotas, "API Gateway"),
        parameters: forecast
            .parameters
            .iter()
            .map(|need| (need.name, raised(&forecast.parameters, need.name)))
            .collect(),
        ..Model::default()
    }
}

/// A buyer with a ticket and an order URL, made directly so that only ordering is measured.
pub fn at_their_turn(site: &Site, sale: &Sale, number: u32) -> (Buyer, String) {
    let (buyer, item) = (site.buyer(number), &sale.terms.items[0].id);
    let contact = contact(number);
    let tag = sale.key.sign_turn(sale.buyer_id(&contact.identifier), item);
    let ticket = sale.key.sign_ticket(&Ticket { contact });
    let url = buyer.path(&format!("orders/{item}/{tag}"));
    (Buyer { entry: json!({"ticket": ticket}), ..buyer }, url)
}

pub fn contact(number: u32) -> Contact {
    Contact {
        mail: None,
        sub: format!("user-{number}"),
        identifier: Identifier::Phone(Phone::parse(&sales::phone(number), None).unwrap()),
    }
}
