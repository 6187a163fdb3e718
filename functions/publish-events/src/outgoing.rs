//! The events of one record of the stream, and who is to get each.

use api::{CloudEvent, RefundView, ShopOrder};
use aws_lambda_events::dynamodb::StreamRecord;
use checkout::Checkout;
use domain::{event::Event, ids::SaleId, order::Order, refund::MOST_REFUNDS};
use jiff::Timestamp;
use runtime::{Error, metrics::Metric};
use serde::Serialize;
use serde_json::Value;
use store::{Announcement, Image};

/// Those who read events, each from a queue of their own, so that none holds up another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Shop,
    Webhook,
    /// Tells a buyer that they must pay.
    UrgentMail,
    Mail,
    /// A checkout that is part of the stack, which ends sessions and makes refunds.
    Checkout,
}

pub struct Outgoing {
    pub id: String,
    pub json: String,
    pub readers: Vec<Reader>,
    pub metric: Option<Metric>,
}

#[derive(Serialize)]
struct OrderData {
    #[serde(flatten)]
    order: ShopOrder,
    #[serde(skip_serializing_if = "Option::is_none")]
    refund: Option<RefundView>,
}

struct Heading<'a> {
    id: String,
    name: &'a str,
    sale: &'a SaleId,
    subject: String,
    time: Option<Timestamp>,
}

impl Outgoing {
    pub fn all(
        change: &StreamRecord,
        checkout: &Checkout,
        origin: &str,
    ) -> Result<Vec<Self>, Error> {
        let time = Timestamp::from_second(change.approximate_creation_date_time.timestamp()).ok();
        let (old, order) = match (
            Image::read(change.old_image.clone())?,
            Image::read(change.new_image.clone())?,
        ) {
            (Image::Order(old), Image::Order(order)) => (Some(old), order),
            (_, Image::Order(order)) => (None, order),
            (_, Image::Announcement(it)) => return Ok(vec![Self::of_sale(&it, time)?]),
            (_, Image::Absent) => return Ok(Vec::new()),
        };
        let of_order =
            |event| Self::of_order(event, &order, checkout.shop_order(&order, origin), time);
        Ok(Event::between(old.as_deref(), &order).map(of_order).collect())
    }

    fn of_sale(announcement: &Announcement, time: Option<Timestamp>) -> Result<Self, Error> {
        let Announcement { sale, name, status } = announcement;
        let heading =
            Heading { id: format!("{sale}:{name}"), name, sale, subject: sale.to_string(), time };
        Ok(Self::new(heading, &serde_json::from_str::<Value>(status)?))
    }

    fn of_order(
        event: Event,
        order: &Order,
        mut shown: ShopOrder,
        time: Option<Timestamp>,
    ) -> Self {
        let has_session = order.checkout.session.is_some();
        let (metric, refund, mail, concerns_checkout) = match event {
            Event::Placed => (Metric::OrdersPlaced, None, Some(Reader::UrgentMail), false),
            Event::Paid => (Metric::OrdersPaid, None, Some(Reader::Mail), false),
            Event::Expired => (Metric::OrdersExpired, None, Some(Reader::Mail), has_session),
            Event::Cancelled => (Metric::OrdersCancelled, None, None, has_session),
            Event::RefundDue(refund) => (Metric::RefundsDue, Some(refund), None, true),
            Event::RefundMade(refund) => {
                (Metric::RefundsMade, Some(refund), Some(Reader::Mail), false)
            }
        };
        // Format 1 put no bound on them. The one more is that of a cancellation.
        let refunds = &mut shown.order.refunds_due;
        refunds.drain(..refunds.len().saturating_sub(MOST_REFUNDS + 1));

        let (id, name, subject) = (event.id(order), event.name(), order.id.to_string());
        let heading = Heading { id, name, sale: &order.id.sale, subject, time };
        let mut outgoing =
            Self::new(heading, &OrderData { order: shown, refund: refund.map(Into::into) });
        let has_address = order.contact.as_ref().is_some_and(|contact| contact.mail.is_some());
        outgoing.readers.extend(mail.filter(|_| has_address));
        outgoing.readers.extend(concerns_checkout.then_some(Reader::Checkout));
        Self { metric: Some(metric), ..outgoing }
    }

    fn new(Heading { id, name, sale, subject, time }: Heading, data: &impl Serialize) -> Self {
        let event = CloudEvent {
            specversion: "1.0".into(),
            id,
            source: format!("/sales/{sale}"),
            r#type: name.into(),
            subject,
            time,
            datacontenttype: "application/json".into(),
            data,
        };
        let json = serde_json::to_string(&event).expect("an event is plain data");
        // SQS refuses these two, which would hold up the stream. JSON escapes the others that it does.
        let json = json.replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff");
        Self { id: event.id, json, readers: vec![Reader::Shop, Reader::Webhook], metric: None }
    }
}
