//! A sale's orders.

use anyhow::Result;
use domain::{
    audit::PaymentBalance,
    contact::Contact,
    delivery::Delivery,
    money::{major_units, major_units_of},
    order::{Order, OrderState},
    refund::Refund,
    sale::Sale,
};
use futures::TryStreamExt;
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
    /// A row for each refund still due, in place of one for each order.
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
        state.is_none_or(|state| order.state == state) && !(refunds && order.owes_since().is_none())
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

    /// New columns go at the end, so that the others keep their positions.
    fn heading(&self) -> Heading {
        let buyer = [("id", 40), ("state", 10), ("phone", 17), ("sub", 20)];
        let rest: &[_] = if self.refunds { &REFUND_COLUMNS } else { &ORDER_COLUMNS };
        [&buyer, rest].concat()
    }

    fn rows(&self, order: &Order) -> Vec<Vec<Cell>> {
        let contact = order.contact.as_ref();
        let buyer = [
            Cell::Text(order.id.to_string()),
            Cell::Text(word(order.state)),
            Cell::text(contact.and_then(Contact::phone)),
            Cell::text(contact.map(|contact| &contact.sub)),
        ];
        if self.refunds {
            let due = order.refunds_due.iter().filter(|refund| refund.is_due());
            due.map(|refund| [&buyer[..], &refund_cells(order, refund)].concat()).collect()
        } else {
            vec![[&buyer[..], &order_cells(self.sale, order)].concat()]
        }
    }

    fn json(&self, order: &Order) -> impl Serialize {
        self.stack.shop_order(order)
    }
}

const ORDER_COLUMNS: [(&str, u8); 19] = [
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
    ("email", 28),
    ("refunded", 12),
    ("delivery_name", 20),
    ("delivery_line1", 28),
    ("delivery_line2", 20),
    ("delivery_city", 16),
    ("delivery_state", 16),
    ("delivery_postal_code", 20),
    ("delivery_country", 16),
];

fn order_cells(sale: &Sale, order: &Order) -> [Cell; ORDER_COLUMNS.len()] {
    let item = sale.terms.item_index(&order.item).map(|index| &sale.terms.items[index]);
    let payments = PaymentBalance::all_of(order).into_iter();
    let refunded = (payments.filter(|payment| payment.currency == order.currency.code()))
        .map(|payment| major_units(payment.money.refunded, order.currency));
    let Delivery { name, line1, line2, city, state, postal_code, country } =
        order.delivery.clone().unwrap_or_default();
    [
        Cell::Text(order.item.to_string()),
        Cell::text(item.map(|item| item.name.as_str())),
        Cell::Number(order.quantity().into()),
        Cell::Number(major_units(order.amount, order.currency)),
        Cell::text(Some(order.currency.code())),
        Cell::Time(order.created_at),
        order.pay_by.map_or(Cell::Empty, Cell::Time),
        Cell::text(order.payment_id.as_deref()),
        order.paid_at.map_or(Cell::Empty, Cell::Time),
        Cell::Number(order.refunds_due.iter().filter(|refund| refund.is_due()).count().into()),
        Cell::text(order.contact.as_ref().and_then(Contact::email)),
        Cell::Number(refunded.sum()),
        Cell::text(name),
        Cell::text(line1),
        Cell::text(line2),
        Cell::text(city),
        Cell::text(state),
        Cell::text(postal_code),
        Cell::text(country),
    ]
}

const REFUND_COLUMNS: [(&str, u8); 7] = [
    ("payment_id", 32),
    ("amount", 12),
    ("currency", 9),
    ("reason", 14),
    ("email", 28),
    ("refunded", 12),
    ("due_since", 24),
];

/// The amount is what is left to refund, so that whoever works down the list pays no part twice.
fn refund_cells(order: &Order, refund: &Refund) -> [Cell; REFUND_COLUMNS.len()] {
    let payment = &refund.payment;
    let money = PaymentBalance::new(order, &payment.payment_id).money;
    [
        Cell::Text(payment.payment_id.clone()),
        Cell::Number(major_units_of(money.refunds_due, &payment.currency)),
        Cell::Text(payment.currency.clone()),
        Cell::Text(word(refund.reason)),
        Cell::text(order.contact.as_ref().and_then(Contact::email)),
        Cell::Number(major_units_of(money.refunded, &payment.currency)),
        refund.due_since.map_or(Cell::Empty, Cell::Time),
    ]
}
