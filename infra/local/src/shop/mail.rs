//! Stands in for SES, and shows what it was sent.

use std::{collections::VecDeque, sync::Arc};

use askama::Template;
use axum::{
    Router,
    extract::State,
    http::StatusCode,
    response::Html,
    routing::{get, post},
};
use serde_json::Value;
use tokio::sync::Mutex;

pub const SES_PATH: &str = "/shop/ses";

const MOST_KEPT: usize = 1000;

struct Mail {
    to: String,
    subject: String,
    text: String,
}

/// The newest comes first.
#[derive(Default, Template)]
#[template(path = "mail.html")]
struct Inbox {
    mails: VecDeque<Mail>,
}

type Shared = State<Arc<Mutex<Inbox>>>;

pub fn routes() -> Router {
    Router::new()
        .route(&format!("{SES_PATH}/v2/email/outbound-emails"), post(send))
        .route("/shop/mail", get(show))
        .with_state(Arc::default())
}

async fn send(State(inbox): Shared, body: String) -> Result<&'static str, StatusCode> {
    let request: Value = serde_json::from_str(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
    let field = |path| {
        request
            .pointer(path)
            .and_then(Value::as_str)
            .map(String::from)
            .ok_or(StatusCode::BAD_REQUEST)
    };
    let mail = Mail {
        to: field("/Destination/ToAddresses/0")?,
        subject: field("/Content/Simple/Subject/Data")?,
        text: field("/Content/Simple/Body/Text/Data")?,
    };
    let mails = &mut inbox.lock().await.mails;
    mails.push_front(mail);
    mails.truncate(MOST_KEPT);
    Ok(r#"{"MessageId": "demo"}"#)
}

async fn show(State(inbox): Shared) -> Html<String> {
    Html(inbox.lock().await.render().expect("the template only prints text"))
}
