//! Taking units from shards, and giving them back.

use std::collections::BTreeMap;

use domain::{
    ids::{ItemId, OrderId, SaleId},
    order::Order,
    sale::Sale,
    stock::{Allocation, Layout, ShardCount},
};

use crate::{
    Result, Store,
    keys::{IndexKey, Key, number},
    records::{OrderRecord, ShardRecord, decode},
    write::{Transaction, Write, WriteOutcome},
};

#[derive(Debug, PartialEq, Eq)]
pub enum Acceptance {
    Accepted,
    /// The buyer has an order already, for this item.
    AlreadyOrdered(ItemId),
    /// These shards had too little, and stood so.
    Short(Vec<(u16, ShardCount)>),
    /// Contention or throttling, which says nothing about stock.
    Conflict,
}

impl Store {
    /// Takes the order's units and puts the buyer's hold, or does neither. The hold carries the
    /// whole order and stays in the index until that is written, so it is also the outbox.
    pub async fn accept(&self, order: &Order, layout: Layout) -> Result<Acceptance> {
        let hold = Write::put(&Key::hold(&order.id), &OrderRecord::from(order.clone()))
            .with(IndexKey::of_order(order).attributes(order.created_at))
            .if_absent();
        let decrements =
            order.allocations.iter().map(|&allocation| take_units(order, allocation, layout));
        let writes = [hold].into_iter().chain(decrements).collect();
        let Transaction::Cancelled(outcomes) = self.transact(writes).await? else {
            return Ok(Acceptance::Accepted);
        };

        let mut outcomes = outcomes.into_iter();
        // The hold comes first: an existing order matters more than an empty shard.
        if let Some(WriteOutcome::ConditionFailed(hold)) = outcomes.next() {
            return Ok(Acceptance::AlreadyOrdered(Order::from(decode::<OrderRecord>(hold)?).item));
        }
        let mut short = Vec::new();
        for (allocation, outcome) in order.allocations.iter().zip(outcomes) {
            if let WriteOutcome::ConditionFailed(record) = outcome {
                short.push((allocation.shard, decode::<ShardRecord>(record)?.into()));
            }
        }
        Ok(if short.is_empty() { Acceptance::Conflict } else { Acceptance::Short(short) })
    }

    pub async fn shard_counts(
        &self,
        sale: &SaleId,
        item: &ItemId,
        shards: &[u16],
    ) -> Result<Vec<ShardCount>> {
        let keys: Vec<_> = shards.iter().map(|&shard| Key::shard(sale, item, shard)).collect();
        self.read_shards(&keys).await
    }

    /// Every shard of every item; nothing until the opening.
    pub(crate) async fn all_shard_counts(&self, sale: &Sale) -> Result<Vec<Vec<ShardCount>>> {
        let mut keys = Vec::new();
        for (item, layout) in sale.layouts() {
            keys.extend((0..layout.shards).map(|shard| Key::shard(sale.id(), &item.id, shard)));
        }
        let mut counts = self.read_shards(&keys).await?.into_iter();
        Ok(sale
            .layouts()
            .map(|(_, layout)| counts.by_ref().take(layout.shards.into()).collect())
            .collect())
    }

    /// The item that each of these buyers has an order for, if any.
    pub async fn ordered_items(&self, ids: &[OrderId]) -> Result<Vec<Option<ItemId>>> {
        let holds =
            self.get_each::<OrderRecord>(&Vec::from_iter(ids.iter().map(Key::hold))).await?;
        Ok(holds.into_iter().map(|hold| hold.map(|hold| Order::from(hold).item)).collect())
    }

    /// A shard is created on first use, so one that is missing has given out nothing.
    async fn read_shards(&self, keys: &[Key]) -> Result<Vec<ShardCount>> {
        let shards = self.get_each::<ShardRecord>(keys).await?;
        Ok(shards
            .into_iter()
            .map(|shard| shard.map(ShardCount::from).unwrap_or_default())
            .collect())
    }
}

fn take_units(order: &Order, allocation: Allocation, layout: Layout) -> Write {
    // A condition cannot add, so it is told how much may be held already.
    let most_held = layout.capacity(allocation.shard).checked_sub(allocation.units);
    Write::update(&Key::shard(&order.id.sale, &order.item, allocation.shard), "ADD held :units")
        .only_if("attribute_not_exists(held) OR held <= :most")
        .value(":units", number(allocation.units))
        .value(":most", number(most_held.expect("no shard is asked for more than it can hold")))
}

/// One write for each shard, since a transaction may not touch a record twice. Safe only in a
/// transaction with the orders' changes of version, which make it happen once.
pub(crate) fn return_units<'a>(orders: impl Iterator<Item = &'a Order>) -> Vec<Write> {
    let mut by_shard = BTreeMap::<_, u32>::new();
    for Order { id, item, allocations, .. } in orders {
        for allocation in allocations {
            *by_shard.entry((&id.sale, item, allocation.shard)).or_default() += allocation.units;
        }
    }
    let write = |((sale, item, shard), units)| {
        Write::update(&Key::shard(sale, item, shard), "ADD held :fewer, returned :units")
            .value(":fewer", number(-i64::from(units)))
            .value(":units", number(units))
    };
    by_shard.into_iter().map(write).collect()
}
