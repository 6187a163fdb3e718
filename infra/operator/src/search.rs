//! Finding a buyer by whatever a caller has to hand.

use domain::{
    contact::{Identifier, Identity},
    email::Email,
    entry::Entry,
    ids::{EntryId, OrderId},
    phone::Phone,
    sale::Sale,
};
use serde::Serialize;

use crate::{Operator, OperatorError, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// The id that their order has, or would have.
    pub buyer: OrderId,
    /// Their entry, if the search has read it.
    pub entry: Option<Entry>,
    pub by: FoundBy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FoundBy {
    OrderId,
    EntryId,
    Phone,
    Email,
    ShopId,
    PaymentId,
}

impl FoundBy {
    pub fn name(self) -> &'static str {
        match self {
            Self::OrderId => "order id",
            Self::EntryId => "entry id",
            Self::Phone => "phone",
            Self::Email => "e-mail address",
            Self::ShopId => "shop id",
            Self::PaymentId => "payment id",
        }
    }
}

impl Operator {
    /// `None` means that nobody has entered as `who`. Where the sale could not tell, or where `who`
    /// fits several buyers, that is an error.
    pub async fn find(&self, sale: &Sale, who: &str) -> Result<Option<Found>> {
        let who = who.trim();
        if let Ok(buyer) = who.parse::<OrderId>() {
            return self.find_order(sale, buyer).await;
        }
        if let Ok(id) = who.to_lowercase().parse::<EntryId>()
            && let Some(entry) = self.store.entry(sale.id(), id).await?
        {
            let buyer = OrderId { sale: sale.id().clone(), buyer: entry.buyer };
            return Ok(Some(Found { buyer, entry: Some(entry), by: FoundBy::EntryId }));
        }
        let mut found = self.find_by(sale, &readings(sale, who)).await?;
        // Shops number both their customers and their payments, so one number can be either.
        if found.iter().all(|found| found.by == FoundBy::ShopId) {
            let orders = self.store.orders_with_payment(sale.id(), who).await?;
            found.extend(orders.into_iter().map(|buyer| Found {
                buyer,
                entry: None,
                by: FoundBy::PaymentId,
            }));
        }
        match found.first() {
            Some(first) if found.iter().all(|other| other.buyer == first.buyer) => {
                Ok(Some(first.clone()))
            }
            Some(_) => {
                let named = |one: &Found| format!("{} (by {})", one.buyer, one.by.name());
                Err(OperatorError::SeveralBuyers(found.iter().map(named).collect()))
            }
            None => check_findable(sale, who).map(|()| None),
        }
    }

    pub(crate) async fn find_by(&self, sale: &Sale, readings: &[Identifier]) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        for (identifier, entrant) in
            readings.iter().zip(self.store.find_entrants(sale, readings).await?)
        {
            let buyer = match entrant {
                Some(buyer) => Some(buyer),
                // An order outlives its entry, which the table erases after a year.
                None => self.store.order(&sale.order_id(identifier)).await?.map(|order| order.id),
            };
            let by = match identifier.identity() {
                Identity::Phone => FoundBy::Phone,
                Identity::Email => FoundBy::Email,
                Identity::Account => FoundBy::ShopId,
            };
            found.extend(buyer.map(|buyer| Found { buyer, entry: None, by }));
        }
        Ok(found)
    }

    /// It also takes the id that an entrant's order would have, which is how several are told apart.
    async fn find_order(&self, sale: &Sale, buyer: OrderId) -> Result<Option<Found>> {
        if buyer.sale != *sale.id() {
            return Err(OperatorError::OrderOfOtherSale(buyer.sale));
        }
        let exists = self.store.order(&buyer).await?.is_some()
            || self.store.entry(sale.id(), sale.key.entry(buyer.buyer)).await?.is_some();
        Ok(exists.then_some(Found { buyer, entry: None, by: FoundBy::OrderId }))
    }
}

/// Each identifier that the text could be in this sale.
pub(crate) fn readings(sale: &Sale, who: &str) -> Vec<Identifier> {
    let contact = match sale.terms.identity {
        Identity::Phone => Phone::parse(who, sale.terms.phone_region).map(Identifier::Phone),
        Identity::Email => Email::parse(who).map(Identifier::Email),
        Identity::Account => None,
    };
    contact.into_iter().chain([Identifier::Account(who.trim().to_owned())]).collect()
}

/// Refuses to say that somebody never entered where the sale would not know them by this anyway.
fn check_findable(sale: &Sale, who: &str) -> Result<()> {
    let identity = sale.terms.identity;
    let looks_like = if Email::parse(who).is_some() {
        Identity::Email
    } else if Phone::parse(who, sale.terms.phone_region).is_some() {
        Identity::Phone
    } else {
        Identity::Account
    };
    if sale.purged {
        Err(OperatorError::ContactsPurged)
    } else if looks_like != identity && looks_like != Identity::Account {
        Err(OperatorError::OtherIdentity { sale: sale.id().clone(), identity })
    } else {
        Ok(())
    }
}
