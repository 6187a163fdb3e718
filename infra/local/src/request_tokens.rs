//! Keeping transactions' request tokens from the embedded DynamoDB, which looks through all those of
//! the last ten minutes at each new one, and so slows to a crawl in a long sale.
//!
//! A token only keeps a transaction that the SDK sends twice from being made twice. Each of the
//! store's has a condition that its first try makes false, so a second is refused as a rival's is.

use runtime::Environment;
use serde_json::{Map, Value};

use crate::rewriting::with_rewritten_bodies;

const TRANSACTION: &str = "DynamoDB_20120810.TransactWriteItems";

pub fn withheld(environment: Environment) -> Environment {
    with_rewritten_bodies(environment, |request| {
        request.headers().get("x-amz-target").filter(|&target| target == TRANSACTION)?;
        let json = request.body().bytes().expect("the SDK holds a JSON body whole");
        let mut fields: Map<_, _> = serde_json::from_slice(json).expect("the SDK wrote it");
        fields.remove("ClientRequestToken");
        Some(Value::Object(fields))
    })
}
