//! The bill for the reference sale on the simulated AWS, from the first visit until every unit is
//! paid for.

use std::sync::Arc;

use domain::terms::{Admission, Terms};
use flashsale::forecast::{Audience, Billable, Forecast};
use flashsale_tests::{
    client::Buyer,
    sales,
    simulation::{
        Usage,
        crowd::{self, PlacedOrders, Retries},
        fairness::is_script,
        pause, simulate,
    },
};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::{ENTRY_WRITES, Figure, accounts, count_lines, print, side_by_side, visit::Visitors};

const UNITS: u32 = 1000;
const ARRIVAL: SignedDuration = SignedDuration::from_mins(5);
const MINUTE_MS: u64 = 60_000;
const MINUTES_OPEN: u32 = 2;

/// Eight rounds of unpaid orders, each a tenth of the last.
const LONGEST_SALE_SECONDS: i64 = 8 * 15 * 60;

/// A race is dear to simulate, since everybody asks at once and most ask many times.
const RACE_SMALLER_BY: usize = 10;

pub fn run(buyers: usize) {
    let racers = buyers / RACE_SMALLER_BY;
    let names = [format!("draw, {buyers} buyers"), format!("first_come, {racers} buyers")];
    let runs =
        [(&*names[0], (buyers, Admission::Draw)), (&*names[1], (racers, Admission::FirstCome))];
    print("The reference sale (simulated)", &side_by_side(runs, measure));
}

fn measure((buyers, admission): (usize, Admission)) -> Vec<Figure> {
    let terms_from = |starts_at| Terms {
        admission,
        ends_at: starts_at + SignedDuration::from_hours(24),
        ..sales::draw(&[UNITS], starts_at)
    };
    let forecast = Forecast::new(&terms_from(Timestamp::UNIX_EPOCH), Audience::of(buyers as u32));
    simulate(1, accounts::advised(&forecast), async |world| {
        let terms = terms_from(world.now() + ARRIVAL + SignedDuration::from_secs(1));
        let site = world.apply(&terms).await;
        let visitors = Arc::new(Visitors { world: world.clone(), site, terms, count: buyers });

        let arrival = |_| world.now() + ARRIVAL.mul_f64(fastrand::f64());
        let times: Vec<_> = (0..buyers).map(arrival).collect();
        let visit = |number, buyer| visitors.clone().enter(number, buyer);
        let entered = crowd::arrive(&world, &visitors.site, &times, visit).await;
        let orders = visitors.sell_out(&entered).await;

        let (usage, operator) = (world.usage().clone(), world.operator());
        let sale = operator.sale(&visitors.terms.id).await.unwrap();
        let report = operator.store.audit(&sale).await.unwrap();
        assert!(report.ok && report.items[0].paid == UNITS, "{report:?}");
        figures(&visitors, &forecast, &orders, &usage)
    })
}

impl Visitors {
    /// Gives the buyer once they have entered. The rest of their visits go on meanwhile.
    async fn enter(self: Arc<Self>, number: usize, buyer: Buyer) -> Buyer {
        // A load that was turned away is made again.
        let mut page = self.load_page().await;
        while !page.html.contains("/page-en.js") {
            pause(1000..=3000).await;
            page = self.load_page().await;
        }
        self.load_script(&page).await;
        // They come back from the shop's login.
        let page = self.load_page().await;
        let (buyer, _) = crowd::enter(&self.world, buyer, Retries::of_page()).await;
        let visitors = self.clone();
        tokio::spawn(async move { visitors.keep_open(page).await });
        match self.terms.admission {
            Admission::Draw => tokio::spawn(self.come_back_for_result()),
            Admission::FirstCome => tokio::spawn(self.race(buyer.clone(), is_script(number))),
        };
        buyer
    }

    async fn come_back_for_result(self: Arc<Self>) {
        self.world.sleep_until(self.terms.starts_at).await;
        pause(MINUTE_MS / 2..=5 * MINUTE_MS).await;
        self.keep_open(self.load_page().await).await;
    }

    /// A script asks at the opening, and stays for units that return. Four people in five ask within
    /// three seconds, and leave after two minutes.
    async fn race(self: Arc<Self>, buyer: Buyer, is_script: bool) {
        if !is_script && fastrand::u8(..5) == 0 {
            return;
        }
        self.world.sleep_until(self.terms.starts_at).await;
        pause(if is_script { 0..=100 } else { 1000..=3000 }).await;
        for _ in 0..=if is_script { u32::MAX } else { MINUTES_OPEN } {
            let mut retries = Retries::of_page();
            while self.world.cached_status(&self.site).await.body["items"][0]["left"] != 0 {
                let answer = Box::pin(crowd::try_to_order(&buyer)).await;
                if answer.is_order() {
                    return;
                }
                retries.wait(Some(&answer)).await;
            }
            pause(MINUTE_MS..=MINUTE_MS).await;
        }
    }

    /// The shop tells each winner, and nine in ten pay. Gives all orders.
    async fn sell_out(&self, buyers: &[Buyer]) -> Vec<Value> {
        let (mut placed, mut orders) = (PlacedOrders::new(&self.world), Vec::new());
        let (mut payments, deadline) = (Vec::new(), self.world.after(LONGEST_SALE_SECONDS));
        while payments.len() < UNITS as usize {
            assert!(self.world.now() < deadline, "too few buyers are left to sell out");
            pause(1000..=1000).await;
            for order in placed.take() {
                let winner = buyers[crowd::buyer_number(&order)].clone();
                if fastrand::u8(..10) > 0 {
                    payments
                        .push(tokio::spawn(async move { crowd::pay(&winner, MINUTE_MS).await }));
                } else {
                    tokio::spawn(async move { winner.order().await });
                }
                orders.push(order);
            }
        }
        futures::future::try_join_all(payments).await.unwrap();
        orders
    }
}

fn billable(usage: &Usage, warm_write_units: f64) -> Billable {
    // The edge function runs for the time, and for each request that cannot be cached.
    let uncached = usage.gateway_requests + usage.gateway_throttles - usage.cdn_misses;
    let function_runs = usage.edge_answers + uncached;
    Billable {
        cdn_requests: (usage.cdn_lookups + function_runs) as f64,
        cdn_function_runs: function_runs as f64,
        gateway_requests: usage.gateway_requests as f64,
        invocations: usage.invocations as f64,
        gigabyte_seconds: usage.gigabyte_seconds,
        write_units: usage.write_units.values().sum(),
        read_units: usage.read_units,
        sqs_requests: usage.sqs_requests as f64,
        warm_write_units,
    }
}

fn figures(
    visitors: &Visitors,
    forecast: &Forecast,
    orders: &[Value],
    usage: &Usage,
) -> Vec<Figure> {
    let (terms, buyers) = (&visitors.terms, forecast.buyers as usize);
    let costs = billable(usage, visitors.world.model.warm_write_units).costs();
    let of_scripts = orders.iter().filter(|order| is_script(crowd::buyer_number(order))).count();
    let held_after = crowd::all_held_at(orders, UNITS).duration_since(terms.starts_at);
    let per = |subjects: &[&str], count: usize| {
        format!("{:.2}", usage.write_units_of(subjects) / count as f64)
    };
    let order_writes = ["attempt", "address#order", "orders", "cursor"];
    let bill: f64 = costs.iter().map(|cost| cost.usd).sum();
    let mut figures = vec![
        ("orders", "", orders.len().to_string()),
        ("orders of scripts, who are a tenth", "", of_scripts.to_string()),
        (
            "from the start until all units are held, s",
            "",
            format!("{:.1}", held_after.as_secs_f64()),
        ),
        ("throttled calls", "", usage.all_throttles().to_string()),
        ("of them by DynamoDB or Lambda", "", count_lines(&usage.throttles)),
        ("write units an entry", "", per(&ENTRY_WRITES, buyers)),
        ("write units an order, failed tries included", "<= 12", per(&order_writes, orders.len())),
        ("the same, for each paid order", "", per(&order_writes, UNITS as usize)),
        ("bill, USD", "<= 4.50", format!("{bill:.2}")),
        ("forecast by `sale check`, USD", "within 20%", format!("{:.2}", forecast.total_usd)),
    ];
    figures.extend(costs.iter().zip(&forecast.costs).map(|(cost, foreseen)| {
        (
            cost.name,
            "",
            format!("{} (forecast {}), USD {:.2}", cost.count, foreseen.count, cost.usd),
        )
    }));
    figures
}
