//! What happens when a buyer comes back from paying. Stripe may take hours to repeat an event that
//! did not get through, which would be too late for the order.

use domain::{ids::OrderId, order::OrderState};
use payments::NotRecorded;
use runtime::{Problem, http::Reply};

use crate::{StripeApi, events::Trouble};

impl StripeApi {
    pub(crate) async fn take_back(&self, order: &str) -> Result<Reply, Problem> {
        let id: OrderId = order.parse().map_err(|_| Problem::NoOrder)?;
        if let Err(cause) = self.look_for_payment(&id).await {
            tracing::warn!("the payment of the order {id} is left to its event: {cause}");
        }
        Ok(Reply::redirect(&format!("/s/{}#checkout=done", id.sale))?)
    }

    async fn look_for_payment(&self, id: &OrderId) -> Result<(), Trouble> {
        let order = self.store.order(id).await.map_err(NotRecorded::from)?;
        let unpaid = order.filter(|order| order.state == OrderState::Unpaid);
        let Some(stored) = unpaid.and_then(|order| order.checkout.session) else { return Ok(()) };
        match self.stripe.session(&stored.id).await? {
            Some(session) => self.record_payment(&session).await,
            None => Ok(()),
        }
    }
}
