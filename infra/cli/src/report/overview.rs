//! Several sales side by side.

use std::collections::BTreeMap;

use domain::audit::Money;

use super::{
    document::{Block, Chapter, Section},
    money::amount,
    sale::SaleReport,
};
use crate::terminal::count;

pub fn chapter(sales: &[SaleReport]) -> Chapter {
    let total = |figure: fn(&SaleReport) -> u64| count(sales.iter().map(figure).sum::<u64>());
    let mut by_currency = BTreeMap::<_, Money>::new();
    for sale in sales {
        *by_currency.entry(sale.currency.code()).or_default() += sale.figures.takings.money;
    }
    let mut headline = vec![
        ("Entries", total(|sale| sale.figures.entered.into())),
        ("Orders", total(|sale| sale.figures.orders.into())),
        (
            "Units paid",
            format!("{} of {}", total(SaleReport::units_paid), total(SaleReport::stock)),
        ),
    ];
    headline
        .extend(by_currency.iter().map(|(code, money)| ("Money kept", amount(money.kept, code))));

    let row = |sale: &SaleReport| {
        let (money, code) = (sale.figures.takings.money, sale.currency.code());
        [
            sale.id.to_string(),
            sale.starts_at.to_zoned_datetime(sale.zone.clone()).strftime("%a %F").to_string(),
            count(sale.figures.entered),
            format!("{} of {}", count(sale.units_paid()), count(sale.stock())),
            amount(money.kept, code),
            amount(money.refunds_due, code),
        ]
    };
    let heading = ["sale", "opening", "entrants", "units paid", "kept", "still to refund"];
    Chapter {
        title: format!("{} sales", sales.len()),
        subtitle: "Somebody who entered several of them counts in each.".into(),
        headline,
        sections: vec![Section::new(
            "Side by side",
            "",
            [Block::table(heading, sales.iter().map(row))],
        )],
    }
}
