use runtime::{
    Environment, SettingError, Web, WebError,
    settings::{CHALLENGE_SECRET, CHALLENGE_SITE_KEY, CHALLENGE_VERIFY_URL},
};
use serde::Deserialize;
use url::Url;

use crate::provider::{Provider, url_or};

/// The codes that blame the stack's settings or the provider, and not the buyer's answer.
const NOT_THE_BUYERS_FAULT: [&str; 4] =
    ["missing-input-secret", "invalid-input-secret", "invalid-sitekey", "internal-error"];

pub struct Verifier {
    web: Web,
    url: Url,
    secret: String,
    site_key: String,
}

/// Why an answer could be neither accepted nor refused.
#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error(transparent)]
    Web(#[from] WebError),
    #[error("its answer is not a verdict: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it answered {0}")]
    Fault(&'static str),
}

#[derive(Deserialize)]
struct Verdict {
    success: bool,
    #[serde(default, rename = "error-codes")]
    error_codes: Vec<String>,
}

impl Verifier {
    /// `None` if the stack has no provider.
    pub fn new(environment: &Environment) -> Result<Option<Self>, SettingError> {
        let settings = &environment.settings;
        let Some(provider) = Provider::chosen(settings)? else { return Ok(None) };
        Ok(Some(Self {
            web: environment.web(),
            url: url_or(settings, CHALLENGE_VERIFY_URL, provider.verify_url)?,
            secret: settings.required(CHALLENGE_SECRET)?,
            site_key: settings.required(CHALLENGE_SITE_KEY)?,
        }))
    }

    /// Whether the challenge was solved. The provider says so only once for each answer.
    pub async fn is_solved(&self, answer: &str) -> Result<bool, VerifyError> {
        // One hCaptcha secret serves many sites, and only the site's key tells them apart.
        let form =
            [("secret", self.secret.as_str()), ("sitekey", &self.site_key), ("response", answer)];
        let verdict: Verdict =
            serde_json::from_slice(&self.web.post_form(self.url.clone(), &form).await?)?;
        let fault = NOT_THE_BUYERS_FAULT
            .into_iter()
            .find(|code| verdict.error_codes.iter().any(|given| given == code));
        fault.map_or(Ok(verdict.success), |code| Err(VerifyError::Fault(code)))
    }
}
