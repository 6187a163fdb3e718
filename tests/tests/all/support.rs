//! What most tests need.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use domain::terms::Terms;
pub use flashsale_tests::{
    call::Call,
    client::{Answer, Buyer, Challenge, Site, payment, persist, refund, until},
    process::{Dev, Ran, flashsale},
    sales::{PRICE, SALE, draw, phone, race},
    simulation::{Endpoint, Fault, Model, World, lock, simulate, stripe::Means},
};
pub use futures::future::join_all;
pub use jiff::{SignedDuration, Timestamp};
pub use serde_json::{Value, json};

/// Held by tests that keep every core busy, or that have real deadlines to meet.
pub static MACHINE: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// Runs a story with four instances of each function.
pub fn story<T>(story: impl AsyncFnOnce(Arc<World>) -> T) -> T {
    simulate(7, Model { spread: 4, ..Model::default() }, story)
}

/// Runs a story on a stack that uses Stripe, mail and a webhook.
pub fn story_with_services<T>(story: impl AsyncFnOnce(Arc<World>) -> T) -> T {
    simulate(7, Model { spread: 2, has_services: true, ..Model::default() }, story)
}

/// Runs a story in which nothing is reclaimed unless the story says so.
pub fn unscheduled<T>(story: impl AsyncFnOnce(Arc<World>) -> T) -> T {
    simulate(7, Model { schedule: false, ..Model::default() }, story)
}

/// Applies the sale. Every answer from the site is held against the OpenAPI file.
pub async fn open(world: &Arc<World>, terms: &Terms) -> Site {
    world.apply(terms).await.watched(crate::openapi::check)
}

pub fn paying_within(seconds: i64, terms: Terms) -> Terms {
    Terms {
        pay_within: SignedDuration::from_secs(seconds),
        pay_grace: SignedDuration::ZERO,
        ..terms
    }
}

pub async fn seconds(count: u64) {
    tokio::time::sleep(Duration::from_secs(count)).await;
}

pub async fn crowd(site: &Site, numbers: std::ops::Range<u32>) -> Vec<Buyer> {
    join_all(numbers.map(|number| site.entered(number))).await
}

/// A buyer with an unpaid order for one unit of `a`.
pub async fn winner(site: &Site, number: u32) -> (Buyer, Answer) {
    with_order(site.entered(number).await).await
}

/// The same, with the address `buyerN@example.com` and a browser in this language.
pub async fn winner_with_mail(site: &Site, number: u32, language: &str) -> (Buyer, Answer) {
    let claims = json!({"email": format!("buyer{number}@example.com"), "email_verified": true});
    let mut buyer = claiming(site, number, claims);
    buyer.headers.push(("accept-language", language.into()));
    assert_eq!(buyer.enter().await.status, 200);
    with_order(buyer).await
}

async fn with_order(buyer: Buyer) -> (Buyer, Answer) {
    let url = buyer.order_url("a").await;
    assert!(persist(|| buyer.post(&url, 1)).await.is_order());
    let order = buyer.until_order("unpaid").await;
    (buyer, order)
}

/// The first item's left, pending, unpaid and paid units, from an audit that adds up.
pub async fn books(world: &Arc<World>) -> [i64; 4] {
    let operator = world.operator();
    let report =
        operator.store.audit(&operator.sale(&SALE.parse().unwrap()).await.unwrap()).await.unwrap();
    assert_eq!(report.problems, [""; 0]);
    let item = &report.items[0];
    [item.left, item.pending.into(), item.unpaid.into(), item.paid.into()]
}

/// Has the next `times` calls that match meet the fault.
pub fn strike(world: &World, fault: Fault, mut times: u32, matches: fn(&Call) -> bool) {
    world.interfere(move |call| {
        let struck = times > 0 && matches(call);
        times -= u32::from(struck);
        struck.then_some(fault)
    });
}

/// Keeps every call from now on.
pub fn record(world: &World) -> Arc<Mutex<Vec<Call>>> {
    let calls = Arc::<Mutex<Vec<Call>>>::default();
    let kept = calls.clone();
    world.interfere(move |call| {
        lock(&kept).push(call.clone());
        None
    });
    calls
}

pub fn count(answers: &[Answer], status: u16) -> usize {
    answers.iter().filter(|answer| answer.status == status).count()
}

/// Buyers who each wish for this much of `a`.
pub async fn wishing(site: &Site, numbers: std::ops::Range<u32>, quantity: u32) -> Vec<Buyer> {
    join_all(numbers.map(|number| site.entered_for(number, "a", quantity))).await
}

pub async fn until_drawn(site: &Site) -> Answer {
    let record =
        until("the draw", || site.draw(""), |record| record.text("state") == "drawn").await;
    // By then every instance has seen it.
    seconds(1).await;
    record
}

/// Waits for the draw, and sorts the buyers by the places that they are told.
pub async fn in_line(buyers: Vec<Buyer>) -> Vec<Buyer> {
    let with_place = async |mut buyer: Buyer| {
        let has_place = |entry: &Answer| entry.body["place"].is_u64();
        buyer.entry = until("a place", || buyer.look_at_entry(), has_place).await.body;
        buyer
    };
    let mut line = join_all(buyers.into_iter().map(with_place)).await;
    line.sort_by_key(|buyer| buyer.entry["place"].as_u64());
    line
}

/// Each buyer's quantity once the lines have had time to move, or 0 if they have no order.
pub async fn ordered(buyers: &[Buyer]) -> Vec<u64> {
    seconds(5).await;
    let orders = join_all(buyers.iter().map(|buyer| persist(|| buyer.order()))).await;
    orders.iter().map(|order| order.body["quantity"].as_u64().unwrap_or(0)).collect()
}

/// The lines of the first part of the list, without their chances.
pub async fn listed(site: &Site) -> Vec<String> {
    let part = site.draw("/0").await.body;
    let lines = part.as_str().unwrap_or_default().lines();
    lines.map(|line| line.strip_suffix(" 1").unwrap().to_owned()).collect()
}

/// Somebody whose token has these further claims.
pub fn claiming(site: &Site, number: u32, further_claims: Value) -> Buyer {
    Buyer { further_claims, ..site.buyer(number) }
}

/// A draw in which a buyer may take two.
pub fn draw_of_pairs(stocks: &[u32], starts_at: Timestamp) -> Terms {
    Terms { max_per_buyer: 2, ..draw(stocks, starts_at) }
}

/// What the functions of a story log, which all run on this thread.
pub fn logged<T>(story: impl FnOnce() -> T) -> (String, T) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let writer = Arc::new(file.reopen().unwrap());
    let logger = tracing_subscriber::fmt().with_max_level(tracing::Level::INFO).with_writer(writer);
    let outcome = tracing::subscriber::with_default(logger.finish(), story);
    (std::fs::read_to_string(file.path()).unwrap(), outcome)
}
