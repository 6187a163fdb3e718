//! Who makes a request about an entry, and what they ask for.

use domain::{
    address::Address,
    contact::{Contact, Recipient},
    eligibility::Claims,
    entry::WishChange,
    sale::Sale,
};
use runtime::{
    Problem,
    http::{Method, Request},
};

use crate::{EntryApi, wish};

pub struct Caller {
    /// From the shop's token or from a ticket.
    pub contact: Contact,
    /// Those of the shop's token, if that is what they show.
    pub claims: Option<Claims>,
    pub change: Option<WishChange>,
    /// The change is meant only for an entry that has no wish.
    pub keeps_wish: bool,
    /// The answer to a challenge.
    pub challenge: Option<String>,
    pub address: Address,
}

impl Caller {
    /// Any other request only looks, and so makes no entry that does not exist.
    pub fn means_to_enter(&self) -> bool {
        self.claims.is_some() || self.change.is_some()
    }
}

impl EntryApi {
    pub(crate) async fn caller(&self, sale: &Sale, request: &Request) -> Result<Caller, Problem> {
        let (method, bearer, now) = (request.method(), request.bearer()?, self.clock.now());
        let (mut contact, claims) = if method == Method::POST {
            let (contact, claims) = self.login.verify(bearer, sale, now).await?;
            (contact, Some(claims))
        } else {
            (sale.verify_ticket(bearer, now).ok_or(Problem::BAD_TICKET)?.contact, None)
        };
        let body = wish::read_body(request)?;
        if let Some(claims) = claims.as_ref().filter(|_| self.sends_mail) {
            let language = request.language(body.language.as_deref());
            contact.mail =
                self.login.email(claims).ok().map(|address| Recipient { address, language });
        }
        let change = match *method {
            Method::POST => wish::optional(&body, &sale.terms)?.map(WishChange::Wish),
            Method::PUT => Some(WishChange::Wish(wish::required(&body, &sale.terms)?)),
            Method::DELETE => Some(WishChange::Withdraw),
            _ => None,
        };
        Ok(Caller {
            contact,
            claims,
            change,
            keeps_wish: method == Method::POST && body.keep_wish == Some(true),
            challenge: body.challenge,
            address: self.proxy.address(request),
        })
    }
}
