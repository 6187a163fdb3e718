//! A flood of orders for one item, on the simulated AWS.

use std::time::Duration;

use domain::{
    contact::{Contact, Identifier},
    key::Ticket,
    phone::Phone,
    sale::Sale,
};
use flashsale::forecast::{Audience, Forecast};
use flashsale_tests::{
    client::{Buyer, Site},
    sales,
    simulation::{Model, simulate},
};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::{Figure, accounts, percentile_ms, print, race_with_limits};

/// Instances start in the first second, and partitions spend what they have saved up.
const FIRST_MS: u32 = 1000;
const MEASURED_MS: u32 = 5000;

/// Lambda takes no more than this from idle, and as much again after every ten seconds.
const FROM_IDLE: u32 = 10_000;

struct Answered {
    is_accepted: bool,
    after: Duration,
}

pub fn run(rates: &[u32]) {
    for &rate in rates {
        let title = format!("One item, {rate} orders a second offered (simulated)");
        print(&title, &[("as advised", offer(rate))]);
    }
}

/// Each buyer asks once. There are exactly as many units as buyers, so the run includes the last.
fn offer(rate: u32) -> Vec<Figure> {
    let offered = rate / 1000 * (FIRST_MS + MEASURED_MS);
    let mut terms = race_with_limits(&[offered], jiff::Timestamp::UNIX_EPOCH);
    terms.limits.orders_per_second = rate;
    let advised = accounts::advised(&Forecast::new(&terms, Audience::of(offered)));

    simulate(1, Model { lambda_has_grown: rate > FROM_IDLE, ..advised }, async |world| {
        (terms.starts_at, terms.ends_at) = (world.now(), world.after(3600));
        let site = world.apply(&terms).await;
        site.status().await;
        let sale = world.operator().sale(&terms.id).await.unwrap();
        let mut orders = Vec::new();
        for number in 0..offered {
            let (buyer, url) = at_their_turn(&site, &sale, number);
            orders.push(tokio::spawn(async move {
                let began = Instant::now();
                let is_accepted = buyer.post(&url, 1).await.status == 202;
                Answered { is_accepted, after: began.elapsed() }
            }));
            if (number + 1) % (rate / 1000) == 0 {
                sleep(Duration::from_millis(1)).await;
            }
        }
        let answers = futures::future::try_join_all(orders).await.unwrap();
        let (first, measured) = answers.split_at((rate / 1000 * FIRST_MS) as usize);
        let accepted = |all: &[Answered]| all.iter().filter(|it| it.is_accepted).count() as f64;
        let share = |all: &[Answered]| format!("{:.1}%", 100.0 * accepted(all) / all.len() as f64);
        let time = |all: &[Answered], rank| {
            format!("{:.0}", percentile_ms(&Vec::from_iter(all.iter().map(|it| it.after)), rank))
        };
        let (usage, seconds) = (world.usage(), f64::from(MEASURED_MS) / 1000.0);
        vec![
            ("accepted a second", "", format!("{:.0}", accepted(measured) / seconds)),
            ("accepted at the first try", ">= 99%", share(measured)),
            ("median answer, ms", "", time(measured, 50)),
            ("p99 answer, ms", "<= 150", time(measured, 99)),
            ("in the first second: accepted", "", share(first)),
            ("in the first second: p99, ms", "", time(first, 99)),
            (
                "transactions an order",
                "<= 1.5",
                format!("{:.2}", usage.accepts as f64 / accepted(&answers)),
            ),
            ("throttled calls", "", usage.all_throttles().to_string()),
            ("instances started", "", usage.cold_starts.to_string()),
            ("WarmWriteUnits", "", world.model.warm_write_units.to_string()),
        ]
    })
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
