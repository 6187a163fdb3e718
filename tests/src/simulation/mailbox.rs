//! SES, and the shop's endpoint for events.

use std::{future::pending, sync::Arc};

use axum::http::HeaderMap;
use jiff::Timestamp;
use runtime::{
    WebError,
    web::{WebRequest, WebResponse},
};
use serde_json::{Value, json};

use super::{World, json_response, lock, pause};

/// What SES usually allows an account that has just left its sandbox.
pub const MAILS_PER_SECOND: usize = 14;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Endpoint {
    #[default]
    Works,
    Answers(u16),
    Hangs,
}

#[derive(Debug, Clone)]
pub struct Mail {
    pub at: Timestamp,
    pub to: String,
    pub subject: String,
    pub text: String,
    pub html: String,
}

/// One try at posting an event, taken or not.
#[derive(Debug, Clone)]
pub struct Posting {
    pub at: Timestamp,
    pub headers: HeaderMap,
    pub body: String,
}

#[derive(Default)]
pub struct Mailbox {
    ses: Endpoint,
    mails: Vec<Mail>,
    shop: Endpoint,
    postings: Vec<Posting>,
}

impl World {
    pub fn set_ses(&self, ses: Endpoint) {
        lock(&self.mailbox).ses = ses;
    }

    pub fn set_endpoint(&self, shop: Endpoint) {
        lock(&self.mailbox).shop = shop;
    }

    pub fn mails(&self) -> Vec<Mail> {
        lock(&self.mailbox).mails.clone()
    }

    pub fn postings(&self) -> Vec<Posting> {
        lock(&self.mailbox).postings.clone()
    }

    pub(super) async fn serve_ses(
        self: Arc<Self>,
        request: WebRequest,
    ) -> Result<WebResponse, WebError> {
        pause(30..=120).await;
        assert!(request.headers()["authorization"].to_str().unwrap().contains("/us-east-1/ses/"));
        let body: Value = serde_json::from_slice(request.body()).unwrap();
        let field = |path| body.pointer(path).unwrap().as_str().unwrap().to_owned();
        let (at, second_ago) = (self.now(), self.after(-1));
        let behaviour = {
            let mailbox = &mut *lock(&self.mailbox);
            if mailbox.mails.iter().rev().take_while(|mail| mail.at > second_ago).count()
                >= MAILS_PER_SECOND
            {
                return Ok(json_response(429, &json!({})));
            }
            mailbox.mails.extend((mailbox.ses == Endpoint::Works).then(|| Mail {
                at,
                to: field("/Destination/ToAddresses/0"),
                subject: field("/Content/Simple/Subject/Data"),
                text: field("/Content/Simple/Body/Text/Data"),
                html: field("/Content/Simple/Body/Html/Data"),
            }));
            mailbox.ses
        };
        answer(behaviour).await
    }

    pub(super) async fn serve_endpoint(
        self: Arc<Self>,
        request: WebRequest,
    ) -> Result<WebResponse, WebError> {
        pause(20..=200).await;
        let (parts, body) = request.into_parts();
        let posting = Posting {
            at: self.now(),
            headers: parts.headers,
            body: String::from_utf8(body).unwrap(),
        };
        lock(&self.mailbox).postings.push(posting);
        let behaviour = lock(&self.mailbox).shop;
        answer(behaviour).await
    }
}

async fn answer(behaviour: Endpoint) -> Result<WebResponse, WebError> {
    match behaviour {
        Endpoint::Works => Ok(json_response(200, &json!({}))),
        Endpoint::Answers(status) => Ok(json_response(status, &json!({}))),
        Endpoint::Hangs => pending().await,
    }
}
