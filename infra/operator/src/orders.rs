//! Finding and cancelling one order.

use domain::{
    contact::{Identifier, Identity},
    email::Email,
    ids::OrderId,
    order::{Order, OrderState},
    phone::Phone,
    sale::Sale,
};

use crate::{Operator, OperatorError, Result};

impl Operator {
    /// Finds an order by its id or by any spelling of what the sale tells buyers apart by.
    pub async fn order(&self, sale: &Sale, who: &str) -> Result<Order> {
        let order = self.store.order(&order_id(sale, who)?).await?;
        let order = order.ok_or_else(|| OperatorError::UnknownOrder(sale.id().clone()))?;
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

fn order_id(sale: &Sale, who: &str) -> Result<OrderId> {
    if let Ok(id) = who.trim().parse::<OrderId>() {
        return if id.sale == *sale.id() {
            Ok(id)
        } else {
            Err(OperatorError::OrderOfOtherSale(id.sale))
        };
    }
    let identifier = match sale.terms.identity {
        Identity::Phone => Identifier::Phone(
            Phone::parse(who, sale.terms.phone_region).ok_or(OperatorError::NeitherIdNorPhone)?,
        ),
        Identity::Email => {
            Identifier::Email(Email::parse(who).ok_or(OperatorError::NeitherIdNorEmail)?)
        }
        Identity::Account => Identifier::Account(who.to_owned()),
    };
    if sale.purged { Err(OperatorError::ContactsPurged) } else { Ok(sale.order_id(&identifier)) }
}
