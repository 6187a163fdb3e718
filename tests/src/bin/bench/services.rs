//! A draw's winners with mail, a webhook and Stripe, on the simulated AWS.

use std::{sync::Arc, time::Duration};

use domain::terms::Terms;
use flashsale::forecast::Mailing;
use flashsale_tests::{
    client::{Buyer, until},
    sales,
    simulation::{
        MAILS_PER_SECOND, Model, World,
        crowd::{self, PlacedOrders, Retries},
        pause, simulate,
        stripe::Means,
    },
};
use futures::future::try_join_all;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{Figure, accounts, percentile_ms, print, side_by_side};

const ENTERING_SECONDS: i64 = 60;

/// Every winner is watching, and presses Pay within this time of their order.
const REACTION_MS: u64 = 10_000;

pub fn run() {
    let runs = [("500 winners", 500), ("5,000 winners", 5000)];
    print("Winners who are away (simulated)", &side_by_side(runs, telling));
    print("Winners who all press Pay (simulated)", &side_by_side(runs, paying));
}

/// Nobody pays, since a paid order needs no mail that says to.
fn telling(winners: u32) -> Vec<Figure> {
    simulate(1, with_services(), async |world| {
        let terms = sales::draw(&[winners], world.after(ENTERING_SECONDS));
        let orders = all_win(&world, &terms, |_, order| order).await;
        while world.mails().len() < orders.len() {
            pause(5000..=5000).await;
        }
        let first_order = crowd::all_held_at(&orders, 1);
        let after =
            |time: Timestamp| format!("{:.1}", time.duration_since(first_order).as_secs_f64());
        let forecast = Mailing::new(&terms, Some(winners), MAILS_PER_SECOND as u32);
        vec![
            (
                "from the first order to the last, s",
                "",
                after(crowd::all_held_at(&orders, winners)),
            ),
            ("to the last webhook, s", "", after(world.postings().last().unwrap().at)),
            ("to the last mail, s", "", after(world.mails().last().unwrap().at)),
            ("as `sale check` forecasts that, s", "within 20%", forecast.seconds.to_string()),
        ]
    })
}

fn paying(winners: u32) -> Vec<Figure> {
    simulate(1, with_services(), async |world| {
        let terms = sales::draw(&[winners], world.after(ENTERING_SECONDS));
        let payer = |buyer, order| tokio::spawn(pay(world.clone(), buyer, order));
        let waits = try_join_all(all_win(&world, &terms, payer).await).await.unwrap();
        until("Stripe's events", async || world.stripe().undelivered, |&left| left == 0).await;
        let operator = world.operator();
        let audit = operator.store.audit(&operator.sale(&terms.id).await.unwrap()).await.unwrap();
        let wait = |rank| format!("{:.1}", percentile_ms(&waits, rank) / 1000.0);
        vec![
            ("from pressing Pay to Stripe's page, median, s", "", wait(50)),
            ("p99, s", "", wait(99)),
            ("orders paid", "all", audit.items[0].paid.to_string()),
        ]
    })
}

fn with_services() -> Model {
    Model { has_services: true, ..accounts::new() }
}

/// One buyer enters for each unit. Gives what `on_order` makes of each, as the shop hears of it.
async fn all_win<T>(
    world: &Arc<World>,
    terms: &Terms,
    on_order: impl Fn(Buyer, Value) -> T,
) -> Vec<T> {
    let site = world.apply(terms).await;
    let arrival = |_| world.after(fastrand::i64(0..ENTERING_SECONDS / 2));
    let arrivals = Vec::from_iter((0..terms.items[0].stock).map(arrival));
    let enter = |number, buyer| enter_with_mail(world.clone(), number, buyer);
    let buyers = crowd::arrive(world, &site, &arrivals, enter).await;

    let (mut placed, mut outcomes) = (PlacedOrders::new(world), Vec::new());
    while outcomes.len() < buyers.len() {
        pause(100..=100).await;
        let outcome = |order| on_order(buyers[crowd::buyer_number(&order)].clone(), order);
        outcomes.extend(placed.take().into_iter().map(outcome));
    }
    outcomes
}

async fn enter_with_mail(world: Arc<World>, number: usize, buyer: Buyer) -> Buyer {
    let email = format!("buyer{number}@example.com");
    let buyer = Buyer { further_claims: json!({"email": email, "email_verified": true}), ..buyer };
    crowd::enter(&world, buyer, Retries::of_page()).await.0
}

/// Gives how long they waited for Stripe's page.
async fn pay(world: Arc<World>, buyer: Buyer, order: Value) -> Duration {
    pause(0..=REACTION_MS).await;
    let pressed = Instant::now();
    let session = buyer.press_pay(order["checkout_url"].as_str().unwrap()).await;
    let waited = pressed.elapsed();
    pause(20_000..=120_000).await;
    world.pay_at_stripe(&session.expect("the order is unpaid"), Means::Card).await;
    waited
}
