//! `docs/openapi.yaml` against the template, and against every answer that the other tests get.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{LazyLock, Mutex},
};

use jsonschema::Validator;
use local::template::{self, Trigger, entries};

use crate::support::*;

static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| serde_norway::from_str(include_str!("../../../docs/openapi.yaml")).unwrap());

fn objection(method: &str, path: &str, answer: &Answer) -> Option<String> {
    static VALIDATORS: Mutex<BTreeMap<String, Validator>> = Mutex::new(BTreeMap::new());
    // The gateway's own answers have no type.
    let kind = answer.headers.get("content-type")?.to_str().unwrap().split(';').next().unwrap();
    let path = path.replace("+}", "}");
    let mut response =
        &DOCUMENT["paths"][path][method.to_lowercase()]["responses"][answer.status.to_string()];
    if let Some(reference) = response["$ref"].as_str() {
        response = DOCUMENT.pointer(&reference[1..]).unwrap();
    }
    let Some(schema) = response["content"][kind].get("schema") else {
        return Some(format!("{} as {kind} is not documented", answer.status));
    };
    if let Some((name, _)) =
        entries(&response["headers"]).find(|(name, _)| !answer.headers.contains_key(*name))
    {
        return Some(format!("{name} is missing"));
    }
    let mut validators = lock(&VALIDATORS);
    let validator = validators.entry(schema.to_string()).or_insert_with(|| {
        let whole = json!({"allOf": [schema], "components": DOCUMENT["components"]});
        jsonschema::draft202012::new(&whole).unwrap()
    });
    validator.validate(&answer.body).err().map(|error| error.to_string())
}

pub fn check(method: &str, path: &str, answer: &Answer) {
    assert_eq!(objection(method, path, answer), None, "{method} {path}: {answer:?}");
}

/// `UPDATE_OPENAPI=1` writes the file instead.
#[test]
fn the_file_is_the_one_that_the_types_generate() {
    let schemas = serde_norway::to_string(&json!({"schemas": api::openapi::schemas()})).unwrap();
    let schemas: String =
        schemas.lines().map(|line| format!("{}\n", format!("  {line}").trim_end())).collect();
    let generated = format!(
        "# Generated from shared/api by `UPDATE_OPENAPI=1 cargo test --workspace --test all openapi`.\n{}\n{schemas}",
        api::openapi::OPERATIONS
    );
    let path = flashsale_tests::process::workspace().join("docs/openapi.yaml");
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == generated,
        "it is out of date; its first line says what to run"
    );
}

#[test]
fn it_documents_exactly_the_templates_routes() {
    let triggers = template::functions().flat_map(|function| function.triggers());
    let routes: BTreeSet<_> = triggers
        .filter_map(|trigger| match trigger {
            Trigger::Route { method, path } => {
                Some((method.to_lowercase(), path.replace("+}", "}")))
            }
            _ => None,
        })
        .collect();
    let documented = entries(&DOCUMENT["paths"]).flat_map(|(path, methods)| {
        entries(methods)
            .filter(|(name, _)| *name != "parameters")
            .map(move |(method, _)| (method.to_owned(), path.to_owned()))
    });
    assert_eq!(routes, documented.collect());
}

#[test]
fn an_answer_that_departs_from_it_is_noticed() {
    story(async |world| {
        let (_, order) = winner(&open(&world, &race(&[1], world.now())).await, 1).await;
        let objects = |change: fn(&mut Answer)| {
            let mut changed = order.clone();
            change(&mut changed);
            objection("GET", "/api/sales/{sale}/order", &changed).is_some()
        };
        assert!(!objects(|_| ()));
        assert!(objects(|order| order.body["amount"] = "1499".into()));
        assert!(objects(|order| order.body["state"] = "lost".into()));
        assert!(objects(|order| order.status = 202));
    });
}
