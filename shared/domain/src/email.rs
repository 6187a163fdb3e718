//! E-mail addresses. Each is kept as it was given, and reduced to one spelling only to tell buyers
//! apart.

use std::fmt;

use email_address::{EmailAddress, Options};
use serde::{Deserialize, Serialize};
use url::Host;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Email(String);

impl Email {
    pub fn parse(text: &str) -> Option<Self> {
        let options =
            Options::default().with_required_tld().without_display_text().without_domain_literal();
        EmailAddress::parse_with_options(text.trim(), options)
            .ok()
            .map(|address| Self(address.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// As mail servers take it.
    pub fn with_ascii_domain(&self) -> String {
        match self.0.rsplit_once('@') {
            Some((local, domain)) if !domain.is_ascii() => format!("{local}@{}", in_ascii(domain)),
            _ => self.0.clone(),
        }
    }

    /// The spelling that all of a mailbox's free aliases share: those that differ in case or in a
    /// `+tag`, and at Gmail in dots or in its second domain.
    pub(crate) fn canonical(&self) -> Self {
        let address = self.0.to_lowercase();
        let (local, domain) = address.rsplit_once('@').unwrap_or((&address, ""));
        let local = local.trim_matches('"');
        let local = local.split('+').next().filter(|name| !name.is_empty()).unwrap_or(local);
        let domain = in_ascii(domain);
        Self(match domain.as_str() {
            "gmail.com" | "googlemail.com" => format!("{}@gmail.com", local.replace('.', "")),
            _ => format!("{local}@{domain}"),
        })
    }
}

fn in_ascii(domain: &str) -> String {
    Host::parse(domain).map_or_else(|_| domain.to_owned(), |host| host.to_string())
}

/// There is no `Display`, and this hides the address, so that no log can hold one by accident.
impl fmt::Debug for Email {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Email(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_one(one: &str, other: &str) -> bool {
        Email::parse(one).unwrap().canonical() == Email::parse(other).unwrap().canonical()
    }

    #[test]
    fn a_mailboxs_free_aliases_are_one_buyer() {
        assert!(is_one("Jo@Example.com", " jo+2@example.com "));
        assert!(is_one("j.o@gmail.com", "JO+x@googlemail.com"));
        assert!(is_one("jo@bücher.example", "jo@xn--bcher-kva.example"));
        assert!(!is_one("j.o@example.com", "jo@example.com"));
        assert!(!is_one("+a@example.com", "+b@example.com"));
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for text in [
            "",
            "jo",
            "jo@",
            "@example.com",
            "jo@example",
            "j o@example.com",
            "Jo <jo@example.com>",
            "jo@example.com\r\nBcc: x",
        ] {
            assert_eq!(Email::parse(text), None, "{text}");
        }
    }
}
