//! Checking the shop's word on who a buyer is.

use domain::{
    contact::{Contact, Identifier, Identity, LONGEST_SUB},
    eligibility::{Claims, claim_text},
    email::Email,
    phone::Phone,
    sale::Sale,
    terms::Terms,
};
use jiff::Timestamp;
use runtime::{Environment, Problem, SettingError, settings};
use serde_json::Value;

use crate::keys::Keys;

/// A token is used the moment it is made, perhaps by a shop whose clock is ahead.
const NOT_BEFORE_LEEWAY_SECONDS: f64 = 60.0;

pub struct Login {
    keys: Keys,
    /// The login only ever issues verified phones or addresses, and sends no flag.
    trusts_contact: bool,
}

impl Login {
    pub fn new(environment: &Environment) -> Result<Self, SettingError> {
        let trusts_contact = environment.settings.flag(settings::TRUST_CONTACT)?;
        Ok(Self { keys: Keys::new(environment)?, trusts_contact })
    }

    /// Who the token is for, and all else that it says of them.
    pub async fn verify(
        &self,
        token: &str,
        sale: &Sale,
        now: Timestamp,
    ) -> Result<(Contact, Claims), Problem> {
        let (claims, terms) = (self.keys.decode(token, sale, now).await?, &sale.terms);
        check_times(&claims, now).map_err(Problem::Unauthenticated)?;
        let sub = claims.get("sub").filter(|sub| !sub.is_boolean()).and_then(claim_text);
        let sub = sub.filter(|sub| (1..=LONGEST_SUB).contains(&sub.len()));
        let sub = sub.ok_or(Problem::Unauthenticated("The token has no sub of 1 to 255 bytes."))?;
        let identifier = match terms.identity {
            Identity::Phone => {
                Identifier::Phone(self.phone(&claims, terms).map_err(Problem::PhoneNotVerified)?)
            }
            Identity::Email => {
                Identifier::Email(self.email(&claims).map_err(Problem::EmailNotVerified)?)
            }
            Identity::Account => Identifier::Account(sub.clone()),
        };
        Ok((Contact::new(sub, identifier), claims))
    }

    fn phone(&self, claims: &Claims, terms: &Terms) -> Result<Phone, &'static str> {
        let text = claims
            .get("phone_number")
            .and_then(claim_text)
            .ok_or("The token has no phone_number.")?;
        match self.is_verified(claims, "phone_number_verified") {
            None => {
                return Err(
                    "The token has no phone_number_verified, and the login is not set up as trusted.",
                );
            }
            Some(false) => return Err("The account's phone number is not verified."),
            Some(true) => {}
        }
        Phone::parse(&text, terms.phone_region).ok_or(
            if terms.phone_region.is_none() && !text.contains('+') {
                "The token's phone_number has no country code, and the sale has no phone_region."
            } else {
                "The token's phone_number is not a phone number."
            },
        )
    }

    pub fn email(&self, claims: &Claims) -> Result<Email, &'static str> {
        let text = claims.get("email").and_then(Value::as_str).ok_or("The token has no email.")?;
        match self.is_verified(claims, "email_verified") {
            None => Err("The token has no email_verified, and the login is not set up as trusted."),
            Some(false) => Err("The account's e-mail address is not verified."),
            Some(true) => Email::parse(text).ok_or("The token's email is not an address."),
        }
    }

    /// `None` if nothing says. A flag that says no counts even from a login that is trusted.
    fn is_verified(&self, claims: &Claims, flag: &str) -> Option<bool> {
        match claims.get(flag).filter(|value| !value.is_null()) {
            Some(value) => Some(claim_text(value).is_some_and(|text| text == "true")),
            None => self.trusts_contact.then_some(true),
        }
    }
}

fn check_times(claims: &Claims, now: Timestamp) -> Result<(), &'static str> {
    let (time, second) =
        (|name| claims.get(name).and_then(Value::as_f64), now.as_duration().as_secs_f64());
    if second >= time("exp").ok_or("The token has no exp.")? {
        return Err("The token has expired.");
    }
    if time("nbf").is_some_and(|nbf| nbf > second + NOT_BEFORE_LEEWAY_SECONDS) {
        return Err("The token's nbf has not come yet.");
    }
    Ok(())
}
