//! What a rehearsal adds to its sale's report.

use super::outcome::{Group, Outcome};
use crate::{
    report::{Bar, Block, Document, Section, verdict},
    terminal::{count, word},
};

pub fn document(outcome: &Outcome) -> Document {
    let mut document = Document::of(&outcome.sales);
    for chapter in &mut document.chapters {
        chapter.title = format!("Rehearsal: {}", chapter.title);
        chapter.sections.splice(..0, [findings(outcome), winners(outcome)]);
        chapter.sections.push(latency(outcome));
    }
    document
}

fn findings(outcome: &Outcome) -> Section {
    let held = match outcome.all_held_after_seconds {
        Some(second) => format!("Every unit on offer was held {second:.0} s after selling began."),
        None => "At no time was every unit on offer held.".into(),
    };
    let advice = outcome.advice.iter().cloned().map(Block::Warning);
    let blocks = verdict(&outcome.audit).into_iter().chain([Block::Text(held)]).chain(advice);
    let method = format!(
        "Simulated buyers on one machine. Scripts ask without pause, and people take 1 to 3 s. A \
         fifth of the people enter and leave; they, and one in ten of the other winners, let a {} s \
         time to pay run out.",
        outcome.pay_within.as_secs()
    );
    Section::new("The rehearsal", &method, blocks)
}

fn winners(outcome: &Outcome) -> Section {
    let winners = &outcome.winners;
    let groups = [
        ("People who stayed", winners.people),
        ("People who left", winners.absent),
        ("Scripts", winners.scripts),
    ];
    let bar = |(label, Group { entered, won }): (&str, Group)| {
        let percent = 100.0 * f64::from(won) / f64::from(entered.max(1));
        Bar {
            label: label.into(),
            percent,
            value: format!("{} of {} ({percent:.1}%)", count(won), count(entered)),
        }
    };
    let (of_crowd, of_orders) = winners.script_shares();
    let shares = format!(
        "Scripts were {of_crowd:.0}% of the entrants, and got {of_orders:.0}% of the orders."
    );
    Section::new(
        "Who won",
        "How many of each kind got an order. A small stock leaves room for luck.",
        [Block::Bars(groups.map(bar).into()), Block::Text(shares)],
    )
}

fn latency(outcome: &Outcome) -> Section {
    let rows = outcome.latencies.iter().map(|latency| {
        let [median, p99] = [latency.median_ms, latency.p99_ms].map(|ms| format!("{ms:.1} ms"));
        [word(latency.step), count(latency.requests as u64), median, p99]
    });
    let sent_away = format!(
        "Answers that were 429 or 503: {}. Other server errors: {}.",
        count(outcome.sent_away),
        count(outcome.failed)
    );
    Section::new(
        "Latency",
        if outcome.is_deployed {
            "From this machine to the deployed stack and back, so the network between is included."
        } else {
            "On this machine, which also ran the crowd. It says nothing about AWS."
        },
        [Block::table(["step", "requests", "median", "p99"], rows), Block::Text(sent_away)],
    )
}
