//! Filling a sale with copies of its only entrant, straight into the table.

use domain::{contact::Identifier, phone::Phone, sale::Sale};
use dynoxide::{Database, ImportOptions};
use flashsale_tests::sales::phone;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

const ENTRIES_PER_IMPORT: usize = 10_000;

/// Whether the copies get their accounts too, which only a look-up by shop id reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accounts {
    Copied,
    LeftOut,
}

pub fn copy_first(database: &Database, sale: &Sale, entrants: u32, accounts: Accounts) {
    let scan = serde_json::from_value(json!({"TableName": "LedgerTable"})).unwrap();
    let records = json!(database.scan(scan).unwrap().items);
    let [entry, account] = ["sale#entries#", "sale#accounts#"].map(|bucket| {
        let is_in_bucket =
            |record: &&Value| record["pk"]["S"].as_str().unwrap().starts_with(bucket);
        records.as_array().unwrap().iter().find(is_in_bucket).unwrap()
    });
    let now = Timestamp::now();
    let copies = |number: u32| {
        let (phone, sub) = (phone(number), format!("user-{number}"));
        let buyer = sale.buyer_id(&Identifier::Phone(Phone::parse(&phone, None).unwrap()));
        let mut entry = filed(entry, "entries", &sale.key.entry(buyer).to_string());
        entry["buyer"]["S"] = json!(buyer);
        entry["contact"]["M"] = json!({"phone": {"S": phone}, "sub": {"S": sub}});
        entry["entered_at"]["S"] = json!(now - SignedDuration::from_millis(number.into()));
        let account = (accounts == Accounts::Copied).then(|| {
            let mut account = filed(account, "accounts", &sale.key.account(&sub).to_string());
            account["phone"]["S"] = json!(phone);
            account
        });
        [entry].into_iter().chain(account).map(|record| serde_json::from_value(record).unwrap())
    };
    database.enable_bulk_loading().unwrap();
    for numbers in Vec::from_iter(1..entrants).chunks(ENTRIES_PER_IMPORT) {
        let items = numbers.iter().copied().flat_map(copies).collect();
        database.import_items("LedgerTable", items, ImportOptions::default()).unwrap();
    }
}

/// A copy of the record, under this id in its bucket.
fn filed(record: &Value, buckets: &str, id: &str) -> Value {
    let mut copy = record.clone();
    (copy["pk"]["S"], copy["sk"]["S"]) = (json!(format!("sale#{buckets}#{}", &id[..2])), json!(id));
    copy
}
