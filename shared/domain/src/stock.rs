//! Stock split over shards. Transactions that meet on one record cancel each other, so an item
//! sells only as fast as it has shards.
//!
//! A transaction locks its shard for about 10 ms. At 10 orders a second a shard is therefore locked
//! a tenth of the time, and one order in ten has to try again. So an item gets one shard for every
//! 10 of `orders_per_second`, but no more than its stock can fill with two of the largest orders
//! each, since nearly empty shards turn orders away. If the items together want more than 4,096,
//! each keeps one, and the rest are shared out in proportion to what each wanted beyond that one.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::terms::Terms;

const MOST_SHARDS: u32 = 4096;

const ORDERS_PER_SHARD_SECOND: u32 = 10;

/// How one item's stock is split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub stock: u32,
    pub shards: u16,
}

impl Layout {
    pub fn capacity(self, shard: u16) -> u32 {
        let shards = u32::from(self.shards);
        self.stock / shards + u32::from(u32::from(shard) < self.stock % shards)
    }

    pub fn left(self, shard: u16, count: ShardCount) -> u32 {
        self.capacity(shard).saturating_sub(count.held)
    }
}

/// What a shard records. It holds no capacity, so editing a sale cannot overwrite what was sold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ShardCount {
    /// Units in pending, unpaid and paid orders.
    pub held: u32,
    /// Units that have come back, ever.
    pub returned: u32,
}

/// The units that an order has from one shard, and gives back to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Allocation {
    pub shard: u16,
    pub units: u32,
}

pub fn units(allocations: &[Allocation]) -> u32 {
    allocations.iter().map(|allocation| allocation.units).sum()
}

/// The number of shards for each item.
pub fn shard_counts(terms: &Terms) -> Vec<u16> {
    let needed = terms.limits.orders_per_second.div_ceil(ORDERS_PER_SHARD_SECOND).min(MOST_SHARDS);
    let spare: Vec<u32> = (terms.items.iter())
        .map(|item| (item.stock / (2 * terms.max_per_buyer)).clamp(1, needed) - 1)
        .collect();
    let (wanted, room) = (spare.iter().sum::<u32>(), MOST_SHARDS - spare.len() as u32);
    spare.iter().map(|spare| (1 + spare * room / wanted.max(room)) as u16).collect()
}

/// The units believed to be left in each of an item's shards. It only guides the choice of
/// a shard: the transaction checks the shard itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Availability(Vec<u32>);

impl Availability {
    pub fn new(layout: Layout, counts: &[ShardCount]) -> Self {
        Self((0..).zip(counts).map(|(shard, &count)| layout.left(shard, count)).collect())
    }

    pub fn left(&self) -> u32 {
        self.0.iter().sum()
    }

    pub fn correct(&mut self, shard: u16, left: u32) {
        self.0[usize::from(shard)] = left;
    }

    pub fn remove(&mut self, allocations: &[Allocation]) {
        for allocation in allocations {
            let left = &mut self.0[usize::from(allocation.shard)];
            *left = left.saturating_sub(allocation.units);
        }
    }

    /// The same figures with all but these shards empty.
    pub fn only(&self, shards: &[u16]) -> Self {
        Self(
            self.holding(0)
                .map(|(shard, left)| if shards.contains(&shard) { left } else { 0 })
                .collect(),
        )
    }

    /// The shards that have something left, in random order.
    pub fn stocked(&self, rng: &mut Rng) -> Vec<u16> {
        let mut shards: Vec<u16> = self.holding(1).map(|(shard, _)| shard).collect();
        rng.shuffle(&mut shards);
        shards
    }

    /// Where to take `quantity` units from: one shard if any has them, else as few as will do.
    pub fn pick(&self, quantity: u32, rng: &mut Rng) -> Option<Vec<Allocation>> {
        let weight: u32 = self.holding(quantity).map(|(_, left)| left).sum();
        if weight == 0 {
            return self.gather(quantity, rng);
        }
        // Fuller shards are likelier, so that all run out together and few tries meet an empty one.
        let mut unit = rng.u32(..weight);
        let (shard, _) = self.holding(quantity).find(|&(_, left)| {
            let found = unit < left;
            unit = unit.saturating_sub(left);
            found
        })?;
        Some(vec![Allocation { shard, units: quantity }])
    }

    fn gather(&self, quantity: u32, rng: &mut Rng) -> Option<Vec<Allocation>> {
        let mut shards = self.stocked(rng);
        shards.sort_by_key(|&shard| self.0[usize::from(shard)]);
        let (mut allocations, mut missing) = (Vec::new(), quantity);
        while missing > 0 {
            let shard = shards.pop()?;
            let units = self.0[usize::from(shard)].min(missing);
            allocations.push(Allocation { shard, units });
            missing -= units;
        }
        Some(allocations)
    }

    fn holding(&self, at_least: u32) -> impl Iterator<Item = (u16, u32)> {
        (0..).zip(self.0.iter().copied()).filter(move |&(_, left)| left >= at_least)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::sale;

    #[test]
    fn shards_hold_exactly_the_stock_and_stay_within_the_limit() {
        for seed in 0..300 {
            let mut rng = Rng::with_seed(seed);
            let stocks: Vec<u32> = (0..rng.usize(1..=20))
                .map(|_| rng.u32(1..=10_000_000) >> rng.u32(..23) | 1)
                .collect();
            let mut sale = sale(&stocks);
            sale.terms.limits.orders_per_second = rng.u32(1..=100_000);
            let sale = sale.opened(0);
            for (item, layout) in sale.layouts() {
                let capacities = || (0..layout.shards).map(|shard| layout.capacity(shard));
                assert_eq!(capacities().sum::<u32>(), item.stock, "seed {seed}");
                assert!(capacities().all(|capacity| capacity > 0), "seed {seed}");
            }
            assert!(sale.layouts().map(|(_, layout)| layout.shards).sum::<u16>() <= 4096);
        }
    }

    #[test]
    fn any_quantity_that_is_left_can_be_picked() {
        for seed in 0..300 {
            let mut rng = Rng::with_seed(seed);
            let mut availability =
                Availability((0..rng.usize(1..40)).map(|_| rng.u32(..6)).collect());
            while availability.left() > 0 {
                let (before, quantity) = (availability.left(), rng.u32(1..=20));
                let allocations = availability.pick(quantity, &mut rng);
                assert_eq!(allocations.is_some(), quantity <= before, "seed {seed}");
                if let Some(allocations) = allocations {
                    availability.remove(&allocations);
                    assert_eq!(availability.left(), before - quantity, "seed {seed}");
                }
            }
        }
    }
}
