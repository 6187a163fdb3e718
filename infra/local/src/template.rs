//! `template.yaml`, built in, and what a local stack needs to know from it.

use std::{collections::BTreeMap, sync::LazyLock};

use serde_json::{Value, json};
use serde_norway::Value as Yaml;

/// In CloudFormation's JSON form, where `!Ref X` is `{"Ref": "X"}`.
pub static TEMPLATE: LazyLock<Value> = LazyLock::new(|| {
    let yaml = serde_norway::from_str(include_str!("../../../template.yaml"));
    to_json(&yaml.expect("the template is YAML"))
});

/// The logical id and properties of each resource of one type.
pub fn resources(kind: &str) -> impl Iterator<Item = (&'static str, &'static Value)> {
    let all = entries(&TEMPLATE["Resources"]).filter(move |(_, resource)| resource["Type"] == kind);
    all.map(|(id, resource)| (id, &resource["Properties"]))
}

/// The logical id that a `!Ref` or `!GetAtt` names.
pub fn target(reference: &Value) -> Option<&str> {
    let named = reference["Ref"].as_str().or(reference["Fn::GetAtt"].as_str())?;
    named.split('.').next()
}

pub fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

pub fn list(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

pub struct Function {
    /// The name of its crate and binary.
    pub name: &'static str,
    pub properties: &'static Value,
    /// The name of the condition on which it is deployed.
    pub condition: Option<&'static str>,
}

#[derive(Debug, Clone, Copy)]
pub enum Trigger {
    Route { method: &'static str, path: &'static str },
    Queue { id: &'static str, batch_size: i32, most_pollers: Option<usize> },
    Stream { table: &'static str, batch_size: i32 },
    Schedule,
}

pub fn functions() -> impl Iterator<Item = Function> {
    resources("AWS::Serverless::Function").map(|(id, properties)| {
        let name = properties["CodeUri"].as_str().and_then(|path| path.rsplit('/').next());
        let condition = TEMPLATE["Resources"][id]["Condition"].as_str();
        Function { name: name.expect("a function has a CodeUri"), properties, condition }
    })
}

impl Function {
    pub fn triggers(&self) -> impl Iterator<Item = Trigger> + use<> {
        entries(&self.properties["Events"]).map(|(_, event)| {
            Trigger::read(event).expect("the local stack knows every kind of event in the template")
        })
    }

    /// The variables that the template gives it.
    pub fn variables(&self) -> BTreeMap<&'static str, &'static Value> {
        let of = |function: &'static Value| entries(&function["Environment"]["Variables"]);
        of(&TEMPLATE["Globals"]["Function"]).chain(of(self.properties)).collect()
    }
}

impl Trigger {
    fn read(event: &'static Value) -> Option<Self> {
        let properties = &event["Properties"];
        let batch_size = || properties["BatchSize"].as_i64()?.try_into().ok();
        Some(match event["Type"].as_str()? {
            "HttpApi" => Self::Route {
                method: properties["Method"].as_str()?,
                path: properties["Path"].as_str()?,
            },
            "SQS" => Self::Queue {
                id: target(&properties["Queue"])?,
                batch_size: batch_size()?,
                most_pollers: properties["ScalingConfig"]["MaximumConcurrency"]
                    .as_u64()
                    .map(|most| most as usize),
            },
            "DynamoDB" => {
                Self::Stream { table: target(&properties["Stream"])?, batch_size: batch_size()? }
            }
            "Schedule" => Self::Schedule,
            _ => return None,
        })
    }
}

fn to_json(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Sequence(items) => items.iter().map(to_json).collect(),
        Yaml::Mapping(map) => map
            .iter()
            .map(|(key, value)| (key.as_str().unwrap_or_default(), to_json(value)))
            .collect(),
        Yaml::Tagged(tagged) if tagged.tag == "Ref" => json!({"Ref": to_json(&tagged.value)}),
        Yaml::Tagged(tagged) => {
            json!({tagged.tag.to_string().replace('!', "Fn::"): to_json(&tagged.value)})
        }
        scalar => json!(scalar),
    }
}
