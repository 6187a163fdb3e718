//! A crowd at the door in the last minute before a draw, on the simulated AWS with every default.

use std::{collections::HashSet, net::Ipv4Addr, sync::Arc};

use domain::{draw::Stage, terms::Terms};
use flashsale_tests::{
    sales,
    simulation::{
        World,
        crowd::{self, PlacedOrders, Retries},
        pause,
        published::Published,
        simulate,
    },
};
use jiff::{SignedDuration, Timestamp};

use crate::{ENTRY_WRITES, Figure, accounts, count_lines, print};

const UNITS: u32 = 1000;
const ARRIVAL: SignedDuration = SignedDuration::from_mins(5);
const LAST_MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// Mobile carriers put this share of the crowd behind so many addresses.
const BEHIND_CARRIERS: f64 = 0.8;
const CARRIER_ADDRESSES: u32 = 300;

/// Gives the busiest address 3.5% of the carriers' buyers, the next 1.8%, and the last 0.2%.
const CARRIER_SKEW: f64 = 1.7;

/// What one buyer was told in the end.
struct Entered {
    id: String,
    in_draw: bool,
    /// How often their address was over its limit.
    over_limit: u32,
}

pub fn run(people: usize) {
    let scripts = people / 10;
    let figures = simulate(1, accounts::new(), async |world| rush(&world, people, scripts).await);
    let title = format!("{people} people and {scripts} scripts at the door (simulated)");
    print(&title, &[("every default", figures)]);
}

/// Everybody first asks before the opening. The people are numbered first, and then the scripts.
async fn rush(world: &Arc<World>, people: usize, scripts: usize) -> Vec<Figure> {
    let terms = sales::draw(&[UNITS], world.now() + ARRIVAL + SignedDuration::from_secs(1));
    let site = world.apply(&terms).await;
    let arrival = |number: usize| {
        let ahead = if number < people / 2 {
            LAST_MINUTE + (ARRIVAL - LAST_MINUTE).mul_f64(fastrand::f64())
        } else {
            LAST_MINUTE.mul_f64(fastrand::f64())
        };
        terms.starts_at - ahead
    };
    let times: Vec<_> = (0..people + scripts).map(arrival).collect();
    let carriers: Vec<_> = times.iter().map(|_| carrier_address()).collect();

    let closing = tokio::spawn(door_closed_at(world.clone(), terms.clone()));
    let entered = crowd::arrive(world, &site, &times, |number, mut buyer| {
        let retries = if number < people { Retries::of_page() } else { Retries::of_script() };
        buyer.address = carriers[number].map_or(buyer.address, Into::into);
        let world = world.clone();
        async move {
            let (buyer, over_limit) = crowd::enter(&world, buyer, retries).await;
            let in_draw = buyer.entry["in_draw"] == true;
            Entered { id: buyer.entry_id().to_owned(), in_draw, over_limit }
        }
    })
    .await;
    let closed_at = closing.await.unwrap();
    let (mut placed, mut orders) = (PlacedOrders::new(world), Vec::new());
    while orders.len() < UNITS as usize {
        pause(1000..=1000).await;
        orders.extend(placed.take());
    }

    let usage = world.usage().clone();
    let lines = Published::fetch(&site).await.lines().unwrap();
    let listed: HashSet<_> = lines.of("a").iter().map(|listed| &listed.id).collect();
    let share_listed = |group: &[Entered]| {
        let count = group.iter().filter(|entry| listed.contains(&entry.id)).count();
        format!("{count} ({:.3}%)", 100.0 * count as f64 / group.len() as f64)
    };
    let misled = entered.iter().filter(|entry| entry.in_draw != listed.contains(&entry.id));
    let limited = entered.iter().filter(|entry| entry.over_limit > 0);
    let busiest = carriers.iter().filter(|&&address| address == Some(carrier(0)));
    let seconds = |from, to: Timestamp| format!("{:.1}", to.duration_since(from).as_secs_f64());
    let units_an_entry = usage.write_units_of(&ENTRY_WRITES) / entered.len() as f64;
    vec![
        ("people in the draw", ">= 99.9%", share_listed(&entered[..people])),
        ("scripts in the draw", "", share_listed(&entered[people..])),
        ("told otherwise than the list says", "0", misled.count().to_string()),
        ("buyers at the busiest address", "", busiest.count().to_string()),
        ("buyers who met their address's limit", "", limited.count().to_string()),
        ("requests that the gateway refused", "", usage.gateway_throttles.to_string()),
        ("calls that DynamoDB or Lambda throttled", "", count_lines(&usage.throttles)),
        ("door open past the start, s", "<= 300", seconds(terms.starts_at, closed_at)),
        (
            "from its closing until all units are held, s",
            "<= 20",
            seconds(closed_at, crowd::all_held_at(&orders, UNITS)),
        ),
        ("write units an entry", "", format!("{units_an_entry:.2}")),
        (
            "write units for the list and the line, in all",
            "",
            usage.write_units_of(&["list", "part", "line"]).to_string(),
        ),
    ]
}

/// `None` for somebody with an address of their own.
fn carrier_address() -> Option<Ipv4Addr> {
    let rank = (fastrand::f64().powf(CARRIER_SKEW) * f64::from(CARRIER_ADDRESSES)) as u32;
    (fastrand::f64() < BEHIND_CARRIERS).then(|| carrier(rank))
}

fn carrier(rank: u32) -> Ipv4Addr {
    Ipv4Addr::from_bits(Ipv4Addr::new(100, 64, 0, 0).to_bits() + rank)
}

/// No public document tells a closed door from an open one, so this asks as the operator.
pub async fn door_closed_at(world: Arc<World>, terms: Terms) -> Timestamp {
    let operator = world.operator();
    world.sleep_until(terms.starts_at).await;
    while operator.sale(&terms.id).await.unwrap().draw.stage == Stage::Collecting {
        pause(100..=100).await;
    }
    world.now()
}
