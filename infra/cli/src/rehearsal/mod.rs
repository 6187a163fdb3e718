//! `flashsale rehearse`: a sale file against a crowd, over HTTP.

mod advice;
mod buyer;
mod crowd;
mod host;
mod kind;
mod log;
mod outcome;
mod report;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use api::Status;
use buyer::Buyer;
use crowd::Crowd;
use domain::terms::Terms;
use futures::{StreamExt, TryStreamExt, stream};
use host::{Host, Pace, clean_up, come_to_rest};
use jiff::SignedDuration;
use kind::Kind;
use log::Step;
use operator::new_key;
use outcome::{Latency, Moment, Outcome, Winners};
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep},
};

use crate::{
    arguments::{Rehearse, Target},
    connection::Connection,
    demo,
    report::SaleReport,
    sale_file::SaleFile,
    terminal::{self, Terminal},
    whole_file::WholeFile,
};

const ENTRIES_AT_ONCE: usize = 32;
const LOOK_EVERY: Duration = Duration::from_millis(250);

const SCRIPTS_START_EARLY_BY: SignedDuration = SignedDuration::from_secs(1);

/// The door stays open for five minutes at most, so this is reached only if the draw has stalled.
const DRAWN_WITHIN: Duration = Duration::from_secs(600);

struct Play {
    timeline: Vec<Moment>,
    /// When selling began.
    began: Instant,
    was_cut_off: bool,
}

pub async fn run(options: Rehearse, target: &Target, terminal: Terminal) -> Result<()> {
    let mut file = options.file.as_deref().map_or_else(|| Ok(demo::draw()), SaleFile::load)?;
    let wanted = match &options.item {
        Some(id) => {
            vec![file.terms.item_index(id).with_context(|| format!("the sale has no item {id}"))?]
        }
        None => (0..file.terms.items.len()).collect(),
    };
    let report_file = WholeFile::begin(&options.report)?;
    let host = match target.stack {
        Some(_) => Host::deployed(target, &mut file, options.buyers, terminal).await?,
        None => Host::private().await?,
    };
    let (operator, id) = (&host.connection.operator, file.terms.id.clone());
    hurry(&mut file.terms, operator.clock.now() + SignedDuration::from_hours(24), host.pace);
    operator.apply(&file.terms, &file.page, &new_key()).await?;

    let printed = rehearse(&host, file, &wanted, &options).await.and_then(|outcome| {
        let printed = report::document(&outcome).publish(Some(report_file), &outcome, terminal);
        ensure!(outcome.audit.ok, "the books do not add up");
        printed
    });
    let cleaned = if host.is_deployed() { clean_up(operator, &id).await } else { Ok(()) };
    printed.and(cleaned.with_context(|| format!("{id} is left for the next rehearsal to clean up")))
}

/// Plays a sale that has been applied, and has not opened.
async fn rehearse(
    host: &Host,
    mut file: SaleFile,
    wanted: &[usize],
    options: &Rehearse,
) -> Result<Outcome> {
    let Host { connection, pace, .. } = host;
    let (operator, id) = (&connection.operator, file.terms.id.clone());
    let (cdn, status) = watch::channel(connection.status(&id).await?);
    let crowd = Arc::new(Crowd::new(connection, host.shop()?, status));
    let buyers = enter(&crowd, options.buyers, wanted).await?;

    hurry(&mut file.terms, operator.clock.now() + pace.notice, *pace);
    operator.apply(&file.terms, &file.page, &new_key()).await?;
    if host.is_deployed() {
        terminal::note(format_args!("All have entered, and the sale opens in {:#}.", pace.notice));
    }
    sleep((pace.notice - SCRIPTS_START_EARLY_BY).unsigned_abs()).await;
    let time_allowed = Duration::from_secs(options.seconds);
    let Play { mut timeline, began, was_cut_off } =
        play(connection, &crowd, buyers, &cdn, wanted, time_allowed).await?;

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
    Ok(Outcome {
        is_deployed: host.is_deployed(),
        pay_within: pace.pay_within,
        title: report.title.clone(),
        admission: report.admission,
        buyers: options.buyers,
        order_attempts: log.latencies.get(&Step::Order).map_or(0, Vec::len),
        sent_away: log.sent_away,
        failed: log.failed,
        all_held_after_seconds: all_held.map(|moment| moment.second),
        latencies: Latency::of_each_step(&log),
        advice: advice::advice(&report, wanted, &winners, was_cut_off, options),
        winners,
        timeline,
        audit,
        sales: [report],
    })
}

/// Moves the sale to `start`. Its end is near, since a stack that is left with it stays busy until then.
fn hurry(terms: &mut Terms, start: jiff::Timestamp, pace: Pace) {
    // The crowd has phones and addresses, but no memberships, earlier sales or solved challenges.
    (terms.entries_open_at, terms.eligibility) = Default::default();
    terms.starts_at = start;
    terms.ends_at = start + SignedDuration::from_hours(2);
    terms.pay_within = pace.pay_within;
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
    let drawn_by = Instant::now() + DRAWN_WITHIN;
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
            ensure!(
                Instant::now() < drawn_by,
                "the sale is not being drawn; see `flashsale doctor`"
            );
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
