//! An event as the shop reads it: CloudEvents 1.0 in JSON.

use aws_lambda_events::dynamodb::StreamRecord;
use domain::event::Event;
use jiff::Timestamp;
use runtime::{Checkout, OrderRecord, metrics::Metric};
use serde_json::json;
use store::order_from_image;

pub struct CloudEvent {
    pub json: String,
    pub metric: Metric,
}

impl CloudEvent {
    /// The events of one change to the orders table.
    pub fn all(change: &StreamRecord, checkout: &Checkout) -> store::Result<Vec<Self>> {
        let Some(order) = order_from_image(change.new_image.clone())? else {
            return Ok(Vec::new());
        };
        let old = order_from_image(change.old_image.clone())?;
        let time = Timestamp::from_second(change.approximate_creation_date_time.timestamp()).ok();
        let render = |event: Event| {
            let mut data = json!(OrderRecord::new(&order, Some(checkout)));
            let metric = match event {
                Event::Placed => Metric::OrdersPlaced,
                Event::Paid => Metric::OrdersPaid,
                Event::Expired => Metric::OrdersExpired,
                Event::Cancelled => Metric::OrdersCancelled,
                Event::RefundDue(refund) => {
                    data["refund"] = json!(refund);
                    Metric::RefundsDue
                }
            };
            let envelope = json!({
                "specversion": "1.0",
                "id": event.id(&order),
                "source": format!("/sales/{}", order.id.sale),
                "type": event.name(),
                "subject": order.id,
                "time": time,
                "datacontenttype": "application/json",
                "data": data,
            });
            Self { json: envelope.to_string(), metric }
        };
        Ok(Event::between(old.as_ref(), &order).map(render).collect())
    }
}
