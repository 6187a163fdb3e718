//! `flashsale rehearse`: a sale file against a crowd, over HTTP, on a stack of its own.

mod advice;
mod buyer;
mod crowd;
mod kind;
mod log;
mod outcome;
mod report;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use api::Status;
use buyer::Buyer;
use crowd::Crowd;
use domain::{ids::SaleId, sale::Sale, terms::Terms};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;
use kind::Kind;
use local::{Options, Stack, shop::Shop};
use log::Step;
use operator::{Operator, new_key};
use outcome::{Latency, Moment, Outcome, Winners};
use runtime::{http::ORIGIN_HEADER, settings};
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep},
};

use crate::{
    arguments::Rehearse,
    connection::Connection,
    demo,
    report::SaleReport,
    sale_file::SaleFile,
    terminal::{self, Terminal},
    whole_file::WholeFile,
};

const ENTRIES_AT_ONCE: usize = 32;
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Orders lapse within seconds, so this is reached only if the stack has stopped working.
const REST_WITHIN: Duration = Duration::from_secs(600);

struct Play {
    timeline: Vec<Moment>,
    /// When selling began.
    began: Instant,
    was_cut_off: bool,
}

pub async fn run(options: Rehearse, terminal: Terminal) -> Result<()> {
    let mut file = options.file.as_deref().map_or_else(|| Ok(demo::draw()), SaleFile::load)?;
    let wanted = match &options.item {
        Some(id) => {
            vec![file.terms.item_index(id).with_context(|| format!("the sale has no item {id}"))?]
        }
        None => (0..file.terms.items.len()).collect(),
    };
    let report_file = WholeFile::begin(&options.report)?;
    terminal::show_warnings();

    // Knowing the CDN's secret lets each buyer have an address of their own.
    let origin_secret = std::iter::repeat_with(fastrand::alphanumeric).take(48).collect::<String>();
    let folder = tempfile::tempdir()?;
    let stack = Stack::start(Options {
        instances: 4,
        settings: BTreeMap::from([(settings::ORIGIN_SECRET.to_owned(), origin_secret.clone())])
            .into(),
        ..Options::in_folder(folder.path().to_owned())
    })
    .await?;
    let as_the_cdn = [(ORIGIN_HEADER.parse()?, origin_secret.parse()?)].into_iter().collect();
    let mut connection = Connection::local(&stack.description)?;
    connection.http = local::client_builder().no_proxy().default_headers(as_the_cdn).build()?;
    let (operator, id) = (&connection.operator, file.terms.id.clone());

    hurry(&mut file.terms, operator.clock.now() + SignedDuration::from_hours(24));
    operator.apply(&file.terms, &file.page, &new_key()).await?;
    let (cdn, status) = watch::channel(connection.status(&id).await?);
    let shop = Shop::new(&stack.environment.settings)?;
    let crowd = Arc::new(Crowd::new(&connection, shop, status));
    let buyers = enter(&crowd, options.buyers, &wanted).await?;

    hurry(&mut file.terms, operator.clock.now() + SignedDuration::from_secs(1));
    operator.apply(&file.terms, &file.page, &new_key()).await?;
    let time_allowed = Duration::from_secs(options.seconds);
    let Play { mut timeline, began, was_cut_off } =
        play(&connection, &crowd, buyers, &cdn, &wanted, time_allowed).await?;

    let sale = come_to_rest(operator, &id).await?;
    let report = SaleReport::read(operator, &sale, drop).await?;
    let (audit, winners) = (
        operator.store.audit(&sale).await?,
        Winners::count(&operator.store, &id, options.buyers).await?,
    );
    // Payments that were under way at the cut-off have landed since the crowd last looked.
    let items = || wanted.iter().map(|&index| &report.figures.items[index]);
    timeline.push(Moment {
        second: began.elapsed().as_secs_f64(),
        left: items().map(|item| item.stock.saturating_sub(item.units_paid)).sum(),
        paid: items().map(|item| item.units_paid).sum(),
    });
    let log = crowd.log();
    let all_held = timeline.iter().find(|moment| moment.left == 0);
    let outcome = Outcome {
        title: report.title.clone(),
        admission: report.admission,
        buyers: options.buyers,
        order_attempts: log.latencies.get(&Step::Order).map_or(0, Vec::len),
        sent_away: log.sent_away,
        all_held_after_seconds: all_held.map(|moment| moment.second),
        latencies: Latency::of_each_step(&log),
        advice: advice::advice(&report, &wanted, &winners, was_cut_off, &options),
        winners,
        timeline,
        audit,
        sales: [report],
    };
    let printed = report::document(&outcome).publish(Some(report_file), &outcome, terminal);
    ensure!(outcome.audit.ok, "the books do not add up");
    printed
}

/// Ends the sale and waits for its last orders, so that all counts are of the same orders.
async fn come_to_rest(operator: &Operator, id: &SaleId) -> Result<Sale> {
    let sale = operator.end(id).await?;
    let deadline = Instant::now() + REST_WITHIN;
    while operator.store.has_outstanding_orders(&sale).await? {
        ensure!(Instant::now() < deadline, "unpaid orders are not expiring");
        sleep(LOOK_EVERY).await;
    }
    Ok(sale)
}

/// Moves the sale to `start`, with so short a time to pay that units return within the rehearsal.
fn hurry(terms: &mut Terms, start: jiff::Timestamp) {
    // The crowd has phones and addresses, but no memberships, earlier sales or solved challenges.
    (terms.entries_open_at, terms.eligibility) = Default::default();
    terms.starts_at = start;
    terms.ends_at = start + SignedDuration::from_hours(24);
    terms.pay_within = SignedDuration::from_secs(4);
    terms.pay_grace = SignedDuration::from_secs(1);
}

async fn enter(crowd: &Arc<Crowd>, count: u32, wanted: &[usize]) -> Result<Vec<Buyer>> {
    let bar = terminal::progress("Entering", count.into());
    let entries = stream::iter(0..count).map(|number| {
        let item = wanted[fastrand::usize(..wanted.len())];
        Buyer::enter(crowd.clone(), number, Kind::of(number, count), item)
    });
    entries.buffer_unordered(ENTRIES_AT_ONCE).inspect(|_| bar.inc(1)).try_collect().await
}

/// Runs the crowd and stands in for the CDN, until what it wants is sold or nobody is left.
async fn play(
    connection: &Connection,
    crowd: &Crowd,
    buyers: Vec<Buyer>,
    cdn: &watch::Sender<Status>,
    wanted: &[usize],
    time_allowed: Duration,
) -> Result<Play> {
    let id = cdn.borrow().id.clone();
    let mut shopping: JoinSet<_> = buyers.into_iter().map(Buyer::shop).collect();
    let stock: u32 = wanted.iter().map(|&item| cdn.borrow().items[item].stock).sum();
    let bar = terminal::progress("Selling", stock.into());
    let (mut opened, mut timeline) = (None, vec![Moment { second: 0.0, left: stock, paid: 0 }]);
    loop {
        sleep(LOOK_EVERY).await;
        // On an overloaded machine the crowd goes on with the last status, as behind a CDN.
        if let Ok(status) = connection.status(&id).await {
            cdn.send_replace(status);
        }
        while let Some(finished) = shopping.try_join_next() {
            finished??;
        }
        let status = cdn.borrow();
        if status.line.drawn.is_none() {
            continue;
        }
        let began = *opened.get_or_insert_with(Instant::now);
        let elapsed = began.elapsed();
        let items = || wanted.iter().map(|&item| &status.items[item]);
        let (left, paid) = (items().map(|item| item.left).sum(), crowd.log().units_paid);
        timeline.push(Moment { second: elapsed.as_secs_f64(), left, paid });
        bar.set_position(paid.into());
        // Absent winners' units still go down the line after the last buyer has left.
        let is_line_moving = items().any(|item| !item.sold_out && item.waiting > 0);
        let is_over = items().all(|item| item.sold_out) || (shopping.is_empty() && !is_line_moving);
        if is_over || elapsed > time_allowed {
            return Ok(Play { timeline, began, was_cut_off: !is_over });
        }
    }
}
