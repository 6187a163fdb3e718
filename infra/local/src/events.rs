//! Events in the shapes that AWS sends to a function.

use std::net::IpAddr;

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use lambda_http::http::Request;
use serde_json::{Map, Value, json};

/// An HTTP API's event, in payload format 2.0. `route` is the path as the template has it.
pub fn http(
    request: &Request<impl AsRef<[u8]>>,
    route: &str,
    source: IpAddr,
    now: Timestamp,
) -> Value {
    let joined = |name| {
        let values = request.headers().get_all(name).iter();
        values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect::<Vec<_>>().join(",")
    };
    let headers: Map<_, _> =
        request.headers().keys().map(|name| (name.to_string(), joined(name).into())).collect();
    let path = request.uri().path();
    let parameters: Map<_, _> = (route.split('/').zip(path.split('/')))
        .filter_map(|(pattern, value)| {
            Some((pattern.strip_prefix('{')?.strip_suffix('}')?.to_owned(), value.into()))
        })
        .collect();
    let route_key = format!("{} {route}", request.method());
    // The gateway passes a body as it is only under a type that it knows to be text.
    let is_json = headers.get("content-type").is_some_and(|kind| kind == "application/json");
    let text = str::from_utf8(request.body().as_ref()).ok().filter(|_| is_json);
    json!({
        "version": "2.0",
        "routeKey": route_key,
        "rawPath": path,
        "rawQueryString": request.uri().query().unwrap_or_default(),
        "pathParameters": parameters,
        "headers": headers,
        "requestContext": {
            "accountId": "000000000000",
            "apiId": "local",
            "domainName": "localhost",
            "routeKey": route_key,
            "stage": "$default",
            "timeEpoch": now.as_millisecond(),
            "http": {"method": request.method().as_str(), "path": path, "protocol": "HTTP/1.1", "sourceIp": source},
        },
        "body": text.map_or_else(|| BASE64_STANDARD.encode(request.body()), String::from),
        "isBase64Encoded": text.is_none(),
    })
}

pub struct Message<'a> {
    pub id: &'a str,
    pub receipt: &'a str,
    pub body: &'a str,
    /// How often it has been received, counting this time.
    pub received: u64,
}

pub fn sqs<'a>(messages: impl IntoIterator<Item = Message<'a>>) -> Value {
    let record = |Message { id, receipt, body, received }| {
        json!({
            "messageId": id,
            "receiptHandle": receipt,
            "body": body,
            "attributes": {"ApproximateReceiveCount": received.to_string()},
            "messageAttributes": {},
            "eventSource": "aws:sqs",
        })
    };
    json!({"Records": Vec::from_iter(messages.into_iter().map(record))})
}

/// One record of a table's stream. The images are in DynamoDB's JSON, or null.
pub fn stream_record(sequence_number: &str, second: i64, old: &Value, new: &Value) -> Value {
    json!({
        "eventID": sequence_number,
        "eventName": if old.is_null() { "INSERT" } else if new.is_null() { "REMOVE" } else { "MODIFY" },
        "eventSource": "aws:dynamodb",
        "awsRegion": "us-east-1",
        "dynamodb": {
            "ApproximateCreationDateTime": second,
            "OldImage": old,
            "NewImage": new,
            "SequenceNumber": sequence_number,
            "SizeBytes": 0,
            "StreamViewType": "NEW_AND_OLD_IMAGES",
        },
    })
}

pub fn schedule(now: Timestamp) -> Value {
    json!({"version": "0", "source": "aws.events", "detail-type": "Scheduled Event", "time": now, "detail": {}})
}

/// The ids that a function's answer to a batch reports as failed.
pub fn failures(answer: &Value) -> Vec<&str> {
    let failures = crate::template::list(&answer["batchItemFailures"]);
    failures.filter_map(|failure| failure["itemIdentifier"].as_str()).collect()
}
