//! Stands in for Lambda's event source mappings and for the schedule.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use aws_sdk_dynamodbstreams::types::{AttributeValue, Record, ShardIteratorType};
use aws_sdk_sqs::types::{
    DeleteMessageBatchRequestEntry, Message, MessageSystemAttributeName::ApproximateReceiveCount,
};
use jiff::Timestamp;
use runtime::{Environment, settings};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{events, functions::Fleet};

/// Lambda looks at a quiet stream four times a second.
const STREAM_REST: Duration = Duration::from_millis(250);

/// After a failure, and between a scheduled function's runs. AWS's schedule fires once a minute, which a sale
/// that is applied and over within seconds, as in a test, cannot wait for.
const REST: Duration = Duration::from_secs(1);

pub async fn serve_schedule(fleet: Arc<Fleet>) {
    loop {
        if let Err(error) = fleet.next().deliver(&events::schedule(Timestamp::now())).await {
            tracing::warn!("the schedule: {error:#}");
        }
        sleep(REST).await;
    }
}

pub async fn serve_queue(
    client: aws_sdk_sqs::Client,
    url: String,
    batch_size: i32,
    fleet: Arc<Fleet>,
) {
    loop {
        if let Err(error) = pass_messages(&client, &url, batch_size, &fleet).await {
            tracing::warn!("the queue poller: {error:#}");
            sleep(REST).await;
        }
    }
}

async fn pass_messages(
    client: &aws_sdk_sqs::Client,
    url: &str,
    batch_size: i32,
    fleet: &Fleet,
) -> Result<()> {
    let request = client.receive_message().queue_url(url).max_number_of_messages(batch_size);
    let request = request.message_system_attribute_names(ApproximateReceiveCount);
    let messages = request.wait_time_seconds(1).send().await?.messages.unwrap_or_default();
    if messages.is_empty() {
        return Ok(());
    }
    let event = events::sqs(messages.iter().filter_map(as_message));
    let answer = fleet.next().deliver(&event).await?;
    let failed = events::failures(&answer);

    let mut done = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        if !failed.contains(&message.message_id().unwrap_or_default()) {
            let entry = DeleteMessageBatchRequestEntry::builder().id(index.to_string());
            done.push(entry.set_receipt_handle(message.receipt_handle.clone()).build()?);
        }
    }
    if !done.is_empty() {
        client.delete_message_batch().queue_url(url).set_entries(Some(done)).send().await?;
    }
    Ok(())
}

fn as_message(message: &Message) -> Option<events::Message<'_>> {
    let count = message.attributes().and_then(|all| all.get(&ApproximateReceiveCount));
    Some(events::Message {
        id: message.message_id()?,
        receipt: message.receipt_handle()?,
        body: message.body()?,
        received: count.and_then(|count| count.parse().ok()).unwrap_or(1),
    })
}

/// Starts from the oldest record on every run, since a restart loses what was on the event queue.
pub struct StreamPoller {
    client: aws_sdk_dynamodbstreams::Client,
    stream: String,
    batch_size: i32,
    fleet: Arc<Fleet>,
    /// For each shard, the last record that the function has dealt with.
    checkpoints: HashMap<String, String>,
}

impl StreamPoller {
    pub async fn new(
        environment: &Environment,
        table: &str,
        batch_size: i32,
        fleet: Arc<Fleet>,
    ) -> Result<Self> {
        let described = environment.dynamodb()?.describe_table().table_name(table).send().await?;
        let stream = described.table.and_then(|table| table.latest_stream_arn);
        let stream = stream.with_context(|| format!("the table {table} has no stream"))?;
        let client = aws_sdk_dynamodbstreams::Client::new(
            &environment.config_for(settings::DYNAMODB_ENDPOINT)?,
        );
        Ok(Self { client, stream, batch_size, fleet, checkpoints: HashMap::new() })
    }

    pub async fn serve(mut self) {
        let mut shards = Vec::new();
        loop {
            match self.pass_records(&mut shards).await {
                Ok(0) => sleep(STREAM_REST).await,
                Ok(_) => {}
                Err(error) => {
                    tracing::warn!("the stream poller: {error:#}");
                    shards.clear();
                    sleep(REST).await;
                }
            }
        }
    }

    /// Gives the number of records dealt with.
    async fn pass_records(&mut self, shards: &mut Vec<String>) -> Result<usize> {
        if shards.is_empty() {
            let output = self.client.describe_stream().stream_arn(&self.stream).send().await?;
            let described = output.stream_description.and_then(|stream| stream.shards);
            shards.extend(described.into_iter().flatten().filter_map(|shard| shard.shard_id));
        }
        let (mut passed, mut any_closed) = (0, false);
        for shard in shards.iter() {
            let checkpoint = self.checkpoints.get(shard).cloned();
            let from = if checkpoint.is_some() {
                ShardIteratorType::AfterSequenceNumber
            } else {
                ShardIteratorType::TrimHorizon
            };
            let request = self.client.get_shard_iterator().stream_arn(&self.stream).shard_id(shard);
            let iterator = request
                .shard_iterator_type(from)
                .set_sequence_number(checkpoint)
                .send()
                .await?
                .shard_iterator;
            let output = self
                .client
                .get_records()
                .set_shard_iterator(iterator)
                .limit(self.batch_size)
                .send()
                .await?;
            any_closed |= output.next_shard_iterator.is_none();
            passed += self.deliver(shard, output.records.unwrap_or_default()).await?;
        }
        if any_closed {
            // A closed shard has a successor.
            shards.clear();
        }
        Ok(passed)
    }

    async fn deliver(&mut self, shard: &str, records: Vec<Record>) -> Result<usize> {
        if records.is_empty() {
            return Ok(0);
        }
        let (numbers, records): (Vec<_>, Vec<_>) =
            records.into_iter().map(as_event).collect::<Result<_>>()?;
        let answer = self.fleet.next().deliver(&json!({"Records": records})).await?;
        let failed = events::failures(&answer);
        let done: Vec<_> =
            numbers.into_iter().take_while(|number| !failed.contains(&number.as_str())).collect();
        self.checkpoints.extend(done.last().map(|number| (shard.to_owned(), number.clone())));
        Ok(done.len())
    }
}

fn as_event(record: Record) -> Result<(String, Value)> {
    let change = record.dynamodb.context("a record has no change")?;
    let number = change.sequence_number.context("a record has no sequence number")?;
    let second = change.approximate_creation_date_time.map_or(0, |time| time.secs());
    let image =
        |image: Option<HashMap<String, AttributeValue>>| json!(image.map(serde_dynamo::Item::from));
    let event =
        events::stream_record(&number, second, &image(change.old_image), &image(change.new_image));
    Ok((number, event))
}
