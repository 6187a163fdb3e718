//! One try at logging in. It is kept in a cookie, so that a login costs no write, and so that a code
//! is of use only to the browser that asked for it.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use cookie::{Cookie, SameSite, time::Duration};
use domain::ids::SaleId;
use openidconnect::{CsrfToken, Nonce, PkceCodeChallenge, PkceCodeVerifier};
use runtime::http::{HeaderValue, Request, header::InvalidHeaderValue};
use serde::{Deserialize, Serialize};
use url::{Url, form_urlencoded::Serializer};

const LASTS: Duration = Duration::minutes(30);
const LONGEST_QUERY: usize = 200;

/// The sale's page that a buyer came from. Only these parts of `return_to` are used, so nobody can
/// have a token sent anywhere else.
#[derive(Clone, Serialize, Deserialize)]
pub struct Departure {
    pub sale: SaleId,
    query: String,
}

#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub departure: Departure,
    /// It begins with the sale's id, so that an answer whose cookie is gone still finds the page.
    pub state: String,
    pub nonce: Nonce,
    pub verifier: PkceCodeVerifier,
    /// It was begun in place of one whose code had lapsed.
    pub is_second: bool,
}

impl Departure {
    pub fn from_return_to(return_to: &str) -> Option<Self> {
        let url = Url::parse(return_to).ok()?;
        let query = url.query().filter(|query| query.len() <= LONGEST_QUERY).unwrap_or_default();
        Some(Self { sale: url.path().strip_prefix("/s/")?.parse().ok()?, query: query.into() })
    }

    pub fn from_state(state: &str) -> Option<Self> {
        Some(Self { sale: state.split_once('.')?.0.parse().ok()?, query: String::new() })
    }

    /// The way back, with `token` or `error`.
    pub fn with_answer(&self, name: &str, value: &str) -> String {
        let answer = Serializer::new(String::new()).append_pair(name, value).finish();
        format!("/s/{}?{}#{answer}", self.sale, self.query)
    }
}

impl Attempt {
    pub fn new(departure: Departure, is_second: bool) -> (Self, PkceCodeChallenge) {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let state = format!("{}.{}", departure.sale, CsrfToken::new_random().secret());
        (Self { departure, state, nonce: Nonce::new_random(), verifier, is_second }, challenge)
    }

    /// The attempt of this browser that has this state.
    pub fn find(request: &Request, state: &str) -> Option<Self> {
        let mut cookies = Cookie::split_parse(request.header("cookie")?).flatten();
        let cookie = cookies.find(|cookie| cookie.name() == cookie_name(state))?;
        let attempt: Self = serde_json::from_slice(&BASE64.decode(cookie.value()).ok()?).ok()?;
        (attempt.state == state).then_some(attempt)
    }

    pub fn keeping_cookie(&self, origin: &str) -> Result<HeaderValue, InvalidHeaderValue> {
        let value = BASE64.encode(serde_json::to_vec(self).expect("an attempt is plain data"));
        self.cookie(value, LASTS, origin)
    }

    pub fn removing_cookie(&self, origin: &str) -> Result<HeaderValue, InvalidHeaderValue> {
        self.cookie(String::new(), Duration::ZERO, origin)
    }

    fn cookie(
        &self,
        value: String,
        lasts: Duration,
        origin: &str,
    ) -> Result<HeaderValue, InvalidHeaderValue> {
        let cookie = (Cookie::build((cookie_name(&self.state), value)).path("/api/login"))
            .http_only(true)
            .secure(origin.starts_with("https:"))
            .same_site(SameSite::Lax)
            .max_age(lasts);
        cookie.to_string().try_into()
    }
}

/// A few names, so that two tabs rarely meet, and a buyer who keeps pressing piles up few cookies.
fn cookie_name(state: &str) -> String {
    format!("login-{}", state.bytes().map(usize::from).sum::<usize>() % 8)
}
