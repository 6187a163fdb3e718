//! Finding and cancelling one order.

use domain::{
    order::{Order, OrderState},
    sale::Sale,
};

use crate::{Operator, OperatorError, Result};

impl Operator {
    /// Finds an order by anything that [`Self::find`] takes.
    pub async fn order(&self, sale: &Sale, who: &str) -> Result<Order> {
        let unknown = || OperatorError::UnknownOrder(sale.id().clone());
        let found = self.find(sale, who).await?.ok_or_else(unknown)?;
        let order = self.store.order(&found.buyer).await?.ok_or_else(unknown)?;
        Ok(order.with_deadline_after_resume(sale))
    }

    pub async fn cancel(&self, order: Order) -> Result<Order> {
        let cancel = |order: &Order| order.cancelled_by_operator(self.clock.now());
        let order = self.store.change_order(order, cancel).await?;
        match order.state {
            OrderState::Cancelled => Ok(order),
            OrderState::Pending => Err(OperatorError::OrderPending),
            _ => Err(OperatorError::OrderExpired),
        }
    }
}
