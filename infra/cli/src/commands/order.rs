//! `flashsale orders show` and `cancel`.

use anyhow::Result;
use domain::{
    audit::PaymentBalance,
    contact::Contact,
    delivery::Delivery,
    money::with_code,
    order::{Order, OrderState},
    refund::Repayment,
    sale::Sale,
};
use jiff::tz::TimeZone;

use crate::{
    arguments::OneBuyer,
    connection::Connection,
    terminal::{self, Terminal, facts, time_in, word, zone_of},
};

pub type Fact = (&'static str, String);

pub async fn show(stack: &Connection, which: &OneBuyer, terminal: Terminal) -> Result<()> {
    let sale = stack.operator.sale(&which.sale).await?;
    let order = stack.operator.order(&sale, &which.who).await?;
    terminal.report(&stack.shop_order(&order), describe(&sale, &order))
}

pub async fn cancel(stack: &Connection, which: &OneBuyer, terminal: Terminal) -> Result<()> {
    let sale = stack.operator.sale(&which.sale).await?;
    let order = stack.operator.order(&sale, &which.who).await?;
    if !terminal.yes && matches!(order.state, OrderState::Unpaid | OrderState::Paid) {
        terminal::note(describe(&sale, &order) + "\n");
        terminal.confirm("Cancel this order? Any payment becomes a refund due.".into()).await?;
    }
    let order = stack.operator.cancel(order).await?;
    terminal.report(&stack.shop_order(&order), describe(&sale, &order))
}

fn describe(sale: &Sale, order: &Order) -> String {
    facts([contact_facts(order.contact.as_ref()), order_facts(sale, order)].concat())
}

/// Those of the facts that have a value.
pub fn known<const N: usize>(facts: [(&'static str, Option<String>); N]) -> Vec<Fact> {
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

pub fn contact_facts(contact: Option<&Contact>) -> Vec<Fact> {
    known([
        ("Phone", contact.and_then(Contact::phone).map(String::from)),
        ("E-mail", contact.and_then(Contact::email).map(String::from)),
        ("Shop id", contact.map(|contact| contact.sub.clone())),
    ])
}

pub fn order_facts(sale: &Sale, order: &Order) -> Vec<Fact> {
    let zone = zone_of(&sale.terms);
    let time = |time| time_in(&zone, time);
    let mut facts = known([
        ("Order", Some(order.id.to_string())),
        ("State", Some(word(order.state))),
        ("Item", Some(format!("{} × {}", order.item, order.quantity()))),
        ("Amount", Some(with_code(order.amount, order.currency.code()))),
        ("Created", Some(time(order.created_at))),
        ("Pay by", order.pay_by.map(time)),
        ("Last declined", order.declined_at.map(time)),
        ("Paid", order.paid_at.map(time)),
        ("Payment", order.payment_id.clone()),
        ("Deliver to", order.delivery.as_ref().map(address)),
    ]);
    facts.extend(refund_facts(order, &zone));
    facts
}

fn address(
    Delivery { name, line1, line2, city, state, postal_code, country }: &Delivery,
) -> String {
    let parts = [name, line1, line2, city, state, postal_code, country];
    Vec::from_iter(parts.into_iter().filter_map(Option::as_deref)).join(", ")
}

fn refund_facts(order: &Order, zone: &TimeZone) -> Vec<Fact> {
    let made = |Repayment { refund_id, refunded_at }: &Repayment| {
        format!("as {refund_id}, on {}", time_in(zone, *refunded_at))
    };
    let parts = order.partial_refunds.iter().map(|part| {
        let amount = with_code(part.amount, &PaymentBalance::new(order, &part.payment_id).currency);
        ("Part refunded", format!("{amount} of {} {}", part.payment_id, made(&part.repayment)))
    });
    let wholes = order.refunds_due.iter().map(|refund| {
        let (payment, reason) = (&refund.payment, word(refund.reason));
        let rest = payment.amount.saturating_sub(order.refunded_in_parts(&payment.payment_id));
        let what =
            format!("{} for {} ({reason})", with_code(rest, &payment.currency), payment.payment_id);
        match &refund.made {
            None => ("Refund due", what),
            Some(repayment) => ("Refunded", format!("{what} {}", made(repayment))),
        }
    });
    parts.chain(wholes).collect()
}
