//! Who a buyer is to the shop.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{email::Email, language::Language, phone::Phone};

/// OpenID Connect's limit, which also keeps an order within one write unit.
pub const LONGEST_SUB: usize = 255;

/// What a sale tells buyers apart by: a verified phone, a verified address, or the account alone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Identity {
    #[default]
    Phone,
    Email,
    Account,
}

/// One buyer's value of an [`Identity`].
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identifier {
    Phone(Phone),
    Email(Email),
    /// The shop's id for the account.
    Account(String),
}

/// All of the personal data that an entry, an order or a ticket holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    /// The shop's own id for the buyer's account.
    pub sub: String,
    #[serde(flatten)]
    pub identifier: Identifier,
    /// Kept only by a stack that sends mail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mail: Option<Recipient>,
}

/// Where a buyer's mail goes, whatever the sale tells buyers apart by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipient {
    pub address: Email,
    pub language: Language,
}

impl Identity {
    /// As the sale file has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Phone => "phone",
            Self::Email => "email",
            Self::Account => "account",
        }
    }
}

impl Identifier {
    pub fn identity(&self) -> Identity {
        match self {
            Self::Phone(_) => Identity::Phone,
            Self::Email(_) => Identity::Email,
            Self::Account(_) => Identity::Account,
        }
    }

    /// The one spelling that stands for all that reach the same person.
    pub(crate) fn canonical(&self) -> Self {
        match self {
            Self::Phone(phone) => Self::Phone(phone.canonical()),
            Self::Email(email) => Self::Email(email.canonical()),
            Self::Account(_) => self.clone(),
        }
    }
}

impl fmt::Debug for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}(..)", self.identity())
    }
}

impl Contact {
    pub fn new(sub: String, identifier: Identifier) -> Self {
        Self { sub, identifier, mail: None }
    }

    /// Where mail goes makes no difference to that.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.sub == other.sub && self.identifier == other.identifier
    }

    pub fn phone(&self) -> Option<&str> {
        match &self.identifier {
            Identifier::Phone(phone) => Some(phone.e164()),
            _ => None,
        }
    }

    pub fn email(&self) -> Option<&str> {
        match &self.identifier {
            Identifier::Email(email) => Some(email.as_str()),
            _ => None,
        }
    }
}
