//! A sale in figures. None of them is about any one person.

mod rounds;
mod timeline;

use std::collections::BTreeMap;

use jiff::Timestamp;
use rounds::Offer;
pub use rounds::Round;
use serde::Serialize;
pub use timeline::Point;
use timeline::Timeline;

use crate::{
    audit::{MoneyTally, Takings},
    ids::ItemId,
    order::{Order, OrderState},
    participation::{Outcome, Participation},
    sale::Sale,
    serving::Cursor,
    terms::Item,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct SaleFigures {
    pub as_of: Timestamp,
    pub entered: u32,
    /// Those who asked for an item and were not excluded, or who have an order.
    pub wanting: u32,
    /// Every order that has been written, whatever became of it.
    pub orders: u32,
    /// How many entrants had each outcome. They add up to `entered`.
    pub outcomes: BTreeMap<Outcome, u32>,
    pub items: Vec<ItemFigures>,
    #[serde(flatten)]
    pub takings: Takings,
    pub money_problems: usize,
    pub entries_over_time: Vec<Point>,
    pub units_ordered_over_time: Vec<Point>,
    /// Of the orders that are still paid.
    pub units_paid_over_time: Vec<Point>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ItemFigures {
    pub id: ItemId,
    pub name: String,
    pub price: u64,
    pub stock: u32,
    pub buyers_wanting: u32,
    pub units_wanted: u32,
    pub units_paid: u32,
    pub units_unpaid: u32,
    /// Of the drawn line, without latecomers.
    pub line_length: u32,
    pub line_reached: u32,
    pub rounds: Vec<Round>,
}

impl SaleFigures {
    pub fn with_outcome(&self, outcome: Outcome) -> u32 {
        self.outcomes.get(&outcome).copied().unwrap_or(0)
    }

    /// A figure of all items together.
    pub fn total(&self, figure: impl Fn(&ItemFigures) -> u32) -> u64 {
        self.items.iter().map(|item| u64::from(figure(item))).sum()
    }
}

/// Takes each order and each entrant once, in any order.
pub struct FigureTally<'a> {
    sale: &'a Sale,
    figures: SaleFigures,
    money: MoneyTally,
    /// For each item.
    offers: Vec<Vec<Offer>>,
    entries: Timeline,
    units_ordered: Timeline,
    units_paid: Timeline,
}

impl<'a> FigureTally<'a> {
    /// `cursors` has one for each item.
    pub fn new(sale: &'a Sale, cursors: &[Cursor], now: Timestamp) -> Self {
        let blank = |(index, item): (usize, &Item)| ItemFigures {
            id: item.id.clone(),
            name: item.name.clone(),
            price: item.price,
            stock: item.stock,
            buyers_wanting: 0,
            units_wanted: 0,
            units_paid: 0,
            units_unpaid: 0,
            line_length: sale.draw.line_length(index),
            line_reached: cursors[index].place,
            rounds: Vec::new(),
        };
        let items = sale.terms.items.iter().enumerate().map(blank).collect();
        Self {
            sale,
            figures: SaleFigures { as_of: now, items, ..SaleFigures::default() },
            money: MoneyTally::new(sale.terms.currency),
            offers: sale.terms.items.iter().map(|_| Vec::new()).collect(),
            entries: Timeline::default(),
            units_ordered: Timeline::default(),
            units_paid: Timeline::default(),
        }
    }

    /// An order counts its buyer too, since it outlives their entry.
    pub fn count_order(&mut self, order: &Order) {
        self.money.count(order);
        self.figures.orders += 1;
        self.count_outcome(order.state.into());
        let (Some(index), units) =
            (self.count_wish(&order.item, order.quantity()), order.quantity())
        else {
            return;
        };
        self.offers[index].push(order.into());
        self.units_ordered.add(order.created_at, units);
        match order.state {
            OrderState::Paid => {
                self.figures.items[index].units_paid += units;
                self.units_paid.add(order.paid_at.unwrap_or(order.created_at), units);
            }
            OrderState::Unpaid => self.figures.items[index].units_unpaid += units,
            OrderState::Pending | OrderState::Expired | OrderState::Cancelled => {}
        }
    }

    pub fn count_entrant(&mut self, entrant: &Participation) {
        self.entries.add(entrant.entry.entered_at, 1);
        match (&entrant.order, entrant.entry.active_wish()) {
            // Whoever got the last units may have wanted more.
            (Some(order), Some(wish)) if wish.item == order.item => {
                if let Some(index) = self.sale.terms.item_index(&wish.item) {
                    self.figures.items[index].units_wanted +=
                        wish.quantity.saturating_sub(order.quantity);
                }
            }
            (Some(_), _) => {}
            (None, wish) => {
                self.count_outcome(entrant.outcome(self.sale, self.figures.as_of));
                if let Some(wish) = wish.filter(|_| entrant.exclusion.is_none()) {
                    self.count_wish(&wish.item, wish.quantity);
                }
            }
        }
    }

    pub fn close(mut self) -> SaleFigures {
        for (item, offers) in self.figures.items.iter_mut().zip(self.offers) {
            item.rounds = rounds::rounds(item.stock, offers);
        }
        SaleFigures {
            takings: self.money.takings,
            money_problems: self.money.problems.len(),
            entries_over_time: self.entries.into_points(),
            units_ordered_over_time: self.units_ordered.into_points(),
            units_paid_over_time: self.units_paid.into_points(),
            ..self.figures
        }
    }

    fn count_outcome(&mut self, outcome: Outcome) {
        self.figures.entered += 1;
        *self.figures.outcomes.entry(outcome).or_default() += 1;
    }

    /// Gives the item's index, if the sale has it.
    fn count_wish(&mut self, item: &ItemId, units: u32) -> Option<usize> {
        let index = self.sale.terms.item_index(item)?;
        self.figures.wanting += 1;
        self.figures.items[index].buyers_wanting += 1;
        self.figures.items[index].units_wanted += units;
        Some(index)
    }
}
