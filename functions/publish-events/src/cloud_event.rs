//! An event as the shop reads it: CloudEvents 1.0 in JSON.

use api::{RefundView, ShopOrder};
use aws_lambda_events::dynamodb::StreamRecord;
use checkout::Checkout;
use domain::{event::Event, ids::OrderId};
use jiff::Timestamp;
use runtime::metrics::Metric;
use serde::Serialize;
use store::order_from_image;

#[derive(Serialize)]
struct Envelope<'a> {
    specversion: &'static str,
    id: &'a str,
    source: String,
    r#type: &'static str,
    subject: &'a OrderId,
    time: Option<Timestamp>,
    datacontenttype: &'static str,
    data: Data,
}

#[derive(Serialize)]
struct Data {
    #[serde(flatten)]
    order: ShopOrder,
    #[serde(skip_serializing_if = "Option::is_none")]
    refund: Option<RefundView>,
}

pub struct CloudEvent {
    pub id: String,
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
            let (metric, refund) = match event {
                Event::Placed => (Metric::OrdersPlaced, None),
                Event::Paid => (Metric::OrdersPaid, None),
                Event::Expired => (Metric::OrdersExpired, None),
                Event::Cancelled => (Metric::OrdersCancelled, None),
                Event::RefundDue(refund) => (Metric::RefundsDue, Some(refund.into())),
                Event::RefundMade(refund) => (Metric::RefundsMade, Some(refund.into())),
            };
            let id = event.id(&order);
            let envelope = Envelope {
                specversion: "1.0",
                id: &id,
                source: format!("/sales/{}", order.id.sale),
                r#type: event.name(),
                subject: &order.id,
                time,
                datacontenttype: "application/json",
                data: Data { order: checkout.shop_order(&order), refund },
            };
            let json = serde_json::to_string(&envelope).expect("an event is plain data");
            Self { id, json, metric }
        };
        Ok(Event::between(old.as_ref(), &order).map(render).collect())
    }
}
