//! What DynamoDB adds to the engine: locks, limits, the bill, and answers that are not whole.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};

use local::template::{entries, list};
use serde_json::{Value, json};

use super::{
    Fault, Model, Usage, World,
    engine::Engine,
    lock,
    network::{Reply, refusal},
    partitions::{Key, Partitions, WRITE_UNITS},
};
use crate::call::{Call, key, partition_key};

const TRANSACTION_LOCK: Duration = Duration::from_millis(10);

const KILOBYTES_PER_READ_UNIT: f64 = 4.0;

const THROTTLED: &str = "ProvisionedThroughputExceededException";

pub struct DynamoDb {
    pub engine: Engine,
    partitions: Partitions,
    locked: HashSet<String>,
    in_progress: HashSet<String>,
    /// A digest of what was written under each token.
    committed: HashMap<String, u64>,
    /// The index key of each record that has one.
    lanes: HashMap<String, String>,
}

impl World {
    /// Uses up the next minute's capacity of the ledger's partition that has this key.
    pub fn exhaust_partition_of(&self, key: &str) {
        let key = in_ledger(&json!({"pk": {"S": key}}));
        lock(&self.dynamodb).partitions.charge_writes(&key, 60.0 * WRITE_UNITS);
    }

    pub(super) async fn serve_dynamodb(&self, call: Call, fault: Option<Fault>) -> Reply {
        if call.operation == "CreateTable" {
            return lock(&self.dynamodb).engine.create_table(call.body);
        }
        if call.writes().is_empty() {
            return lock(&self.dynamodb).read(call, fault, &mut self.usage());
        }
        self.usage().accepts += u64::from(call.is_accept());
        let refused = lock(&self.dynamodb).begin_write(&call, fault, &mut self.usage());
        if let Some(refusal) = refused {
            return refusal;
        }
        if call.is_transaction() {
            tokio::time::sleep(TRANSACTION_LOCK).await;
        }
        let (reply, took_effect) = lock(&self.dynamodb).finish_write(&call, &mut self.usage());
        if took_effect {
            self.stream.record_changes(&call, self.now());
        }
        reply
    }
}

impl DynamoDb {
    pub fn new(model: &Model) -> Self {
        Self {
            engine: Engine::new(model.lag),
            partitions: Partitions::new(model.warm_write_units),
            locked: HashSet::new(),
            in_progress: HashSet::new(),
            committed: HashMap::new(),
            lanes: HashMap::new(),
        }
    }

    fn read(&mut self, mut call: Call, fault: Option<Fault>, usage: &mut Usage) -> Reply {
        if fault == Some(Fault::Throttle) {
            return refusal(400, THROTTLED);
        }
        if call.operation == "BatchGetItem" {
            return self.read_batch(
                call,
                fault.is_some_and(|fault| fault == Fault::Partial),
                usage,
            );
        }
        let values = &call.body["ExpressionAttributeValues"];
        let queried = values[":pk"]["S"].as_str().or(values[":lane"]["S"].as_str());
        let key = Key {
            table: table(&call.body),
            is_of_index: call.body.get("IndexName").is_some(),
            value: queried.unwrap_or(partition_key(&call.body)).to_owned(),
        };
        if self.partitions.is_spent(&key) {
            usage.count_throttle(&key.kind());
            return refusal(400, THROTTLED);
        }
        if fault == Some(Fault::Partial) {
            if let Some(start) = call.body.get("ExclusiveStartKey").filter(|_| fastrand::bool()) {
                return (200, json!({"Items": [], "Count": 0, "LastEvaluatedKey": start}));
            }
            call.body["Limit"] = 1.into();
        }
        let reply = self.engine.read(call);
        let units = reply.1["ConsumedCapacity"]["CapacityUnits"].as_f64().unwrap().max(0.5);
        self.charge_read(&key, units, usage);
        reply
    }

    /// Each key costs one unit whether or not its record exists, and a record over 4 KB costs more.
    fn read_batch(&mut self, mut call: Call, partial: bool, usage: &mut Usage) -> Reply {
        let mut undone = call.body["RequestItems"].clone();
        let (mut served, mut left) = (Vec::new(), Vec::new());
        for key in list(&undone["LedgerTable"]["Keys"]).cloned() {
            if self.partitions.is_spent(&in_ledger(&key)) {
                usage.count_throttle(&in_ledger(&key).kind());
                left.push(key);
            } else if partial && !served.is_empty() && fastrand::bool() {
                left.push(key);
            } else {
                self.charge_read(&in_ledger(&key), 1.0, usage);
                served.push(key);
            }
        }
        if served.is_empty() {
            return refusal(400, THROTTLED);
        }
        call.body["RequestItems"]["LedgerTable"]["Keys"] = served.into();
        let (status, mut body) = self.engine.read(call);
        if let Some(Value::Array(items)) = body.pointer_mut("/Responses/LedgerTable") {
            for item in items.iter() {
                let beyond_first = (kilobytes(item) / KILOBYTES_PER_READ_UNIT).ceil() - 1.0;
                self.charge_read(&in_ledger(item), beyond_first, usage);
            }
            fastrand::shuffle(items);
        }
        if !left.is_empty() {
            undone["LedgerTable"]["Keys"] = left.into();
            body["UnprocessedKeys"] = undone;
        }
        (status, body)
    }

    /// Refuses the write, or takes a transaction's locks.
    fn begin_write(
        &mut self,
        call: &Call,
        fault: Option<Fault>,
        usage: &mut Usage,
    ) -> Option<Reply> {
        if self.in_progress.contains(token(call)) {
            return Some(refusal(400, "TransactionInProgressException"));
        }
        let writes = call.writes();
        let struck = fastrand::usize(..writes.len());
        let mut reasons = Vec::new();
        for (index, (_, write)) in writes.iter().enumerate() {
            let spent =
                self.keys_written(write).into_iter().find(|it| self.partitions.is_spent(it));
            spent.iter().for_each(|key| usage.count_throttle(&key.kind()));
            let injected = fault.filter(|_| index == struck);
            reasons.push(if spent.is_some() || injected == Some(Fault::Throttle) {
                "ThrottlingError"
            } else if self.locked.contains(&record(write)) || injected == Some(Fault::Conflict) {
                "TransactionConflict"
            } else {
                "None"
            });
        }
        let throttled = reasons.contains(&"ThrottlingError");
        if !throttled && reasons.iter().all(|&reason| reason == "None") {
            if call.is_transaction() {
                self.in_progress.insert(token(call).to_owned());
                self.locked.extend(writes.iter().map(|(_, write)| record(write)));
            }
            return None;
        }
        if !call.is_transaction() {
            return Some(refusal(
                400,
                if throttled { THROTTLED } else { "TransactionConflictException" },
            ));
        }
        // Cancelled or not, it is paid for, and only a member that was throttled goes free.
        for ((_, write), _) in
            writes.iter().zip(&reasons).filter(|(_, reason)| **reason != "ThrottlingError")
        {
            self.charge_write(call, write, 2.0 * kilobytes(&write["Item"]), usage);
        }
        let (status, mut body) = refusal(400, "TransactionCanceledException");
        body["CancellationReasons"] = reasons.iter().map(|code| json!({"Code": code})).collect();
        Some((status, body))
    }

    /// Also tells whether the write took effect just now.
    fn finish_write(&mut self, call: &Call, usage: &mut Usage) -> (Reply, bool) {
        let digest = || BuildHasherDefault::<DefaultHasher>::new().hash_one(&call.body);
        let earlier = self.committed.get(token(call));
        let reply = match earlier {
            None => self.engine.write(call),
            Some(&earlier) if earlier == digest() => (200, json!({})),
            Some(_) => refusal(400, "IdempotentParameterMismatchException"),
        };
        let took_effect = reply.0 == 200 && earlier.is_none();
        if call.is_transaction() {
            self.in_progress.remove(token(call));
            self.committed.extend(took_effect.then(|| (token(call).to_owned(), digest())));
        }
        for (operation, write) in call.writes() {
            let units = if call.is_transaction() {
                self.locked.remove(&record(write));
                2.0 * kilobytes(&write["Item"])
            } else {
                // A failed condition is charged by the size of the record that it met.
                let reported = reply.1["ConsumedCapacity"]["Table"]["CapacityUnits"].as_f64();
                reported.unwrap_or_else(|| kilobytes(&reply.1["Item"]))
            };
            self.charge_write(call, write, units, usage);
            if took_effect {
                self.update_index(call, operation, write, usage);
                self.engine.replicate(operation, write);
            }
        }
        (reply, took_effect)
    }

    fn charge_read(&mut self, key: &Key, units: f64, usage: &mut Usage) {
        usage.read_units += units;
        self.partitions.charge_reads(key, units);
    }

    fn charge_write(&mut self, call: &Call, write: &Value, units: f64, usage: &mut Usage) {
        *usage.write_units.entry(call.subject()).or_default() += units;
        self.partitions.charge_writes(&in_table(write), units);
    }

    /// Leaving the index is one write, and entering it another.
    fn update_index(&mut self, call: &Call, operation: &str, write: &Value, usage: &mut Usage) {
        if operation == "UpdateItem" && !write["UpdateExpression"].to_string().contains("lane") {
            return;
        }
        let entered = write["Item"]["lane"]["S"].as_str().map(String::from);
        let left = match entered.clone() {
            Some(lane) => self.lanes.insert(record(write), lane),
            None => self.lanes.remove(&record(write)),
        };
        for lane in left.into_iter().chain(entered) {
            let units = kilobytes(&write["Item"]);
            *usage.write_units.entry(call.subject()).or_default() += units;
            self.partitions.charge_writes(&in_index(write, &lane), units);
        }
    }

    /// A hot index key throttles the table's writes too.
    fn keys_written(&self, write: &Value) -> Vec<Key> {
        let lanes = [
            write["Item"]["lane"]["S"].as_str(),
            self.lanes.get(&record(write)).map(String::as_str),
        ];
        let lanes = lanes.into_iter().flatten().map(|lane| in_index(write, lane));
        lanes.chain([in_table(write)]).collect()
    }
}

fn in_table(write: &Value) -> Key {
    Key { table: table(write), is_of_index: false, value: partition_key(write).to_owned() }
}

fn in_index(write: &Value, lane: &str) -> Key {
    Key { table: table(write), is_of_index: true, value: lane.to_owned() }
}

fn in_ledger(record: &Value) -> Key {
    let value = record["pk"]["S"].as_str().unwrap().to_owned();
    Key { table: "LedgerTable".into(), is_of_index: false, value }
}

fn table(request: &Value) -> String {
    request["TableName"].as_str().unwrap().to_owned()
}

fn record(write: &Value) -> String {
    format!("{} {} {}", table(write), partition_key(write), key(write)["sk"]["S"])
}

fn token(call: &Call) -> &str {
    call.body["ClientRequestToken"].as_str().unwrap_or_default()
}

/// A record's size as DynamoDB counts it, in kilobytes begun.
fn kilobytes(item: &Value) -> f64 {
    fn size(value: &Value) -> usize {
        entries(value).next().map_or(0, |(kind, inner)| match (kind, inner) {
            ("S", Value::String(text)) => text.len(),
            ("B", Value::String(base64)) => base64.len() * 3 / 4,
            ("N", Value::String(digits)) => digits.len().div_ceil(2) + 1,
            ("M", map) => {
                3 + entries(map).map(|(name, value)| 1 + name.len() + size(value)).sum::<usize>()
            }
            ("L", items) => 3 + list(items).map(|value| 1 + size(value)).sum::<usize>(),
            _ => 1,
        })
    }
    entries(item).map(|(name, value)| name.len() + size(value)).sum::<usize>().div_ceil(1024).max(1)
        as f64
}
