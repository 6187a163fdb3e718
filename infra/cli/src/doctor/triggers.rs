//! That the schedules fire, and that the queues and the stream reach their functions.

use anyhow::Result;
use aws_types::SdkConfig;
use serde::Deserialize;
use serde_json::json;

use super::finding::{Finding, or_ok};
use crate::{
    aws_api::Service,
    cloudformation::{Resource, of_kind},
};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Trigger {
    state: String,
    /// Only a stream's mapping has one.
    last_processing_result: Option<String>,
}

pub async fn check(aws: &SdkConfig, resources: &[Resource]) -> Result<Vec<Finding>> {
    let events = Service { aws, id: "EventBridge", host: "events", signing_name: "events" };
    let lambda = Service { aws, id: "Lambda", host: "lambda", signing_name: "lambda" };
    let rules = of_kind(resources, "AWS::Events::Rule");
    let mappings = of_kind(resources, "AWS::Lambda::EventSourceMapping");
    let mut faults = Vec::new();
    for Resource { logical_id, physical_id: name, .. } in &rules {
        let rule = events.call("1.1", "AWSEvents.DescribeRule", &json!({"Name": name})).await?;
        faults.extend(fault(logical_id, rule, &format!("aws events enable-rule --name {name}")));
    }
    for Resource { logical_id, physical_id: id, .. } in &mappings {
        let mapping = lambda.get(&format!("/2015-03-31/event-source-mappings/{id}")).await?;
        let enable = format!("aws lambda update-event-source-mapping --uuid {id} --enabled");
        faults.extend(fault(logical_id, mapping, &enable));
    }
    let (rules, mappings) = (rules.len(), mappings.len());
    Ok(or_ok(faults, format!("All {rules} schedules and {mappings} event mappings are enabled.")))
}

fn fault(name: &str, trigger: Trigger, enable: &str) -> Option<Finding> {
    if !trigger.state.eq_ignore_ascii_case("enabled") {
        let found = format!("{name} is {}.", trigger.state.to_lowercase());
        return Some(Finding::problem(found, format!("Run: {enable}")));
    }
    let result = trigger.last_processing_result.filter(|result| result.starts_with("PROBLEM"))?;
    Some(Finding::problem(format!("{name} reports {result}"), "See the stack's log."))
}
