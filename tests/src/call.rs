//! An AWS call as it leaves the SDK, for a test to read or tamper with.

mod bug;

use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
pub use bug::{Bug, drop_condition, planting};
use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Call {
    /// The function that makes it, or `operator`.
    pub caller: &'static str,
    pub operation: String,
    pub body: Value,
}

impl Call {
    pub fn read(caller: &'static str, request: &HttpRequest) -> Self {
        let target = request.headers().get("x-amz-target").expect("a JSON protocol");
        Self {
            caller,
            operation: target.rsplit('.').next().unwrap().to_owned(),
            body: serde_json::from_slice(request.body().bytes().unwrap()).unwrap(),
        }
    }

    pub fn is_sqs(&self) -> bool {
        self.body.get("QueueUrl").is_some()
    }

    pub fn is_transaction(&self) -> bool {
        self.operation == "TransactWriteItems"
    }

    /// The transaction that takes units and puts a hold.
    pub fn is_accept(&self) -> bool {
        let puts_hold = |(_, write): &(_, &Value)| write["Item"]["state"]["S"] == "pending";
        self.is_transaction() && self.writes().first().is_some_and(puts_hold)
    }

    /// Each write, with the operation that would make it alone.
    pub fn writes(&self) -> Vec<(&'static str, &Value)> {
        match self.operation.as_str() {
            "PutItem" => vec![("PutItem", &self.body)],
            "DeleteItem" => vec![("DeleteItem", &self.body)],
            "UpdateItem" => vec![("UpdateItem", &self.body)],
            _ => local::template::list(&self.body["TransactItems"])
                .map(|member| {
                    member
                        .get("Put")
                        .map_or(("UpdateItem", &member["Update"]), |put| ("PutItem", put))
                })
                .collect(),
        }
    }

    /// What its first record is, such as `stock`, `entries` or `address#order`.
    pub fn subject(&self) -> String {
        let first = self.writes().first().map_or(&self.body, |(_, write)| write);
        let batch = first["RequestItems"]["LedgerTable"]["Keys"][0]["pk"]["S"].as_str();
        let queried = first["ExpressionAttributeValues"][":pk"]["S"].as_str();
        let mut parts = batch.or(queried).unwrap_or(partition_key(first)).split('#').skip(1);
        match parts.next() {
            Some("address") => format!("address#{}", parts.next().unwrap()),
            kind => kind.unwrap_or_default().to_owned(),
        }
    }

    /// Whether its caller runs on a schedule.
    pub fn is_scheduled(&self) -> bool {
        matches!(self.caller, "draw-sale" | "serve-lines" | "sweep-sales")
    }

    /// The stage of the draw in the sale that it stores. `round` is `sealed` with a round named.
    pub fn draw_stage(&self) -> Option<&str> {
        let draw = self.writes().iter().find_map(|(_, write)| write["Item"]["draw"].get("M"))?;
        let stage = draw["stage"]["S"].as_str()?;
        Some(if stage == "sealed" && draw["round"]["N"].is_string() { "round" } else { stage })
    }
}

/// The key's attributes of a write or of a single read.
pub fn key(request: &Value) -> &Value {
    request.get("Item").unwrap_or(&request["Key"])
}

pub fn partition_key(request: &Value) -> &str {
    key(request)["pk"]["S"].as_str().unwrap_or_default()
}
