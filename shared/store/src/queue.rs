//! Queues on SQS.

use std::time::Duration;

use aws_sdk_sqs::types::{QueueAttributeName, SendMessageBatchRequestEntry};
use futures::future::join_all;

use crate::{Result, StoreError};

const MESSAGES_PER_BATCH: usize = 10;

/// In bytes. It is also the limit on a batch's messages together.
pub const LARGEST_MESSAGE: usize = 256 * 1024;

#[derive(Debug, Clone)]
pub struct Message {
    pub id: String,
    pub body: String,
    pub receipt: String,
}

#[derive(Debug, Clone)]
pub struct Queue {
    client: aws_sdk_sqs::Client,
    url: String,
}

impl Queue {
    pub fn new(client: aws_sdk_sqs::Client, url: String) -> Self {
        Self { client, url }
    }

    pub async fn send(&self, body: String) -> Result<()> {
        self.client.send_message().queue_url(&self.url).message_body(body).send().await?;
        Ok(())
    }

    /// Tells for each body that SQS confirmed it, or why not.
    pub async fn send_all(&self, bodies: &[&str]) -> Vec<Result<()>> {
        join_all(Vec::from_iter(batches(bodies).map(|batch| self.send_batch(batch)))).await.concat()
    }

    /// Takes some messages, and hides them from other readers for a while.
    pub async fn receive(&self, hidden_for: Duration) -> Result<Vec<Message>> {
        let output = (self.client.receive_message().queue_url(&self.url))
            .max_number_of_messages(MESSAGES_PER_BATCH as i32)
            .visibility_timeout(hidden_for.as_secs() as i32)
            // Without a wait SQS asks only some of its servers, and a queue can seem empty.
            .wait_time_seconds(1)
            .send()
            .await?;
        let messages = output.messages.into_iter().flatten().filter_map(|message| {
            let (id, body) = (message.message_id?, message.body?);
            Some(Message { id, body, receipt: message.receipt_handle? })
        });
        Ok(messages.collect())
    }

    /// Has a message that was received come back after this time.
    pub async fn put_off(&self, receipt: &str, wait: Duration) -> Result<()> {
        let request = self.client.change_message_visibility().queue_url(&self.url);
        request.receipt_handle(receipt).visibility_timeout(wait.as_secs() as i32).send().await?;
        Ok(())
    }

    pub async fn delete(&self, receipt: &str) -> Result<()> {
        self.client.delete_message().queue_url(&self.url).receipt_handle(receipt).send().await?;
        Ok(())
    }

    /// Roughly how many messages are waiting or being worked on.
    pub async fn depth(&self) -> Result<u64> {
        use QueueAttributeName::{
            ApproximateNumberOfMessages, ApproximateNumberOfMessagesNotVisible,
        };
        self.count(vec![ApproximateNumberOfMessages, ApproximateNumberOfMessagesNotVisible]).await
    }

    /// Roughly how many are ready to be received.
    pub async fn waiting(&self) -> Result<u64> {
        self.count(vec![QueueAttributeName::ApproximateNumberOfMessages]).await
    }

    async fn count(&self, kinds: Vec<QueueAttributeName>) -> Result<u64> {
        let request = self.client.get_queue_attributes().queue_url(&self.url);
        let output = request.set_attribute_names(Some(kinds)).send().await?;
        let counts = output.attributes.unwrap_or_default().into_values();
        Ok(counts.filter_map(|count| count.parse::<u64>().ok()).sum())
    }

    async fn send_batch(&self, bodies: &[&str]) -> Vec<Result<()>> {
        let ids = || (0..bodies.len()).map(|index| index.to_string());
        let entry = |(id, body): (String, &&str)| {
            let entry = SendMessageBatchRequestEntry::builder().id(id).message_body(*body);
            entry.build().expect("id and body are set")
        };
        let entries = ids().zip(bodies).map(entry).collect();
        let request =
            self.client.send_message_batch().queue_url(&self.url).set_entries(Some(entries));
        let output = match request.send().await {
            Ok(output) => output,
            Err(error) => return vec![Err(error.into()); bodies.len()],
        };
        // Entries fail one by one under a 200, so only those named as sent count.
        let outcome = |id: String| {
            if output.successful.iter().any(|entry| entry.id == id) {
                return Ok(());
            }
            Err(StoreError::Aws(match output.failed.iter().find(|entry| entry.id == id) {
                Some(entry) => format!("{}: {}", entry.code, entry.message().unwrap_or_default()),
                None => "SQS did not confirm the message".into(),
            }))
        };
        ids().map(outcome).collect()
    }
}

fn batches<'a>(mut bodies: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    std::iter::from_fn(move || {
        let sizes = bodies.iter().take(MESSAGES_PER_BATCH).scan(0, |size, body| {
            *size += body.len();
            Some(*size)
        });
        let count = sizes.take_while(|&size| size <= LARGEST_MESSAGE).count().max(1);
        bodies.split_off(..count)
    })
}
