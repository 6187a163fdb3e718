//! The embedded DynamoDB with no socket, and a copy of it that lags, for eventual reads.

use std::{collections::VecDeque, time::Duration};

use dynoxide::Database;
use serde_json::{Value, from_value, json};
use tokio::time::Instant;

use super::network::Reply;
use crate::call::{Call, partition_key};

/// Writes reach the copy in order for one key, and in any order across these.
const PARTITIONS: usize = 4;

pub struct Engine {
    pub primary: Database,
    copy: Option<Database>,
    lag: Duration,
    on_their_way: [VecDeque<(Instant, &'static str, Value)>; PARTITIONS],
}

impl Engine {
    pub fn new(lag: Duration) -> Self {
        let database = || Database::memory().unwrap();
        Self {
            primary: database(),
            copy: (!lag.is_zero()).then(database),
            lag,
            on_their_way: Default::default(),
        }
    }

    /// The simulation keeps the stream itself, on its own clock.
    pub fn create_table(&self, mut request: Value) -> Reply {
        request.as_object_mut().unwrap().remove("StreamSpecification");
        for database in self.copy.iter().chain([&self.primary]) {
            assert_eq!(execute(database, "CreateTable", request.clone()).0, 200);
        }
        (200, json!({}))
    }

    pub fn read(&mut self, call: Call) -> Reply {
        let request = call.body["RequestItems"].get("LedgerTable").unwrap_or(&call.body);
        let Some(copy) = self.copy.as_ref().filter(|_| request["ConsistentRead"] != true) else {
            return execute(&self.primary, &call.operation, call.body);
        };
        for writes in &mut self.on_their_way {
            while let Some((_, operation, write)) =
                writes.pop_front_if(|(due, ..)| *due <= Instant::now())
            {
                assert_eq!(execute(copy, operation, write).0, 200);
            }
        }
        execute(copy, &call.operation, call.body)
    }

    /// Tokens are left to the caller, since the engine looks through all of its own on every call.
    pub fn write(&self, call: &Call) -> Reply {
        let mut request = call.body.clone();
        request.as_object_mut().unwrap().remove("ClientRequestToken");
        execute(&self.primary, &call.operation, request)
    }

    /// Sends a write that has taken effect on its way to the copy.
    pub fn replicate(&mut self, operation: &'static str, write: &Value) {
        if self.copy.is_none() {
            return;
        }
        let place = format!("{}{}", write["TableName"], partition_key(write));
        let partition = place.bytes().map(usize::from).sum::<usize>() % PARTITIONS;
        let due = Instant::now() + self.lag.mul_f64(fastrand::f64());
        self.on_their_way[partition].push_back((due, operation, write.clone()));
    }
}

fn execute(database: &Database, operation: &str, mut request: Value) -> Reply {
    request["ReturnConsumedCapacity"] = "INDEXES".into();
    macro_rules! run {
        ($method:ident) => {
            database.$method(from_value(request).unwrap()).map(|response| json!(response))
        };
    }
    let result = match operation {
        "CreateTable" => run!(create_table),
        "GetItem" => run!(get_item),
        "BatchGetItem" => run!(batch_get_item),
        "Query" => run!(query),
        "PutItem" => run!(put_item),
        "DeleteItem" => run!(delete_item),
        "UpdateItem" => run!(update_item),
        "TransactWriteItems" => run!(transact_write_items),
        _ => panic!("{operation} is not modelled"),
    };
    result.map_or_else(
        |error| {
            assert!(!error.error_type().contains("Validation"), "{operation}: {error}");
            (error.status_code(), serde_json::from_str(&error.to_json()).unwrap())
        },
        |response| (200, response),
    )
}
