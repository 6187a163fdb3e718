//! An order as rows of a spreadsheet.

use domain::{
    money::{Currency, major_units},
    order::{Order, Payment},
    sale::Sale,
};
use jiff::Timestamp;
use rust_decimal::Decimal;

use crate::terminal::word;

#[derive(Clone)]
pub enum Cell {
    Text(String),
    Number(Decimal),
    Time(Option<Timestamp>),
}

/// Each column's name, and its width in characters.
pub type Heading = Vec<(&'static str, u8)>;

pub fn heading(refunds: bool) -> Heading {
    let buyer = [("id", 40), ("state", 10), ("phone", 17), ("sub", 20)];
    let rest: &[_] = if refunds {
        &[("payment_id", 32), ("amount", 12), ("currency", 9), ("reason", 14)]
    } else {
        &[
            ("item", 12),
            ("item_name", 20),
            ("quantity", 9),
            ("amount", 12),
            ("currency", 9),
            ("created_at", 24),
            ("pay_by", 24),
            ("payment_id", 32),
            ("paid_at", 24),
            ("refunds_due", 12),
        ]
    };
    [&buyer, rest].concat()
}

/// One row for the order, or one for each of its refunds due.
pub fn of(order: &Order, sale: &Sale, refunds: bool) -> Vec<Vec<Cell>> {
    let text = |text: Option<&str>| Cell::Text(text.unwrap_or_default().to_owned());
    let contact = order.contact.as_ref();
    let buyer = [
        Cell::Text(order.id.to_string()),
        Cell::Text(word(order.state)),
        text(contact.map(|contact| contact.phone.e164())),
        text(contact.map(|contact| contact.sub.as_str())),
    ];
    let row = |rest: &[Cell]| [&buyer, rest].concat();
    if refunds {
        let rows = order.refunds_due.iter().map(|refund| {
            row(&[
                Cell::Text(refund.payment.payment_id.clone()),
                Cell::Number(refund_amount(&refund.payment)),
                Cell::Text(refund.payment.currency.clone()),
                Cell::Text(word(refund.reason)),
            ])
        });
        return rows.collect();
    }
    let item = sale.terms.item_index(&order.item).map(|index| &sale.terms.items[index]);
    vec![row(&[
        Cell::Text(order.item.to_string()),
        text(item.map(|item| item.name.as_str())),
        Cell::Number(order.quantity().into()),
        Cell::Number(major_units(order.amount, order.currency)),
        text(Some(order.currency.code())),
        Cell::Time(Some(order.created_at)),
        Cell::Time(order.pay_by),
        text(order.payment_id.as_deref()),
        Cell::Time(order.paid_at),
        Cell::Number(order.refunds_due.len().into()),
    ])]
}

/// In major units, or as the shop gave it where its currency is none that we know.
pub fn refund_amount(payment: &Payment) -> Decimal {
    let currency = Currency::from_code(&payment.currency.to_uppercase());
    currency.map_or(payment.amount.into(), |currency| major_units(payment.amount, currency))
}
