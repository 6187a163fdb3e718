//! A sale's secret key, and all that is derived from it: ids, tickets and order URLs.
//! Checking any of them needs no database.

use std::fmt;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::{
    address::Address,
    contact::{Contact, Identifier},
    draw::Secret,
    ids::{AccountId, BuyerId, EntryId, ItemId},
};

const TAG_BYTES: usize = 18;

/// Random, and of one sale alone, so nothing derived from it is valid in or linkable to another.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaleKey(String);

/// What a buyer shows after entering. It says who they are, and nothing of their place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub contact: Contact,
}

impl SaleKey {
    pub fn new(random: [u8; 32]) -> Self {
        Self(BASE64.encode(random))
    }

    /// Every spelling has an id of its own; `Sale::buyer_id` gives the one that counts.
    pub(crate) fn buyer(&self, identifier: &Identifier) -> BuyerId {
        let (purpose, text) = match identifier {
            Identifier::Phone(phone) => ("buyer", phone.e164()),
            Identifier::Email(email) => ("buyer by email", email.as_str()),
            Identifier::Account(sub) => ("buyer by account", sub.as_str()),
        };
        BuyerId(self.hash(purpose, &[text.as_bytes()]))
    }

    pub fn account(&self, sub: &str) -> AccountId {
        AccountId(self.hash("account", &[sub.as_bytes()]))
    }

    pub fn entry(&self, buyer: BuyerId) -> EntryId {
        EntryId(self.hash("entry", &[&buyer.0]))
    }

    /// The draw publishes it, which reveals nothing of the key.
    pub fn draw_secret(&self) -> Secret {
        Secret(self.hash("draw secret", &[]))
    }

    /// Signs the tokens of a login that is part of the stack.
    pub fn login_secret(&self) -> [u8; 32] {
        self.hash("login", &[])
    }

    /// Stands in for an address wherever one would be stored.
    pub fn address_alias(&self, address: Address) -> String {
        BASE64.encode(self.hash::<12>("address", &[&address.octets()]))
    }

    pub fn sign_ticket(&self, ticket: &Ticket) -> String {
        let claims = BASE64.encode(serde_json::to_vec(ticket).expect("a ticket is plain data"));
        let tag = self.tag("ticket", &[claims.as_bytes()]);
        format!("{claims}.{tag}")
    }

    pub fn verify_ticket(&self, text: &str) -> Option<Ticket> {
        let (claims, _) = text
            .split_once('.')
            .filter(|(claims, tag)| self.has_tag("ticket", &[claims.as_bytes()], tag))?;
        serde_json::from_slice(&BASE64.decode(claims).ok()?).ok()
    }

    /// The part of an order URL that cannot be guessed.
    pub fn sign_turn(&self, buyer: BuyerId, item: &ItemId) -> String {
        self.tag("turn", &[&buyer.0, item.as_str().as_bytes()])
    }

    pub fn verify_turn(&self, buyer: BuyerId, item: &ItemId, tag: &str) -> bool {
        self.has_tag("turn", &[&buyer.0, item.as_str().as_bytes()], tag)
    }

    fn tag(&self, purpose: &str, parts: &[&[u8]]) -> String {
        BASE64.encode(self.hash::<TAG_BYTES>(purpose, parts))
    }

    fn has_tag(&self, purpose: &str, parts: &[&[u8]], tag: &str) -> bool {
        BASE64.decode(tag).is_ok_and(|tag| {
            tag.len() == TAG_BYTES && self.mac(purpose, parts).verify_truncated_left(&tag).is_ok()
        })
    }

    fn hash<const N: usize>(&self, purpose: &str, parts: &[&[u8]]) -> [u8; N] {
        let digest = self.mac(purpose, parts).finalize().into_bytes();
        std::array::from_fn(|index| digest[index])
    }

    /// Only the last part may vary in length, or two inputs could run together.
    fn mac(&self, purpose: &str, parts: &[&[u8]]) -> Hmac<Sha256> {
        let mac = Hmac::<Sha256>::new_from_slice(self.0.as_bytes()).expect("HMAC takes any key");
        parts.iter().fold(mac.chain_update(purpose).chain_update([0]), Mac::chain_update)
    }
}

impl fmt::Debug for SaleKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SaleKey(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn phone(serial: u32) -> Identifier {
        Identifier::Phone(crate::phone::Phone::parse(&format!("+86138{serial:08}"), None).unwrap())
    }

    #[test]
    fn a_ticket_with_any_character_changed_or_dropped_is_refused() {
        let key = SaleKey::new([1; 32]);
        let contact = Contact::new("u1".into(), phone(1));
        let ticket = Ticket { contact };
        let text = key.sign_ticket(&ticket);
        assert_eq!(key.verify_ticket(&text), Some(ticket));
        assert_eq!(SaleKey::new([2; 32]).verify_ticket(&text), None);
        for at in 0..text.len() {
            let other = if &text[at..=at] == "A" { "B" } else { "A" };
            assert_eq!(key.verify_ticket(&[&text[..at], other, &text[at + 1..]].concat()), None);
            assert_eq!(key.verify_ticket(&text[..at]), None);
        }
    }

    #[test]
    fn a_turn_is_for_one_buyer_and_item() {
        let key = SaleKey::new([1; 32]);
        let (buyer, item) = (key.buyer(&phone(1)), "a".parse().unwrap());
        let tag = key.sign_turn(buyer, &item);
        assert!(key.verify_turn(buyer, &item, &tag));
        assert!(!key.verify_turn(key.buyer(&phone(2)), &item, &tag));
        assert!(!key.verify_turn(buyer, &"b".parse().unwrap(), &tag));
    }
}
