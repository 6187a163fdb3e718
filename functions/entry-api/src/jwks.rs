//! The shop's public keys, which it may rotate at any moment.

use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{DecodingKey, jwk::Jwk};
use runtime::{Environment, Problem, SettingError, Web, metrics, settings};
use serde::Deserialize;
use tokio::sync::Mutex;
use url::Url;

/// How long a withdrawn key goes on working.
const TRUST_FOR: SignedDuration = SignedDuration::from_mins(5);

/// Made-up key ids and an outage at the shop cause at most one fetch in this time.
const REST_BETWEEN_FETCHES: SignedDuration = SignedDuration::from_secs(5);

pub struct Jwks {
    url: Url,
    web: Web,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    keys: Vec<(Option<String>, DecodingKey)>,
    fetched_at: Timestamp,
    rests_until: Timestamp,
    unreachable: bool,
}

/// Keys are read one by one, since a set may hold kinds that the library does not know.
#[derive(Deserialize)]
struct KeySet {
    keys: Vec<serde_json::Value>,
}

impl Jwks {
    pub fn new(environment: &Environment) -> Result<Self, SettingError> {
        let url = environment.settings.required(settings::JWKS_URL)?;
        Ok(Self {
            url: settings::parse_secure_url(settings::JWKS_URL, &url)?,
            web: environment.web(),
            known: Mutex::default(),
        })
    }

    /// The keys that could have signed a token with this key id.
    pub async fn keys(
        &self,
        id: Option<&str>,
        now: Timestamp,
    ) -> Result<Vec<DecodingKey>, Problem> {
        let mut known = self.known.lock().await;
        let stale = now.duration_since(known.fetched_at) > TRUST_FOR;
        if (stale || known.matching(id).is_empty()) && now >= known.rests_until {
            let fetched = self.fetch().await.inspect_err(|error| {
                metrics::fault(&format_args!("the shop's JWKS cannot be fetched: {error}"));
            });
            known.unreachable = fetched.is_err();
            // After a routine fetch there is no rest, so that a new key works the moment it is used.
            if known.unreachable || !stale {
                known.rests_until = now + REST_BETWEEN_FETCHES;
            }
            if let Ok(keys) = fetched {
                (known.keys, known.fetched_at) = (keys, now);
            }
        }
        let keys = known.matching(id);
        if keys.is_empty() && known.unreachable {
            // The token may well be good, so the buyer is not sent to log in again.
            return Err(Problem::Busy(known.rests_until.duration_since(now)));
        }
        Ok(keys)
    }

    async fn fetch(&self) -> Result<Vec<(Option<String>, DecodingKey)>, runtime::Error> {
        let set: KeySet = serde_json::from_slice(&self.web.get(self.url.clone()).await?)?;
        let usable = |key| {
            let key: Jwk = serde_json::from_value(key).ok()?;
            Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?))
        };
        Ok(set.keys.into_iter().filter_map(usable).collect())
    }
}

impl Known {
    fn matching(&self, id: Option<&str>) -> Vec<DecodingKey> {
        let matching = self.keys.iter().filter(|(own, _)| id.is_none() || own.as_deref() == id);
        matching.map(|(_, key)| key.clone()).collect()
    }
}
