//! A sale that is paid for through Stripe, in a storm of faults that is drawn from one seed.

use std::{sync::Arc, time::Duration};

use futures::future::{join, join_all};
use jiff::SignedDuration;
use serde_json::Value;

use crate::{
    client::{Buyer, persist},
    sales::{self, PRICE},
    simulation::{Fault, Model, World, checker::money, pause, simulate, stripe::Means},
};

const BUYERS: u32 = 24;
const LOOKS_AT_PENDING_ORDER: u32 = 120;

/// Room for a refund that has failed several times, and waits longer each time.
const CALM_MINUTES: u32 = 30;

#[derive(Debug, Default)]
pub struct Outcome {
    pub violations: Vec<String>,
    pub payments: usize,
    pub refunds: usize,
    pub faults: u64,
}

/// With `loses_refunds`, the work for Stripe is never queued: a bug that the checker must find.
pub fn run(seed: u64, loses_refunds: bool) -> Outcome {
    let (lag, skew) = (Duration::from_millis(500), Duration::from_millis(200));
    simulate(
        seed,
        Model { has_services: true, lag, skew, spread: 2, ..Model::default() },
        async |world| {
            let mut terms = sales::race(&[BUYERS], world.now());
            (terms.pay_within, terms.pay_grace) =
                (SignedDuration::from_secs(8), SignedDuration::from_secs(1));
            let site = world.apply(&terms).await;
            let buyers = join_all((0..BUYERS).map(|number| site.entered(number))).await;

            let set_faults = |rate: f64| {
                world.set_mishaps(rate);
                world.interfere(move |call| {
                    if loses_refunds && call.body["QueueUrl"] == "CheckoutQueue" {
                        return Some(Fault::Drop);
                    }
                    fastrand::choice(Fault::possible(call)).filter(|_| fastrand::f64() < rate / 2.0)
                });
            };
            set_faults(fastrand::choice([0.05, 0.15, 0.3]).unwrap());
            join_all(buyers.iter().map(|buyer| shop(&world, buyer))).await;
            pause(20_000..=20_000).await;
            set_faults(0.0);

            let mut violations = Vec::new();
            for _ in 0..CALM_MINUTES {
                pause(60_000..=60_000).await;
                violations = discrepancies(&world, &buyers).await;
                if violations.is_empty() && world.stripe().undelivered == 0 {
                    break;
                }
            }
            let stripe = world.stripe();
            Outcome {
                violations,
                payments: stripe
                    .sessions
                    .iter()
                    .filter(|it| it["payment_status"] == "paid")
                    .count(),
                refunds: stripe.refunds.len(),
                faults: world.usage().injected_faults,
            }
        },
    )
}

async fn discrepancies(world: &World, buyers: &[Buyer]) -> Vec<String> {
    let orders = join_all(buyers.iter().map(|buyer| persist(|| buyer.order()))).await;
    let orders: Vec<Value> = orders.into_iter().map(|order| order.body).collect();
    let stripe = world.stripe();
    money::discrepancies(&stripe.sessions, &stripe.refunds, &orders)
}

/// What one buyer, and the staff on their account, get up to.
async fn shop(world: &Arc<World>, buyer: &Buyer) {
    pause(0..=5000).await;
    let url = buyer.order_url("a").await;
    persist(|| buyer.post(&url, 1)).await;
    // A storm can keep an order pending until it is over. The checker sees one that stays so.
    let mut order = persist(|| buyer.order()).await;
    for _ in 0..LOOKS_AT_PENDING_ORDER {
        if !order.is_order() || order.text("state") != "pending" {
            break;
        }
        pause(500..=500).await;
        order = persist(|| buyer.order()).await;
    }
    let Some(link) = order.body["checkout_url"].as_str() else { return };
    let (one, other) = join(buyer.press_pay(link), buyer.press_pay(link)).await;

    let pay = async |session: Option<String>| {
        pause(0..=fastrand::choice([1000, 11_000]).unwrap()).await;
        let slow = Means::Slow { succeeds: fastrand::bool() };
        world.pay_at_stripe(&session?, fastrand::choice([Means::Card, Means::Card, slow])?).await
    };
    let cancel = async {
        if fastrand::u8(..5) == 0 {
            pause(0..=2000).await;
            persist(|| buyer.cancel()).await;
        }
    };
    let ((first, second), ()) = join(join(pay(one), pay(other)), cancel).await;
    pause(0..=3000).await;
    let Some(payment_id) = first.or(second) else { return };
    match fastrand::u8(..6) {
        0 => world.refund_at_stripe(&payment_id, None),
        1 => world.refund_at_stripe(&payment_id, Some(PRICE / 2)),
        2 => (0..2).for_each(|_| world.refund_at_stripe(&payment_id, Some(PRICE / 2))),
        3 => {
            let operator = world.operator();
            // An operator whose command fails is told so, and may leave it at that.
            if let Ok(Some(order)) = operator.store.order(&order.text("id").parse().unwrap()).await
            {
                let _ = operator.cancel(order).await;
            }
        }
        _ => {}
    }
}
