//! A sale's orders.

use anyhow::Result;
use domain::{
    contact::Contact,
    money::{Currency, major_units},
    order::{Order, OrderState},
    refund::Payment,
    sale::Sale,
};
use futures::TryStreamExt;
use rust_decimal::Decimal;
use serde::Serialize;

use super::{
    output::{Table, export},
    sheets::{Cell, Heading},
};
use crate::{
    arguments::{ExportOrders, WrittenState},
    connection::Connection,
    terminal::{Terminal, word},
};

struct Orders<'a> {
    stack: &'a Connection,
    sale: &'a Sale,
    /// A row for each refund due, in place of one for each order.
    refunds: bool,
}

pub async fn export_orders(
    stack: &Connection,
    options: &ExportOrders,
    terminal: Terminal,
) -> Result<()> {
    let (sale, refunds) =
        (&stack.operator.sale(&options.export.sale).await?, options.export.refunds);
    let state = options.state.map(|state| match state {
        WrittenState::Unpaid => OrderState::Unpaid,
        WrittenState::Paid => OrderState::Paid,
        WrittenState::Expired => OrderState::Expired,
        WrittenState::Cancelled => OrderState::Cancelled,
    });
    let wanted = |order: &Order| {
        state.is_none_or(|state| order.state == state) && !(refunds && order.refunds_due.is_empty())
    };
    let pages = stack.operator.store.orders(sale.id()).err_into().map_ok(|(orders, done)| {
        let orders = orders.into_iter().filter(wanted);
        (orders.map(|order| order.with_deadline_after_resume(sale)).collect(), done)
    });
    export(&Orders { stack, sale, refunds }, pages, sale, &options.export, terminal).await
}

impl Table for Orders<'_> {
    type Record = Order;
    const NAME: &'static str = "Orders";

    fn heading(&self) -> Heading {
        let buyer = [("id", 40), ("state", 10), ("phone", 17), ("sub", 20)];
        let rest: &[_] = if self.refunds {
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
        [&buyer, rest, &[("email", 28)]].concat()
    }

    fn rows(&self, order: &Order) -> Vec<Vec<Cell>> {
        let contact = order.contact.as_ref();
        let buyer = [
            Cell::Text(order.id.to_string()),
            Cell::Text(word(order.state)),
            Cell::text(contact.and_then(Contact::phone)),
            Cell::text(contact.map(|contact| &contact.sub)),
        ];
        let row = |rest: &[Cell]| {
            [&buyer, rest, &[Cell::text(contact.and_then(Contact::email))]].concat()
        };
        if self.refunds {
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
        let item =
            self.sale.terms.item_index(&order.item).map(|index| &self.sale.terms.items[index]);
        vec![row(&[
            Cell::Text(order.item.to_string()),
            Cell::text(item.map(|item| item.name.as_str())),
            Cell::Number(order.quantity().into()),
            Cell::Number(major_units(order.amount, order.currency)),
            Cell::text(Some(order.currency.code())),
            Cell::Time(order.created_at),
            order.pay_by.map_or(Cell::Empty, Cell::Time),
            Cell::text(order.payment_id.as_deref()),
            order.paid_at.map_or(Cell::Empty, Cell::Time),
            Cell::Number(order.refunds_due.len().into()),
        ])]
    }

    fn json(&self, order: &Order) -> impl Serialize {
        self.stack.shop_order(order)
    }
}

/// In major units, or as the shop gave it where its currency is none that we know.
pub fn refund_amount(payment: &Payment) -> Decimal {
    let currency = Currency::from_code(&payment.currency.to_uppercase());
    currency.map_or(payment.amount.into(), |currency| major_units(payment.amount, currency))
}
