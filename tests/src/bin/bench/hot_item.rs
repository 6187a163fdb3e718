//! A flood of orders for one item, on the simulated AWS.

use std::{collections::BTreeMap, time::Duration};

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
    simulation::simulate,
};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::{Figure, accounts, count_lines, percentile_ms, print, race_with_limits};

/// Lambda takes no more than this many requests a second from idle, and as many more after every
/// ten seconds. So a higher rate is reached in steps.
const STEP: u32 = 10_000;
const STEP_SECONDS: u32 = 10;
const LAST_STEP_SECONDS: u32 = 6;

#[derive(Clone, Copy)]
struct Step {
    rate: u32,
    seconds: u32,
}

struct Answered {
    /// The status and code of an answer that is not an acceptance.
    refusal: Option<String>,
    after: Duration,
}

pub fn run(peaks: &[u32]) {
    peaks.iter().copied().for_each(rise_to);
}

/// Each buyer asks once. There are exactly as many units as buyers, so the run includes the last.
fn rise_to(peak: u32) {
    let earlier =
        (STEP..peak).step_by(STEP as usize).map(|rate| Step { rate, seconds: STEP_SECONDS });
    let steps = Vec::from_iter(earlier.chain([Step { rate: peak, seconds: LAST_STEP_SECONDS }]));
    let offered = steps.iter().map(|step| step.rate * step.seconds).sum();
    let mut terms = race_with_limits(&[offered], jiff::Timestamp::UNIX_EPOCH);
    terms.limits.orders_per_second = peak;
    let advised = accounts::advised(&Forecast::new(&terms, Audience::of(offered)));

    simulate(1, advised, async |world| {
        (terms.starts_at, terms.ends_at) = (world.now(), world.after(3600));
        let site = world.apply(&terms).await;
        site.status().await;
        let sale = world.operator().sale(&terms.id).await.unwrap();
        let answers = offer(&site, &sale, &steps).await;

        let mut rest = &answers[..];
        let names = Vec::from_iter(steps.iter().map(|step| format!("{} offered", step.rate)));
        let columns = steps.iter().zip(&names).map(|(&step, name)| {
            let own = rest.split_off(..(step.rate * step.seconds) as usize).unwrap();
            (name.as_str(), figures(step, own))
        });
        print("Orders a second on one item (simulated)", &Vec::from_iter(columns));

        let usage = world.usage();
        let transactions = usage.accepts as f64 / accepted(&answers);
        let whole = vec![
            ("transactions an order", "<= 1.5", format!("{transactions:.2}")),
            ("throttled calls", "", count_lines(&usage.throttles)),
            ("instances started", "", usage.cold_starts.to_string()),
            ("WarmWriteUnits", "", world.model.warm_write_units.to_string()),
        ];
        print("The whole run", &[("as advised", whole)]);
    });
}

/// Gives the answers in the order of the requests.
async fn offer(site: &Site, sale: &Sale, steps: &[Step]) -> Vec<Answered> {
    let mut orders = Vec::new();
    for step in steps {
        for _ in 0..step.seconds * 1000 {
            for _ in 0..step.rate / 1000 {
                let (buyer, url) = at_their_turn(site, sale, orders.len() as u32);
                orders.push(tokio::spawn(async move {
                    let began = Instant::now();
                    let answer = Box::pin(buyer.post(&url, 1)).await;
                    let (status, code) = answer.brief();
                    let refusal = (status != 202).then(|| format!("{status} {code}"));
                    Answered { refusal, after: began.elapsed() }
                }));
            }
            sleep(Duration::from_millis(1)).await;
        }
    }
    futures::future::try_join_all(orders).await.unwrap()
}

/// In a step's first second instances start, and partitions spend what they have saved up. So that
/// is shown apart.
fn figures(step: Step, answers: &[Answered]) -> Vec<Figure> {
    let (first, measured) = answers.split_at(step.rate as usize);
    let share = |all: &[Answered]| format!("{:.1}%", 100.0 * accepted(all) / all.len() as f64);
    let time = |all: &[Answered], rank| {
        format!("{:.0}", percentile_ms(&Vec::from_iter(all.iter().map(|it| it.after)), rank))
    };
    let per_second = accepted(measured) / f64::from(step.seconds - 1);
    vec![
        ("accepted a second", "", format!("{per_second:.0}")),
        ("accepted at the first try", ">= 99%", share(measured)),
        ("median answer, ms", "", time(measured, 50)),
        ("p99 answer, ms", "<= 150", time(measured, 99)),
        ("in the first second: accepted", "", share(first)),
        ("in the first second: p99, ms", "", time(first, 99)),
        ("refusals", "", refusals(answers)),
    ]
}

fn refusals(answers: &[Answered]) -> String {
    let mut counts = BTreeMap::new();
    for refusal in answers.iter().filter_map(|answer| answer.refusal.clone()) {
        *counts.entry(refusal).or_default() += 1;
    }
    count_lines(&counts)
}

fn accepted(answers: &[Answered]) -> f64 {
    answers.iter().filter(|answer| answer.refusal.is_none()).count() as f64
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
