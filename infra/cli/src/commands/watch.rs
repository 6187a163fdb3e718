//! `flashsale sale watch`.

use std::time::Duration;

use anyhow::Result;
use api::Status;
use console::{Term, style};
use domain::{
    audit::{ItemReport, Report},
    ids::SaleId,
};
use jiff::tz::TimeZone;
use serde::Serialize;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until},
};

use super::line_text::{self, entrants, line_cells, served_and_waiting};
use crate::{
    connection::Connection,
    terminal::{self, Terminal, facts, inert, table, time_in, word, zone_of},
};

const TICK: Duration = Duration::from_secs(1);

/// Past this many failed counts in a row, the figures on the screen would mislead.
const FAILURES_BORNE: u32 = 5;

/// Counting reads every order, so a large sale is counted less often than once a tick.
const ORDERS_READ_PER_SECOND: u32 = 2000;

#[derive(Clone, Serialize)]
struct Count {
    books: Report,
    orders_per_second: f64,
}

#[derive(Serialize)]
struct Frame {
    status: Status,
    queue_depth: u64,
    #[serde(flatten)]
    count: Count,
}

pub async fn run(stack: &Connection, id: &SaleId, terminal: Terminal) -> Result<()> {
    let zone = zone_of(&stack.operator.sale(id).await?.terms);
    let books = count(stack, id).await?;
    let (counted, latest) = watch::channel(Count { books, orders_per_second: 0.0 });
    tokio::select! {
        lost = keep_counting(stack, id, &counted) => Err(lost.context("lost touch with the stack")),
        stopped = keep_showing(stack, id, &zone, &latest, terminal) => stopped,
    }
}

async fn count(stack: &Connection, id: &SaleId) -> Result<Report> {
    Ok(stack.operator.store.audit_stock(&stack.operator.sale(id).await?).await?)
}

async fn keep_counting(
    stack: &Connection,
    id: &SaleId,
    counted: &watch::Sender<Count>,
) -> anyhow::Error {
    let (mut last, mut failures) = (Instant::now(), 0);
    loop {
        let known = counted.borrow().books.orders;
        sleep(TICK.max(TICK * known as u32 / ORDERS_READ_PER_SECOND)).await;
        match count(stack, id).await {
            Ok(books) => {
                let rate = books.orders.saturating_sub(known) as f64 / last.elapsed().as_secs_f64();
                counted.send_replace(Count { books, orders_per_second: rate });
                (last, failures) = (Instant::now(), 0);
            }
            Err(error) if failures == FAILURES_BORNE => return error,
            Err(_) => failures += 1,
        }
    }
}

/// A failed look is reported and passed over, since that is when an operator most needs to watch.
async fn keep_showing(
    stack: &Connection,
    id: &SaleId,
    zone: &TimeZone,
    latest: &watch::Receiver<Count>,
    terminal: Terminal,
) -> Result<()> {
    loop {
        let next = Instant::now() + TICK;
        let look = async {
            let (status, queue_depth) = (stack.status(id).await?, stack.order_queue.depth().await?);
            anyhow::Ok(Frame { status, queue_depth, count: latest.borrow().clone() })
        };
        match look.await {
            Ok(frame) if terminal::is_interactive() && !terminal.json => {
                Term::stdout().clear_screen()?;
                terminal::print(frame.screen(zone))?;
            }
            Ok(frame) => terminal.report(&frame, frame.line(zone))?,
            Err(error) => terminal::complain(&error),
        }
        sleep_until(next).await;
    }
}

impl Frame {
    fn screen(&self, zone: &TimeZone) -> String {
        let Self { status, queue_depth, count: Count { books, orders_per_second } } = self;
        let audit = if books.ok { "adds up" } else { "DOES NOT ADD UP: run `flashsale audit`" };
        let summary = facts([
            ("Entrants", entrants(status)),
            ("Draw", line_text::draw(status).into()),
            ("Orders", format!("{} ({orders_per_second:.0}/s)", books.orders)),
            ("Waiting to be written", queue_depth.to_string()),
            ("Refunds due", books.refunds_due.to_string()),
            ("Stock and money", audit.into()),
        ]);
        let rows = status.items.iter().zip(&books.items).map(|(item, units)| {
            let [pending, unpaid, paid] =
                [units.pending, units.unpaid, units.paid].map(|count| count.to_string());
            let [served, waiting] = line_cells(status, item);
            [
                item.id.to_string(),
                served,
                waiting,
                units.left.to_string(),
                pending,
                unpaid,
                paid,
                gauge(units),
            ]
        });
        format!(
            "{}  {}  {}\n\n{summary}\n\n{}",
            style(inert(&status.title)).bold(),
            style(word(status.state)).cyan().bold(),
            style(time_in(zone, status.line.as_of)).dim(),
            table(
                ["item", "served", "waiting", "left", "pending", "unpaid", "paid", "█ paid ▒ held"],
                rows
            )
        )
    }

    fn line(&self, zone: &TimeZone) -> String {
        let Self { status, queue_depth, count: Count { books, orders_per_second } } = self;
        let items = status.items.iter().zip(&books.items).map(|(item, units)| {
            let ItemReport { id, left, pending, unpaid, paid, .. } = units;
            let line = served_and_waiting(status, item)
                .map(|[served, waiting]| format!(" served={served} waiting={waiting}"));
            let line = line.unwrap_or_default();
            format!(" | {id}{line} left={left} pending={pending} unpaid={unpaid} paid={paid}")
        });
        let time = if *zone == TimeZone::UTC {
            format!("{:.0}", status.line.as_of)
        } else {
            format!("{:.0}", status.line.as_of.to_zoned_datetime(zone.clone()))
        };
        format!(
            "{time} {} entered={} orders={} orders_per_second={orders_per_second:.0} \
             queue={queue_depth} refunds_due={}{}",
            word(status.state),
            status.line.entered,
            books.orders,
            books.refunds_due,
            items.collect::<String>()
        )
    }
}

/// Paid, held and left, side by side.
fn gauge(units: &ItemReport) -> String {
    const WIDTH: u32 = 20;
    let cells = |count: u32| (count * WIDTH / units.stock).min(WIDTH) as usize;
    let (paid, taken) = (cells(units.paid), cells(units.paid + units.unpaid + units.pending));
    ["█".repeat(paid), "▒".repeat(taken - paid), "·".repeat(WIDTH as usize - taken)].concat()
}
