//! The schemas of the OpenAPI file. Its operations are written in `operations.yaml`, beside this
//! crate's manifest, and refer to these by name.

use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value};

use crate::{
    draw::PublishedDraw,
    entry::{EntryRequest, EntryView, Turn, TurnRequest},
    order::{OrderRequest, OrderView, ShopOrder},
    payment::{CallbackAnswer, PaymentData, RefundData},
    problem::ProblemDocument,
    status::Status,
    time::ServerTime,
};

pub const OPERATIONS: &str = include_str!("../operations.yaml");

pub fn schemas() -> Map<String, Value> {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into());

    // A field that is null is still in an answer, but may be left out of a request.
    let mut answers = SchemaGenerator::new(settings.clone().for_serialize());
    answers.subschema_for::<CallbackAnswer>();
    answers.subschema_for::<EntryView>();
    answers.subschema_for::<OrderView>();
    answers.subschema_for::<ProblemDocument>();
    answers.subschema_for::<PublishedDraw>();
    answers.subschema_for::<ServerTime>();
    answers.subschema_for::<ShopOrder>();
    answers.subschema_for::<Status>();
    answers.subschema_for::<Turn>();

    let mut requests = SchemaGenerator::new(settings.for_deserialize());
    requests.subschema_for::<EntryRequest>();
    requests.subschema_for::<OrderRequest>();
    requests.subschema_for::<PaymentData>();
    requests.subschema_for::<RefundData>();
    requests.subschema_for::<TurnRequest>();

    [answers, requests]
        .into_iter()
        .flat_map(|mut generator| generator.take_definitions(true))
        .collect()
}
