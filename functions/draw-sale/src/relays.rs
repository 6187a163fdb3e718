//! Fetching a round from drand's relays. None of them is trusted: only a valid signature counts.

use domain::draw::{Chain, Signature};
use futures::{StreamExt, stream::FuturesUnordered};
use runtime::{
    Environment, SettingError, Web, WebError,
    settings::{BEACON_URLS, NONE, parse_secure_url},
};
use serde::Deserialize;
use url::Url;

pub struct Relays {
    urls: Vec<Url>,
    web: Web,
}

#[derive(Deserialize)]
struct Round {
    signature: Signature,
}

#[derive(Debug, thiserror::Error)]
enum RelayError {
    #[error(transparent)]
    Web(#[from] WebError),
    #[error("its answer is not a round: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error(transparent)]
    Signature(#[from] beacon::BadSignature),
}

/// Says what each relay did instead.
#[derive(Debug, thiserror::Error)]
#[error("{}", if .0.is_empty() { format!("{BEACON_URLS} names no relay") } else { .0.join("; ") })]
pub struct NoRound(Vec<String>);

impl Relays {
    pub fn new(environment: &Environment) -> Result<Self, SettingError> {
        let setting = environment.settings.required(BEACON_URLS)?;
        let urls = setting.split(',').filter(|_| setting != NONE);
        Ok(Self {
            urls: urls
                .map(|url| parse_secure_url(BEACON_URLS, url.trim()))
                .collect::<Result<_, _>>()?,
            web: environment.web(),
        })
    }

    /// Asks all relays at once, so that one that hangs delays nothing.
    pub async fn fetch(&self, chain: &Chain, round: u64) -> Result<Signature, NoRound> {
        let mut answers = FuturesUnordered::new();
        for relay in &self.urls {
            answers.push(async move { (relay, self.ask(relay, chain, round).await) });
        }
        let mut failures = Vec::new();
        while let Some((relay, answer)) = answers.next().await {
            match answer {
                Ok(signature) => return Ok(signature),
                Err(error) => {
                    failures.push(format!("{}: {error}", relay.origin().ascii_serialization()));
                }
            }
        }
        Err(NoRound(failures))
    }

    async fn ask(&self, relay: &Url, chain: &Chain, round: u64) -> Result<Signature, RelayError> {
        let mut url = relay.clone();
        url.set_path(&format!(
            "{}/{}/public/{round}",
            relay.path().trim_end_matches('/'),
            chain.hash
        ));
        let Round { signature } = serde_json::from_slice(&self.web.get(url).await?)?;
        beacon::verify(chain, round, &signature)?;
        Ok(signature)
    }
}
