//! The token that this login gives the page. It is what a shop's own login would give, signed with a
//! key of the sale's, and holds only what the sale asks for.

use domain::{contact::Identity, eligibility::Claims, sale::Sale};
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{EncodingKey, Header};

/// In a crowd an entry may have to wait, and a buyer may have a challenge to solve.
const LASTS: SignedDuration = SignedDuration::from_mins(20);

pub struct Needs<'a> {
    pub sale: &'a Sale,
    pub sends_mail: bool,
}

impl Needs<'_> {
    pub fn scopes(&self) -> Vec<&'static str> {
        let identity = self.sale.terms.identity;
        let scopes = [
            ("phone", identity == Identity::Phone),
            ("email", identity == Identity::Email || self.sends_mail),
        ];
        scopes.into_iter().filter_map(|(scope, is_needed)| is_needed.then_some(scope)).collect()
    }

    /// Some providers put an address in the ID token, and say only in userinfo that it is verified.
    pub fn are_met_by(&self, claims: &Claims) -> bool {
        self.claims().all(|name| claims.contains_key(name))
            && self.contacts().all(|name| claims.contains_key(&format!("{name}_verified")))
    }

    pub fn token(&self, mut claims: Claims, now: Timestamp) -> String {
        let is_needed = |name: &str| {
            self.claims().any(|own| own == name.trim_end_matches("_verified") || own == name)
        };
        claims.retain(|name, _| name == "sub" || is_needed(name));
        claims.insert("exp".into(), (now + LASTS).as_second().into());
        let key =
            EncodingKey::from_secret(&self.sale.key.login_secret()).expect("a secret is not empty");
        jsonwebtoken::encode(&Header::default(), &claims, &key).expect("HS256 signs any claims")
    }

    fn claims(&self) -> impl Iterator<Item = &str> {
        let rules = &self.sale.terms.eligibility;
        self.contacts().chain(rules.claims.keys().chain(&rules.chances_claim).map(String::as_str))
    }

    fn contacts(&self) -> impl Iterator<Item = &str> {
        self.scopes().into_iter().map(|scope| if scope == "phone" { "phone_number" } else { scope })
    }
}
