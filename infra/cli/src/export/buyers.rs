//! A sale's entrants. Before the draw, when and from which network each entered is the evidence for
//! blocking.

use anyhow::Result;
use api::EntryState;
use domain::{
    contact::Contact,
    ids::{EntryId, ItemId, OrderId},
    order::OrderState,
    participation::Participation,
    sale::Sale,
};
use futures::{TryStreamExt, stream};
use jiff::Timestamp;
use serde::Serialize;

use super::{
    output::{Table, export},
    sheets::{Cell, Heading},
};
use crate::{
    arguments::{BuyerState, ExportBuyers},
    connection::Connection,
    terminal::{self, Terminal, word},
};

#[derive(Serialize)]
pub struct BuyerRow {
    entry_id: EntryId,
    state: EntryState,
    phone: Option<String>,
    email: Option<String>,
    sub: Option<String>,
    item: Option<ItemId>,
    quantity: Option<u32>,
    chances: u8,
    entered_at: Timestamp,
    network: String,
    place: Option<u32>,
    order_id: Option<OrderId>,
    order_state: Option<OrderState>,
}

struct Buyers;

pub async fn export_buyers(
    stack: &Connection,
    options: &ExportBuyers,
    terminal: Terminal,
) -> Result<()> {
    let sale = stack.operator.sale(&options.export.sale).await?;
    if sale.is_from_format_1 {
        terminal::warn(
            "those who entered under the first release are missing until they enter again or send a wish",
        );
    }
    let buyers_of = |mut entrants: Vec<Participation>| {
        if options.export.refunds {
            entrants
                .retain(|entrant| entrant.order.as_ref().is_some_and(|order| order.has_refund_due));
        }
        let buyers = entrants.into_iter().map(|entrant| BuyerRow::new(&sale, entrant));
        buyers.filter(|buyer| options.state.is_none_or(|state| buyer.is_in(state))).collect()
    };
    // Inside the stream, so that a wrong file name is refused before the long read.
    let entrants = stream::once(stack.operator.standings(&sale, |_| ()))
        .map_ok(|standings| stack.operator.entrants(&sale, standings));
    let pages = entrants.try_flatten().err_into().map_ok(|(page, done)| (buyers_of(page), done));
    export(&Buyers, pages, &sale, &options.export, terminal).await
}

impl BuyerRow {
    pub fn new(sale: &Sale, entrant: Participation) -> Self {
        let Participation { entry, place, exclusion, order, .. } = entrant;
        let is_in_line = sale.is_drawn() && entry.item_index(&sale.terms).is_some();
        let contact = entry.contact.as_ref();
        Self {
            entry_id: entry.id,
            state: EntryState::new(&entry, order.is_some(), exclusion.is_some(), is_in_line),
            phone: contact.and_then(Contact::phone).map(String::from),
            email: contact.and_then(Contact::email).map(String::from),
            sub: contact.map(|contact| contact.sub.clone()),
            item: entry.wish.as_ref().map(|wish| wish.item.clone()),
            quantity: entry.wish.as_ref().map(|wish| wish.quantity),
            chances: entry.chances,
            entered_at: entry.entered_at,
            place,
            order_id: order
                .as_ref()
                .map(|_| OrderId { sale: sale.id().clone(), buyer: entry.buyer }),
            order_state: order.map(|order| order.state),
            network: entry.network,
        }
    }

    fn is_in(&self, state: BuyerState) -> bool {
        match state {
            BuyerState::Entered => self.state == EntryState::Entered,
            BuyerState::Waiting => self.state == EntryState::Waiting,
            BuyerState::Served => self.state == EntryState::Served,
            BuyerState::Withdrawn => self.state == EntryState::Withdrawn,
            BuyerState::Excluded => self.state == EntryState::Excluded,
            BuyerState::Unpaid => self.order_state == Some(OrderState::Unpaid),
            BuyerState::Paid => self.order_state == Some(OrderState::Paid),
            BuyerState::Expired => self.order_state == Some(OrderState::Expired),
            BuyerState::Cancelled => self.order_state == Some(OrderState::Cancelled),
        }
    }
}

impl Table for Buyers {
    type Record = BuyerRow;
    const NAME: &str = "Buyers";

    fn heading(&self) -> Heading {
        vec![
            ("entry_id", 34),
            ("state", 10),
            ("phone", 17),
            ("email", 28),
            ("sub", 20),
            ("item", 12),
            ("quantity", 9),
            ("chances", 9),
            ("entered_at", 24),
            ("network", 20),
            ("place", 9),
            ("order_id", 40),
            ("order_state", 12),
        ]
    }

    fn rows(&self, buyer: &BuyerRow) -> Vec<Vec<Cell>> {
        let number =
            |number: Option<u32>| number.map_or(Cell::Empty, |number| Cell::Number(number.into()));
        vec![vec![
            Cell::text(Some(buyer.entry_id)),
            Cell::Text(word(buyer.state)),
            Cell::text(buyer.phone.as_ref()),
            Cell::text(buyer.email.as_ref()),
            Cell::text(buyer.sub.as_ref()),
            Cell::text(buyer.item.as_ref()),
            number(buyer.quantity),
            Cell::Number(buyer.chances.into()),
            Cell::Time(buyer.entered_at),
            Cell::text(Some(&buyer.network)),
            number(buyer.place),
            Cell::text(buyer.order_id.as_ref()),
            Cell::text(buyer.order_state.map(word)),
        ]]
    }

    fn json(&self, buyer: &BuyerRow) -> impl Serialize {
        buyer
    }
}
