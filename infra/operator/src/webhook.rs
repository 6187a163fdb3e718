//! The events that the shop's endpoint did not take within a day.

use std::{collections::BTreeMap, time::Duration};

use futures::{StreamExt, TryStreamExt, stream};
use store::{Message, Queue};

use crate::Result;

/// Long enough to go through a large queue without meeting a message twice.
const HIDDEN_FOR: Duration = Duration::from_secs(300);

const CALLS_AT_ONCE: usize = 16;

pub struct Webhook {
    pub queue: Queue,
    pub undelivered: Queue,
}

impl Webhook {
    /// Gives each as it was posted, and leaves it where it is. A queue cannot be read without hiding
    /// its messages, so an interrupted listing hides some for five minutes.
    pub async fn undelivered(&self) -> Result<Vec<String>> {
        let mut messages = BTreeMap::new();
        loop {
            let (received, known) = (self.undelivered.receive(HIDDEN_FOR).await?, messages.len());
            messages.extend(received.into_iter().map(|message| (message.id.clone(), message)));
            if messages.len() == known {
                break;
            }
        }
        let releases = stream::iter(messages.values());
        let releases =
            releases.map(|message| self.undelivered.put_off(&message.receipt, Duration::ZERO));
        releases.buffer_unordered(CALLS_AT_ONCE).try_collect::<()>().await?;
        Ok(messages.into_values().map(|message| message.body).collect())
    }

    /// Has each tried for another day, and gives their number.
    pub async fn resend(&self) -> Result<usize> {
        let resend = async |Message { body, receipt, .. }| {
            self.queue.send(body).await?;
            self.undelivered.delete(&receipt).await
        };
        let mut count = 0;
        loop {
            let messages = self.undelivered.receive(HIDDEN_FOR).await?;
            if messages.is_empty() {
                return Ok(count);
            }
            count += futures::future::try_join_all(messages.into_iter().map(resend)).await?.len();
        }
    }
}
