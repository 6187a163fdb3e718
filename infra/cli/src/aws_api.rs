//! Calls to the AWS services of which the command needs only an operation or two. The SDK's crates
//! for them take longer to compile than all else, so each call is signed and sent here.

use anyhow::{Context, Result, anyhow, bail};
use aws_types::{SdkConfig, service_config::ServiceConfigKey};
use http::{
    Request,
    header::{ACCEPT, CONTENT_TYPE},
};
use jiff::Timestamp;
use roxmltree::{Document, Node};
use runtime::{
    signing,
    web::{self, WebRequest, WebResponse},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;

use crate::{
    http::client_for,
    patience::{GIVE_UP_AFTER, answer_from},
};

const TRIES: u32 = 3;

pub struct Service<'a> {
    pub aws: &'a SdkConfig,
    /// As the settings for an endpoint spell it.
    pub id: &'static str,
    /// The first label of its host name.
    pub host: &'static str,
    pub signing_name: &'static str,
}

impl Service<'_> {
    /// A call in the Query protocol, whose answer is XML.
    pub async fn query<T>(
        &self,
        fields: &[(&str, &str)],
        read: impl FnOnce(Node) -> T,
    ) -> Result<T> {
        let answer = self.send(web::with_form(Request::post(self.url("/")?), fields)?).await?;
        Ok(read(Document::parse(str::from_utf8(&answer)?)?.root()))
    }

    /// A call in this version of the JSON protocol.
    pub async fn call<T: DeserializeOwned>(
        &self,
        version: &str,
        target: &str,
        input: &Value,
    ) -> Result<T> {
        let request = (Request::post(self.url("/")?).header("x-amz-target", target))
            .header(CONTENT_TYPE, format!("application/x-amz-json-{version}"));
        Ok(serde_json::from_slice(&self.send(request.body(input.to_string().into())?).await?)?)
    }

    /// A read in the REST protocol.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        let request = Request::get(self.url(path)?).header(ACCEPT, "application/json");
        Ok(serde_json::from_slice(&self.send(request.body(Vec::new())?).await?)?)
    }

    async fn send(&self, request: WebRequest) -> Result<Vec<u8>> {
        let mut response = self.send_once(request.clone()).await?;
        for tries in 1..TRIES {
            if is_passing_failure(&response) {
                store::back_off(4 + tries).await;
                response = self.send_once(request.clone()).await?;
            }
        }
        if !response.status().is_success() {
            let otherwise = || format!("{} answered {}", self.id, response.status());
            bail!(refusal(&response).unwrap_or_else(otherwise));
        }
        Ok(response.into_body())
    }

    async fn send_once(&self, request: WebRequest) -> Result<WebResponse> {
        let url = request.uri().to_string();
        let signed = signing::signed(request, self.aws, self.signing_name, Timestamp::now()).await;
        let (signed, client) =
            (signed.map_err(|error| anyhow!(error))?, client_for(&url.parse()?)?);
        let answer =
            answer_from(&url, timeout(GIVE_UP_AFTER, web::exchange(&client, signed))).await;
        Ok(answer.map_err(|_| anyhow!("{} gave no answer in time", self.id))??)
    }

    /// The usual settings can name another endpoint, as they can for any of the SDK's clients.
    fn url(&self, path: &str) -> Result<String> {
        let key = ServiceConfigKey::builder().service_id(self.id);
        let key = key.env("AWS_ENDPOINT_URL").profile("endpoint_url").build()?;
        let own = self.aws.service_config().and_then(|config| config.load_config(key));
        let endpoint = own.unwrap_or_else(|| signing::endpoint(self.aws, self.host));
        url::Url::parse(&endpoint)
            .with_context(|| format!("the endpoint {endpoint} is not a URL"))?;
        Ok(format!("{}{path}", endpoint.trim_end_matches('/')))
    }
}

/// The text of the first element of this name below `parent`.
pub fn text_of(parent: Node, name: &str) -> Option<String> {
    parent.descendants().find(|node| node.has_tag_name(name))?.text().map(String::from)
}

/// The members of the list of this name below `parent`.
pub fn members<'a, 'text>(
    parent: Node<'a, 'text>,
    list: &'static str,
) -> impl Iterator<Item = Node<'a, 'text>> {
    let lists = parent.descendants().filter(move |node| node.has_tag_name(list));
    lists.flat_map(|list| list.children()).filter(Node::is_element)
}

fn is_passing_failure(response: &WebResponse) -> bool {
    let status = response.status();
    let says_throttled = || refusal(response).is_some_and(|text| text.starts_with("Throttling"));
    status.is_server_error() || status == 429 || (status == 400 && says_throttled())
}

/// The error's name and message, in whichever protocol they came.
fn refusal(response: &WebResponse) -> Option<String> {
    let body = str::from_utf8(response.body()).ok()?;
    if let Ok(document) = Document::parse(body) {
        let text = |name| text_of(document.root(), name);
        return Some(format!("{}: {}", text("Code")?, text("Message").unwrap_or_default()));
    }
    let error: Value = serde_json::from_str(body).ok()?;
    let in_header = response.headers().get("x-amzn-errortype").and_then(|name| name.to_str().ok());
    let name = in_header.or(error["__type"].as_str())?.split(':').next()?.rsplit('#').next()?;
    let message = error["message"].as_str().or(error["Message"].as_str());
    Some(format!("{name}: {}", message.unwrap_or_default()))
}
