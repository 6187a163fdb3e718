//! `flashsale events`.

use anyhow::{Context, Result};
use api::CloudEvent;
use operator::Webhook;
use serde_json::{Value, json};

use crate::{
    connection::Connection,
    terminal::{Terminal, table, utc},
};

pub async fn list(stack: &Connection, terminal: Terminal) -> Result<()> {
    let bodies = webhook(stack)?.undelivered().await?;
    let events = bodies.iter().map(|body| serde_json::from_str(body));
    let mut events: Vec<CloudEvent<Value>> = events.collect::<Result<_, _>>()?;
    events.sort_by_key(|event| event.time);
    let rows = events.iter().map(|event| {
        [event.time.map(utc).unwrap_or_default(), event.r#type.clone(), event.subject.clone()]
    });
    let text = if events.is_empty() {
        "No event has been given up on.".into()
    } else {
        format!(
            "{}\n\nSend them again with `flashsale events resend`.",
            table(["time", "type", "subject"], rows)
        )
    };
    terminal.report(&events, text)
}

pub async fn resend(stack: &Connection, terminal: Terminal) -> Result<()> {
    let count = webhook(stack)?.resend().await?;
    terminal
        .report(&json!({"resent": count}), format!("Events that are being sent again: {count}."))
}

fn webhook(stack: &Connection) -> Result<&Webhook> {
    stack.webhook.as_ref().context("the stack posts no events, since it has no EventsUrl")
}
