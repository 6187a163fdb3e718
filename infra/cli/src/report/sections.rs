//! The chapter about one sale.

use domain::{
    participation::Outcome,
    report::{ItemFigures, Round, SaleFigures},
    terms::Admission,
};

use super::{
    chart::Chart,
    document::{Bar, Block, Chapter, Section},
    money::{amount, money_blocks},
    proof,
    sale::SaleReport,
};
use crate::terminal::{count, time_in};

/// Later rounds share one row.
const ROUNDS_SHOWN: usize = 8;

pub fn chapter(sale: &SaleReport) -> Chapter {
    let figures = &sale.figures;
    let sections = [
        Some(funnel(figures)),
        Some(demand(sale)),
        Some(money(sale)),
        Some(outcomes(figures)),
        Some(exclusions(figures)),
        entries_over_time(sale),
        units_over_time(sale),
        rounds(figures),
        proof::section(sale),
    ];
    Chapter {
        title: sale.title.clone(),
        subtitle: subtitle(sale),
        headline: vec![
            ("Entrants", count(figures.entered)),
            ("Orders", count(figures.orders)),
            ("Units paid", format!("{} of {}", count(sale.units_paid()), count(sale.stock()))),
            ("Money kept", amount(figures.takings.money.kept, sale.currency.code())),
        ],
        sections: sections.into_iter().flatten().collect(),
    }
}

fn subtitle(sale: &SaleReport) -> String {
    let kind = match sale.admission {
        Admission::Draw => "a draw",
        Admission::FirstCome => "first come",
    };
    let is_final = sale.ended && sale.figures.with_outcome(Outcome::Unpaid) == 0;
    let end = sale.ends_at.to_zoned_datetime(sale.zone.clone());
    format!(
        "{}, {kind}, from {} until {}. {} {}.",
        sale.id,
        time_in(&sale.zone, sale.starts_at),
        end.strftime("%a %F %T"),
        if is_final { "Counted on" } else { "It is not over; these figures are from" },
        sale.figures.as_of.to_zoned_datetime(sale.zone.clone()).strftime("%a %F %T"),
    )
}

/// Numbers of people, each with its share of all who entered.
fn shares(figures: &SaleFigures, rows: impl IntoIterator<Item = (&'static str, u32)>) -> Block {
    let bar = |(label, people): (&str, u32)| {
        let percent = 100.0 * f64::from(people) / f64::from(figures.entered.max(1));
        Bar { label: label.into(), percent, value: format!("{} ({percent:.1}%)", count(people)) }
    };
    Block::Bars(rows.into_iter().map(bar).collect())
}

fn funnel(figures: &SaleFigures) -> Section {
    let steps = [
        ("People who entered", figures.entered),
        ("Asked for an item, and could buy", figures.wanting),
        ("Got an order", figures.orders),
        ("Paid for it", figures.with_outcome(Outcome::Paid)),
    ];
    Section::new(
        "The funnel",
        "In people. Each has one order at most, of one or more units.",
        [shares(figures, steps)],
    )
}

fn demand(sale: &SaleReport) -> Section {
    let row = |item: &ItemFigures| {
        let times = f64::from(item.units_wanted) / f64::from(item.stock);
        let left = item.stock.saturating_sub(item.units_paid + item.units_unpaid);
        [
            item.name.clone(),
            count(item.stock),
            format!("{} ({times:.1}×)", count(item.units_wanted)),
            count(item.units_paid),
            count(item.units_unpaid),
            count(left),
        ]
    };
    let note = match sale.admission {
        Admission::Draw => "In units. Those who withdrew or were excluded are left out.",
        Admission::FirstCome => {
            "In units. It counts wishes and orders, and not attempts that were refused."
        }
    };
    let heading = ["item", "stock", "wanted", "paid", "unpaid", "left"];
    Section::new(
        "Demand against stock",
        note,
        [Block::table(heading, sale.figures.items.iter().map(row))],
    )
}

fn money(sale: &SaleReport) -> Section {
    let mut blocks = money_blocks(&sale.figures.takings, sale.currency);
    let problems = sale.figures.money_problems;
    blocks.extend((problems > 0).then(|| {
        Block::Warning(format!(
            "Payments that do not add up: {problems}. `flashsale audit` names them."
        ))
    }));
    Section::new("Money", "As the checkout has reported it, before its fees.", blocks)
}

fn outcomes(figures: &SaleFigures) -> Section {
    let rows = figures.outcomes.iter().map(|(&outcome, &people)| (label(outcome), people));
    let block = match figures.entered {
        0 => Block::Text("Nobody has entered.".into()),
        _ => shares(figures, rows),
    };
    Section::new("What became of the entrants", "Each is counted once.", [block])
}

fn label(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Paid => "Paid",
        Outcome::Unpaid | Outcome::Pending => "Have an order to pay",
        Outcome::Expired => "Did not pay in time",
        Outcome::Cancelled => "Order cancelled",
        Outcome::Waiting => "Waiting in line",
        Outcome::NotReached => "In the draw, and not reached",
        Outcome::Latecomer => "Behind the draw, and not served",
        Outcome::AwaitingDraw => "Waiting for the draw",
        Outcome::NotDrawn => "The sale ended before its draw",
        Outcome::NoOrder => "Got no order",
        Outcome::PassedOver => "Passed over, and since let back in",
        Outcome::LeftOut => "Left out of the list, and not excluded now",
        Outcome::ItemRemoved => "Wanted an item that was removed",
        Outcome::NoWish => "Chose no item",
        Outcome::Withdrawn => "Withdrew",
        Outcome::Blocked => "Blocked by the shop",
        Outcome::EarlierWinner => "Won an earlier sale",
        Outcome::NeverEntered => "Never entered",
    }
}

fn exclusions(figures: &SaleFigures) -> Section {
    let rows = [Outcome::Blocked, Outcome::EarlierWinner]
        .map(|outcome| [label(outcome).into(), count(figures.with_outcome(outcome))]);
    // Those refused at the door are often the most, so the terminal says this too.
    let caveat =
        Block::Text("Those who were refused before they had entered are not counted.".into());
    Section::new(
        "Who was excluded",
        "Of the entrants who have no order.",
        [Block::table(["why", "people"], rows), caveat],
    )
}

fn entries_over_time(sale: &SaleReport) -> Option<Section> {
    let series = [("Entered", &sale.figures.entries_over_time[..])];
    let chart = Chart::new(&series, sale.starts_at, &sale.zone)?;
    Some(Section::new("Entries over time", "", [Block::Chart(chart)]))
}

fn units_over_time(sale: &SaleReport) -> Option<Section> {
    let series = [
        ("Ordered", &sale.figures.units_ordered_over_time[..]),
        ("Paid", &sale.figures.units_paid_over_time[..]),
    ];
    let note = "A unit that comes back is ordered again, so orders can exceed the stock.";
    let chart = Chart::new(&series, sale.starts_at, &sale.zone)?;
    Some(Section::new("Units over time", note, [Block::Chart(chart)]))
}

fn rounds(figures: &SaleFigures) -> Option<Section> {
    let last = figures.items.iter().map(|item| item.rounds.len()).max().filter(|&last| last > 0)?;
    let mut totals = vec![Round::default(); last.min(ROUNDS_SHOWN)];
    for (index, round) in figures.items.iter().flat_map(|item| item.rounds.iter().enumerate()) {
        let total = &mut totals[index.min(ROUNDS_SHOWN - 1)];
        total.units_ordered += round.units_ordered;
        total.units_paid += round.units_paid;
    }
    let row = |(number, round): (usize, Round)| {
        let is_shared = number == ROUNDS_SHOWN && last > number;
        let name = if is_shared { format!("{number} to {last}") } else { number.to_string() };
        [name, count(round.units_ordered), count(round.units_paid)]
    };
    let table = Block::table(["round", "units ordered", "units paid"], (1..).zip(totals).map(row));
    Some(Section::new(
        "Rounds",
        "Units that come back in one round are offered again in the next.",
        [table],
    ))
}
