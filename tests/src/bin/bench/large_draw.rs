//! A draw far past the usual size, on the simulated AWS as `sale check` advises for it.

use domain::terms::Terms;
use flashsale::forecast::{Audience, Forecast};
use flashsale_tests::{
    sales,
    simulation::{
        crowd::{self, PlacedOrders},
        pause, simulate,
    },
};
use jiff::Timestamp;

use crate::{
    accounts, count_lines,
    door::door_closed_at,
    entrants::{self, Accounts},
    peak_megabytes, print,
};

const ENTRANTS_PER_UNIT: u32 = 30;
const ORDERS_PER_SECOND: u32 = 2000;

pub fn run(entrants: u32) {
    let units = entrants / ENTRANTS_PER_UNIT;
    let mut terms = sales::draw(&[units], Timestamp::UNIX_EPOCH);
    terms.limits.orders_per_second = ORDERS_PER_SECOND;
    let model = accounts::advised(&Forecast::new(&terms, Audience::of(entrants)));

    let figures = simulate(1, model, async |world| {
        let terms = Terms { starts_at: world.after(30), ends_at: world.after(3600), ..terms };
        world.apply(&terms).await.entered_for(0, "a", 1).await;
        let operator = world.operator();
        let sale = operator.sale(&terms.id).await.unwrap();
        entrants::copy_first(&world.database(), &sale, entrants, Accounts::LeftOut);

        let resident = forget_peak_memory();
        let closed_at = door_closed_at(world.clone(), terms.clone()).await;
        while !operator.sale(&terms.id).await.unwrap().is_drawn() {
            pause(100..=100).await;
        }
        let grown_by = peak_megabytes(std::process::id()).unwrap() - resident;
        let (drawn_at, mut placed, mut orders) =
            (world.now(), PlacedOrders::new(&world), Vec::new());
        while orders.len() < units as usize {
            pause(1000..=1000).await;
            orders.extend(placed.take());
        }
        let seconds = |to: Timestamp| format!("{:.1}", to.duration_since(closed_at).as_secs_f64());
        let usage = world.usage();
        let order_writes = usage.write_units_of(&["orders", "cursor"]) / f64::from(units);
        vec![
            ("from the door's closing until the draw, s", "", seconds(drawn_at)),
            ("the whole simulation grew meanwhile by, MB", "< 1000", format!("{grown_by:.0}")),
            ("until all units are held, s", "<= 120", seconds(crowd::all_held_at(&orders, units))),
            ("until the shop has every order's event, s", "", seconds(world.now())),
            ("write units an order, until it is unpaid", "", format!("{order_writes:.1}")),
            ("throttled calls", "", count_lines(&usage.throttles)),
            ("ServingMemory", "", world.model.parameters["ServingMemory"].to_string()),
            ("WarmWriteUnits", "", world.model.warm_write_units.to_string()),
        ]
    });
    print(&format!("{entrants} entrants, {units} units (simulated)"), &[("as advised", figures)]);
}

/// Has Linux count this process's peak anew, from the megabytes that it gives.
fn forget_peak_memory() -> f64 {
    std::fs::write("/proc/self/clear_refs", "5").unwrap();
    peak_megabytes(std::process::id()).unwrap()
}
