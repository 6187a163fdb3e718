//! Checks that `stock = left + pending + unpaid + paid`, with each term from its own records.
//!
//! The records cannot be read in one instant, so the shards are read before and after the orders.
//! What a shard has given out, and what it has had back, only grow: the orders must lie between
//! the two readings, which means equal to both wherever nothing moved.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::money::{MoneyTally, Takings};
use crate::{
    ids::{ItemId, OrderId},
    order::{Order, OrderState},
    sale::Sale,
    stock::{Allocation, Layout, ShardCount},
};

/// A buyer's claim on stock, which is made with the decrement and outlives the order's writing.
#[derive(Debug, Clone, PartialEq)]
pub struct Hold {
    pub id: OrderId,
    pub item: ItemId,
    pub allocations: Vec<Allocation>,
    pub place: Option<u32>,
    /// The order has not been confirmed as written.
    pub outstanding: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Report {
    pub ok: bool,
    pub items: Vec<ItemReport>,
    pub problems: Vec<String>,
    /// Every order that was ever accepted.
    pub orders: usize,
    /// How many refunds are still to be made.
    pub refunds_due: usize,
    #[serde(flatten)]
    pub takings: Takings,
    /// The ids of payments that more than one order has, which need not be a fault.
    pub shared_payments: BTreeSet<String>,
    /// Some shard moved while it was read, so `left` is as of the orders that were counted.
    pub in_motion: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ItemReport {
    pub id: ItemId,
    pub stock: u32,
    pub left: i64,
    pub pending: u32,
    pub unpaid: u32,
    pub paid: u32,
}

/// Running totals of a sale's orders. It keeps none of them.
pub struct Tally<'a> {
    sale: &'a Sale,
    report: Report,
    money: MoneyTally,
    /// What each item's shards should read, going by the orders.
    expected: Vec<Vec<ShardCount>>,
}

impl<'a> Tally<'a> {
    pub fn new(sale: &'a Sale) -> Self {
        let items = (sale.terms.items.iter())
            .map(|item| ItemReport {
                id: item.id.clone(),
                stock: item.stock,
                left: item.stock.into(),
                pending: 0,
                unpaid: 0,
                paid: 0,
            })
            .collect();
        let blank = |(_, layout): (_, Layout)| vec![ShardCount::default(); layout.shards.into()];
        Self {
            sale,
            report: Report {
                ok: true,
                items,
                problems: Vec::new(),
                orders: 0,
                refunds_due: 0,
                takings: Takings::default(),
                shared_payments: BTreeSet::new(),
                in_motion: false,
            },
            money: MoneyTally::new(sale.terms.currency),
            expected: sale.layouts().map(blank).collect(),
        }
    }

    /// Counts some buyers. Each hold must have been read before its order, unless the order came
    /// first and the hold was looked up for it.
    pub fn count(&mut self, holds: Vec<Hold>, orders: &[Order]) {
        let mut holds: BTreeMap<_, _> =
            holds.into_iter().map(|hold| (hold.id.buyer, hold)).collect();
        for order in orders {
            self.check_order(order, holds.remove(&order.id.buyer).as_ref());
            self.enter(&order.id, &order.item, &order.allocations, order.state);
            self.money.count(order);
            self.report.refunds_due += order.refunds_due.iter().filter(|one| one.is_due()).count();
        }
        for hold in holds.into_values() {
            if hold.outstanding {
                self.enter(&hold.id, &hold.item, &hold.allocations, OrderState::Pending);
            } else {
                self.fault(
                    &hold.id,
                    "was accepted and written, but is missing from the orders table",
                );
            }
        }
    }

    pub fn note(&mut self, problem: String) {
        self.report.problems.push(problem);
    }

    /// `before` and `after` are each item's shards, read on either side of the counting.
    pub fn close(mut self, before: &[Vec<ShardCount>], after: &[Vec<ShardCount>]) -> Report {
        for (index, (item, layout)) in self.sale.layouts().enumerate() {
            for shard in 0..layout.shards {
                let [first, orders, last] = [before, &self.expected[..], after]
                    .map(|counts| counts[index][usize::from(shard)]);
                let between =
                    |of: fn(ShardCount) -> u32| (of(first)..=of(last)).contains(&of(orders));
                let agrees =
                    between(|count| count.held + count.returned) && between(|count| count.returned);
                if !agrees {
                    self.report.problems.push(format!(
                        "item {}, shard {shard}: the ledger has {} held and {} returned, \
                         but the orders have {} and {}",
                        item.id, last.held, last.returned, orders.held, orders.returned
                    ));
                }
                let capacity = layout.capacity(shard);
                if last.held > capacity {
                    self.report.problems.push(format!(
                        "item {}, shard {shard}: oversold, with {} held of {capacity}",
                        item.id, last.held
                    ));
                }
                self.report.in_motion |= first != last;
                self.report.items[index].left -=
                    i64::from(if agrees { orders.held } else { last.held });
            }
        }
        let MoneyTally { takings, problems, shared: shared_payments, .. } = self.money;
        self.report.problems.extend(problems);
        Report { ok: self.report.problems.is_empty(), takings, shared_payments, ..self.report }
    }

    fn check_order(&mut self, order: &Order, hold: Option<&Hold>) {
        match hold {
            None => self.fault(&order.id, "has no hold in the ledger"),
            Some(hold)
                if (&hold.item, &hold.allocations, hold.place)
                    != (&order.item, &order.allocations, order.place) =>
            {
                self.fault(&order.id, "differs from its hold in item, quantity or place");
            }
            Some(_) => {}
        }
        let terms = &self.sale.terms;
        let price = terms.item_index(&order.item).map(|index| terms.items[index].price);
        if price.is_some_and(|price| price * u64::from(order.quantity()) != order.amount) {
            self.fault(&order.id, "has an amount that is not its quantity times the price");
        }
    }

    fn enter(
        &mut self,
        id: &OrderId,
        item: &ItemId,
        allocations: &[Allocation],
        state: OrderState,
    ) {
        self.report.orders += 1;
        let Some(index) = self.sale.terms.item_index(item) else {
            return self.fault(id, "is for an item that the sale does not have");
        };
        for allocation in allocations {
            let shards = self.expected.get_mut(index);
            let Some(count) =
                shards.and_then(|shards| shards.get_mut(usize::from(allocation.shard)))
            else {
                return self.fault(id, "has units from a shard that the sale does not have");
            };
            *(if state.holds_units() { &mut count.held } else { &mut count.returned }) +=
                allocation.units;
            let totals = &mut self.report.items[index];
            match state {
                OrderState::Pending => totals.pending += allocation.units,
                OrderState::Unpaid => totals.unpaid += allocation.units,
                OrderState::Paid => totals.paid += allocation.units,
                OrderState::Expired | OrderState::Cancelled => {}
            }
        }
    }

    fn fault(&mut self, id: &OrderId, what: &str) {
        self.report.problems.push(format!("order {id} {what}"));
    }
}
