//! Very many orders that expire at once, on the simulated AWS.

use std::time::Duration;

use domain::terms::Terms;
use flashsale_tests::{sales, simulation::simulate};
use jiff::SignedDuration;
use tokio::time::{Instant, sleep};

use crate::{Figure, accounts, count_lines, print, side_by_side, wide::fill};

pub fn run() {
    let runs = [("10,000 orders", 10_000), ("100,000 orders", 100_000)];
    print("Every order due at once (simulated)", &side_by_side(runs, measure));
}

/// Every order falls due in the same second, on a new account's tables.
fn measure(orders: u32) -> Vec<Figure> {
    simulate(1, accounts::new(), async |world| {
        let terms = Terms {
            pay_within: SignedDuration::from_secs(1),
            ..sales::race(&[orders], world.now())
        };
        let (site, operator) = (world.apply(&terms).await, world.operator());
        site.until_state("open").await;
        // Nothing expires during a pause, and resuming gives all the same deadline.
        let sale = operator.pause(&terms.id).await.unwrap();
        fill(&operator, &sale, orders, 1).await;
        operator.resume(&terms.id).await.unwrap();
        let due = Instant::now() + Duration::from_secs(1);
        let before = world.usage().write_units["orders"];
        while site.status().await.body["items"][0]["left"] != orders {
            sleep(Duration::from_millis(200)).await;
        }
        let units = (world.usage().write_units["orders"] - before) / f64::from(orders);
        vec![
            ("until all are on sale again, s", "", format!("{:.1}", due.elapsed().as_secs_f64())),
            ("write units an order", "", format!("{units:.1}")),
            ("throttled calls", "", count_lines(&world.usage().throttles)),
        ]
    })
}
