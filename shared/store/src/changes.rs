//! Changing written orders, each on condition of its version.

use std::slice;

use domain::order::{Order, OrderState};

use crate::{
    Result, Store, StoreError, TRIES, back_off,
    keys::Key,
    orders::put_order,
    records::{OrderRecord, decode_if_present, missing},
    stock::return_units,
    write::{Transaction, WRITES_PER_TRANSACTION, WriteOutcome},
};

impl Store {
    /// Replaces a written order with what `decide` makes of it, deciding again whenever another
    /// write comes first. Units that it gives up go back on sale in the same transaction. Gives
    /// the order as it then stands.
    pub async fn change_order(
        &self,
        mut order: Order,
        decide: impl Fn(&Order) -> Option<Order>,
    ) -> Result<Order> {
        self.change_together(slice::from_mut(&mut order), &decide).await?;
        Ok(order)
    }

    /// As [`Self::change_order`] for each order, in as few transactions as hold them.
    pub async fn change_orders(
        &self,
        mut orders: Vec<Order>,
        decide: impl Fn(&Order) -> Option<Order>,
    ) -> Result<()> {
        let most_writes = orders.iter().map(|order| 1 + order.allocations.len()).max().unwrap_or(1);
        for together in orders.chunks_mut(WRITES_PER_TRANSACTION / most_writes) {
            self.change_together(together, &decide).await?;
        }
        Ok(())
    }

    /// Leaves each order as it then stands.
    async fn change_together(
        &self,
        orders: &mut [Order],
        decide: &impl Fn(&Order) -> Option<Order>,
    ) -> Result<()> {
        for tries in 0..TRIES {
            let written = orders.iter_mut().filter(|order| order.state != OrderState::Pending);
            let changes: Vec<_> =
                written.filter_map(|order| Some(Change { next: decide(order)?, order })).collect();
            let Transaction::Cancelled(outcomes) = self.make(&changes).await? else {
                changes.into_iter().for_each(|Change { order, next }| *order = next);
                return Ok(());
            };
            for (Change { order, .. }, outcome) in changes.into_iter().zip(outcomes) {
                if let WriteOutcome::ConditionFailed(current) = outcome {
                    let current = decode_if_present::<OrderRecord>(current)?;
                    *order = current.ok_or_else(|| missing(&Key::order(&order.id)))?.into();
                }
            }
            back_off(tries).await;
        }
        Err(StoreError::Busy)
    }

    /// If it is cancelled, the orders' outcomes come first.
    async fn make(&self, changes: &[Change<'_>]) -> Result<Transaction> {
        let puts = changes.iter().map(|change| put_order(&change.next));
        let releasing = changes.iter().filter(|change| change.releases_units());
        let returns = return_units(releasing.map(|change| &change.next));
        self.write_atomically(puts.chain(returns).collect()).await
    }
}

struct Change<'a> {
    order: &'a mut Order,
    next: Order,
}

impl Change<'_> {
    fn releases_units(&self) -> bool {
        self.order.state.holds_units() && !self.next.state.holds_units()
    }
}
