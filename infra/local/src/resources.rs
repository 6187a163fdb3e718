//! Creates the template's tables and queues, named by their logical ids, where they are missing.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, Projection,
    StreamSpecification,
};
use aws_sdk_sqs::types::QueueAttributeName;
use serde_json::Value;

use crate::template::{self, entries, list};

/// What `!Ref` gives for each logical id.
pub type References = BTreeMap<&'static str, String>;

pub async fn create_tables(client: &aws_sdk_dynamodb::Client) -> Result<References> {
    let mut references = References::new();
    for (id, table) in template::resources("AWS::DynamoDB::Table") {
        let mut request = (client.create_table().table_name(id))
            .billing_mode(BillingMode::PayPerRequest)
            .set_key_schema(Some(key_schema(table)?));
        for attribute in list(&table["AttributeDefinitions"]) {
            let definition = AttributeDefinition::builder()
                .attribute_name(text(&attribute["AttributeName"]))
                .attribute_type(text(&attribute["AttributeType"]).into());
            request = request.attribute_definitions(definition.build()?);
        }
        for index in list(&table["GlobalSecondaryIndexes"]) {
            let projection = Projection::builder()
                .projection_type(text(&index["Projection"]["ProjectionType"]).into());
            let index = GlobalSecondaryIndex::builder()
                .index_name(text(&index["IndexName"]))
                .set_key_schema(Some(key_schema(index)?))
                .projection(projection.build());
            request = request.global_secondary_indexes(index.build()?);
        }
        if let Some(view) = table["StreamSpecification"]["StreamViewType"].as_str() {
            let stream =
                StreamSpecification::builder().stream_enabled(true).stream_view_type(view.into());
            request = request.stream_specification(stream.build()?);
        }
        if let Err(error) = request.send().await
            && !error.as_service_error().is_some_and(|error| error.is_resource_in_use_exception())
        {
            return Err(error).with_context(|| format!("cannot create the table {id}"));
        }
        references.insert(id, id.to_owned());
    }
    Ok(references)
}

pub async fn create_queues(client: &aws_sdk_sqs::Client) -> Result<References> {
    let mut queues: Vec<_> = template::resources("AWS::SQS::Queue").collect();
    // A dead-letter queue must exist before the queue that names it.
    queues.sort_by_key(|(_, queue)| queue.get("RedrivePolicy").is_some());
    let mut references = References::new();
    for (id, queue) in queues {
        let existing = client.get_queue_url().queue_name(id).send().await;
        let url = match existing.ok().and_then(|output| output.queue_url) {
            Some(url) => url,
            None => (create_queue(client, id, queue, &references).await)
                .with_context(|| format!("cannot create the queue {id}"))?,
        };
        references.insert(id, url);
    }
    Ok(references)
}

async fn create_queue(
    client: &aws_sdk_sqs::Client,
    id: &str,
    queue: &Value,
    made: &References,
) -> Result<String> {
    let mut attributes = HashMap::new();
    for (name, value) in entries(queue) {
        let mut value = value.clone();
        if let Some(dead_letters) = template::target(&value["deadLetterTargetArn"]) {
            let request = client.get_queue_attributes().queue_url(&made[dead_letters]);
            let output = request.attribute_names(QueueAttributeName::QueueArn).send().await?;
            value["deadLetterTargetArn"] = output
                .attributes
                .and_then(|mut all| all.remove(&QueueAttributeName::QueueArn))
                .into();
        }
        attributes.insert(QueueAttributeName::from(name), value.to_string());
    }
    // Nothing here is at rest, and not every engine knows the attribute.
    attributes.remove(&QueueAttributeName::SqsManagedSseEnabled);
    let output =
        client.create_queue().queue_name(id).set_attributes(Some(attributes)).send().await?;
    output.queue_url.context("the engine gave no URL")
}

fn key_schema(owner: &Value) -> Result<Vec<KeySchemaElement>> {
    let element = |key: &Value| {
        let element = KeySchemaElement::builder().attribute_name(text(&key["AttributeName"]));
        Ok(element.key_type(text(&key["KeyType"]).into()).build()?)
    };
    list(&owner["KeySchema"]).map(element).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
