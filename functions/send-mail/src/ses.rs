//! Amazon SES.

use std::time::Duration;

use domain::email::Email;
use http::{Request, StatusCode, header::CONTENT_TYPE};
use runtime::{
    Clock, Environment, Error, SettingError, Web, WebError,
    aws::SdkConfig,
    settings::{MAIL_FROM, SES_ENDPOINT},
    signing,
    web::{WebRequest, WebResponse},
};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::letter::Letter;

/// For so long a sending that is over the account's rate is tried again at once. Waiting here keeps
/// the rate in use, where a queue's back-off would leave it idle.
pub const PATIENCE: Duration = Duration::from_secs(15);

pub const ANSWER_WITHIN: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum SesError {
    #[error("SES is over its sending rate or its daily quota")]
    Throttled,
    /// Only the error's name, since its message can quote the address.
    #[error("SES refused it with {0}")]
    Refused(String),
    #[error("the request to SES cannot be made: {0}")]
    Unsigned(Error),
    /// It may have gone.
    #[error("SES did not confirm it: {0}")]
    Unconfirmed(#[from] WebError),
}

pub struct Ses {
    aws: SdkConfig,
    from: String,
    web: Web,
    clock: Clock,
}

impl Ses {
    pub fn new(environment: &Environment) -> Result<Self, SettingError> {
        Ok(Self {
            aws: environment.config_for(SES_ENDPOINT)?,
            from: environment.settings.required(MAIL_FROM)?,
            web: environment.web().with_timeout(ANSWER_WITHIN),
            clock: environment.clock.clone(),
        })
    }

    pub async fn send(&self, to: &Email, letter: &Letter) -> Result<(), SesError> {
        let give_up = Instant::now() + PATIENCE;
        loop {
            let request = self.request(to, letter).await.map_err(SesError::Unsigned)?;
            match outcome(&self.web.send(request).await?) {
                Err(SesError::Throttled) if Instant::now() < give_up => {
                    sleep(Duration::from_millis(fastrand::u64(200..=1000))).await;
                }
                outcome => return outcome,
            }
        }
    }

    async fn request(&self, to: &Email, letter: &Letter) -> Result<WebRequest, Error> {
        let content = |text| json!({"Data": text, "Charset": "UTF-8"});
        let body = json!({
            "FromEmailAddress": self.from,
            "Destination": {"ToAddresses": [to.with_ascii_domain()]},
            "Content": {"Simple": {
                "Subject": content(&letter.subject),
                "Body": {"Text": content(&letter.text), "Html": content(&letter.html)},
            }},
        });
        let url = format!("{}/v2/email/outbound-emails", signing::endpoint(&self.aws, "email"));
        let request = Request::post(url).header(CONTENT_TYPE, "application/json");
        signing::signed(request.body(body.to_string().into())?, &self.aws, "ses", self.clock.now())
            .await
    }
}

fn outcome(response: &WebResponse) -> Result<(), SesError> {
    match response.status() {
        status if status.is_success() => Ok(()),
        StatusCode::TOO_MANY_REQUESTS => Err(SesError::Throttled),
        status if status.is_server_error() => Err(WebError::Status(status.as_u16()).into()),
        status => {
            let kind = response.headers().get("x-amzn-errortype").and_then(|it| it.to_str().ok());
            let name = kind.and_then(|kind| kind.split(':').next()).unwrap_or(status.as_str());
            Err(SesError::Refused(name.into()))
        }
    }
}
