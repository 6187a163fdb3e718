//! Personal data, as entries, accounts and orders hold it.

use domain::{
    contact::{Contact, Identifier, Recipient},
    email::Email,
    language::Language,
    phone::Phone,
};
use serde::{Deserialize, Serialize};

use super::mirror::record_of;

record_of! {
    Contact => ContactRecord {
        sub: String,
        #[serde(flatten, with = "IdentifierRecord")]
        identifier: Identifier,
        #[serde(skip_serializing_if = "Option::is_none")]
        mail: Option<RecipientRecord> as optional,
    }
}

record_of! {
    Recipient => RecipientRecord { address: Email, language: Language }
}

/// What an account first entered with.
#[derive(Serialize, Deserialize)]
pub(crate) struct AccountRecord {
    #[serde(flatten, with = "IdentifierRecord")]
    pub identifier: Identifier,
}

/// One attribute, which is named for its kind.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Identifier", rename_all = "snake_case")]
enum IdentifierRecord {
    Phone(Phone),
    Email(Email),
    Account(String),
}
