//! Faults of the product, planted by changing its calls, to show that a check would notice them.

use std::sync::Arc;

use data_encoding::BASE64;
use local::rewriting::with_rewritten_bodies;
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};
use serde_json::Value;

use super::Call;

const IF_ABSENT: &str = "attribute_not_exists(pk)";
const QUERIED_KEY: &str = "/ExpressionAttributeValues/:pk/S";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bug {
    NoStockCondition,
    NoHoldCondition,
    NoVersionCondition,
    HoldsNeverSwept,
    /// A cursor ends its first batch one place too far on. The line must be longer than that batch.
    CursorSkips,
    /// An order URL is given out and honoured as if nobody waited.
    OrderUrlJumpsLine,
    /// The sealing reads only half of the buckets.
    SealingMissesEntries,
    /// An account's binding to its first number can be overwritten.
    NoAccountCondition,
    /// Blocks are stored where nothing looks for them.
    BlocksMisplaced,
}

impl Call {
    pub fn plant(&mut self, bug: Bug) {
        match (bug, self.subject().as_str()) {
            (Bug::NoStockCondition, _) => self.strip("LedgerTable", "held <= :most", ":most"),
            (Bug::NoHoldCondition, _) if self.is_accept() => {
                self.strip("LedgerTable", IF_ABSENT, "");
            }
            (Bug::NoAccountCondition, "accounts") => self.strip("LedgerTable", IF_ABSENT, ""),
            (Bug::NoVersionCondition, _) => {
                self.strip("OrdersTable", "version = :version", ":version");
            }
            (Bug::HoldsNeverSwept, _) if self.body["TableName"] == "LedgerTable" => {
                self.rewrite("/ExpressionAttributeValues/:time/N", |_| "0".into());
            }
            (Bug::CursorSkips, "cursor") if self.body["Item"]["version"]["N"] == "2" => {
                self.rewrite("/Item/place/N", |it| (it.parse::<u32>().unwrap() + 1).to_string());
            }
            (Bug::OrderUrlJumpsLine, "snapshot") => {
                self.rewrite("/ExpressionAttributeValues/:summary/B", without_waiting);
            }
            (Bug::OrderUrlJumpsLine, "late") if self.caller == "submit-order" => {
                self.rewrite(QUERIED_KEY, |key| format!("{key}-empty"));
            }
            (Bug::SealingMissesEntries, "entries") if self.caller == "draw-sale" => {
                let is_missed = |key: &str| key.ends_with(|digit| digit < '8');
                self.rewrite(QUERIED_KEY, |key| if is_missed(key) { "empty" } else { key }.into());
            }
            (Bug::BlocksMisplaced, "exclusions") => {
                self.rewrite("/Item/pk/S", |key| format!("{key}-elsewhere"));
            }
            _ => {}
        }
    }

    /// Changes one string of the request, if it has it.
    fn rewrite(&mut self, pointer: &str, change: impl FnOnce(&str) -> String) {
        if let Some(Value::String(text)) = self.body.pointer_mut(pointer) {
            *text = change(text);
        }
    }

    /// Takes a condition, and the value that it uses, from each write to this table that has it.
    fn strip(&mut self, table: &str, condition: &str, value: &str) {
        let writes = match self.body.get_mut("TransactItems") {
            Some(Value::Array(members)) => members
                .iter_mut()
                .flat_map(|member| member.as_object_mut().unwrap().values_mut())
                .collect(),
            _ => vec![&mut self.body],
        };
        for write in writes {
            let conditioned =
                write["ConditionExpression"].as_str().is_some_and(|text| text.contains(condition));
            if conditioned && write["TableName"] == table {
                drop_condition(write, value);
            }
        }
    }
}

/// A snapshot in which nobody waits.
fn without_waiting(summary: &str) -> String {
    let json = decompress_to_vec(&BASE64.decode(summary.as_bytes()).unwrap()).unwrap();
    let mut snapshot: Value = serde_json::from_slice(&json).unwrap();
    for item in snapshot["items"].as_array_mut().unwrap() {
        item["line"]["waiting"] = 0.into();
    }
    BASE64.encode(&compress_to_vec(snapshot.to_string().as_bytes(), 1))
}

/// DynamoDB refuses a value that no expression uses, and an empty set of values.
pub fn drop_condition(write: &mut Value, value: &str) {
    let write = write.as_object_mut().unwrap();
    write.remove("ConditionExpression");
    if let Some(Value::Object(values)) = write.get_mut("ExpressionAttributeValues") {
        values.remove(value);
        if values.is_empty() {
            write.remove("ExpressionAttributeValues");
        }
    }
}

/// Plants a bug in every function of a local stack.
pub fn planting(bug: Bug) -> local::Adapt {
    Arc::new(move |function, environment| {
        with_rewritten_bodies(environment, move |request| {
            let mut call = Call::read(function, request);
            call.plant(bug);
            Some(call.body)
        })
    })
}
