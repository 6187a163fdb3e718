//! Logs buyers in at an OpenID Connect provider. To the page it is a login like a shop's own: it takes
//! `return_to`, and sends the buyer back with a token or an error.

mod attempt;
mod provider;
mod token;

use attempt::{Attempt, Departure};
use jiff::SignedDuration;
use provider::{LoginError, Provider};
use runtime::{
    Clock, Environment, Function, HttpFunction, Problem, SettingError,
    http::{Holdup, Origin, Reply, Request, header, waiting_page},
    metrics, settings,
};
use sales::{LookupError, Sales};
use token::Needs;
use url::Url;

pub struct OidcLogin {
    provider: Provider,
    sales: Sales,
    origin: Origin,
    further_scopes: Vec<String>,
    sends_mail: bool,
    clock: Clock,
}

/// Why a buyer goes neither on to the provider nor back with a token.
enum Setback {
    Provider(LoginError),
    Stack(Problem),
}

impl Function for OidcLogin {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        let (settings, clock) = (&environment.settings, environment.clock.clone());
        let scopes = settings.optional(settings::OIDC_SCOPES).unwrap_or_default();
        Ok(Self {
            provider: Provider::new(environment)?,
            sales: Sales::new(environment.store()?, clock.clone()),
            origin: Origin::new(settings)?,
            further_scopes: scopes.replace(',', " ").split_whitespace().map(String::from).collect(),
            sends_mail: settings.optional(settings::MAIL_FROM).is_some(),
            clock,
        })
    }
}

impl HttpFunction for OidcLogin {
    /// Each call to the provider has its own limit, and a new instance makes up to five.
    const ANSWER_WITHIN: SignedDuration = SignedDuration::from_secs(25);

    async fn handle(&self, request: &Request) -> Result<Reply, Problem> {
        let query = |name| request.query(name).unwrap_or_default();
        let (departure, outcome) = if request.path() == ["api", "login"] {
            let departure = Departure::from_return_to(&query("return_to"));
            let departure = departure
                .ok_or(Problem::InvalidRequest("return_to: must be a sale's page".into()))?;
            (departure.clone(), self.begin(request, departure, false).await)
        } else if let Some(attempt) = Attempt::find(request, &query("state")) {
            (attempt.departure.clone(), self.finish(request, &attempt).await)
        } else {
            let departure = Departure::from_state(&query("state"));
            let back =
                departure.map_or("/".into(), |it| it.with_answer("error", "begun_elsewhere"));
            return Ok(Reply::redirect(&back)?);
        };
        let wait =
            |not_before| Ok(waiting_page(Holdup::Crowd, &request.language(None), not_before));
        match outcome {
            Ok(reply) => Ok(reply),
            Err(Setback::Stack(Problem::Busy(time))) => wait(time.unsigned_abs()),
            Err(Setback::Stack(problem)) => Err(problem),
            Err(Setback::Provider(ref error @ LoginError::Busy(_, time))) => {
                tracing::warn!("{error}");
                wait(time)
            }
            Err(Setback::Provider(LoginError::CodeIsGone)) => {
                Ok(Reply::redirect(&departure.with_answer("error", "invalid_grant"))?)
            }
            Err(Setback::Provider(error)) => {
                metrics::fault(&error);
                Ok(Reply::redirect(&departure.with_answer("error", "server_error"))?)
            }
        }
    }
}

impl OidcLogin {
    async fn begin(
        &self,
        request: &Request,
        departure: Departure,
        is_second: bool,
    ) -> Result<Reply, Setback> {
        let (sale, origin) = (&self.sales.sale(&departure.sale).await?, self.origin.of(request));
        let scopes = Needs { sale, sends_mail: self.sends_mail }.scopes();
        let (attempt, challenge) = Attempt::new(departure, is_second);
        let asks_anew = request.query("prompt").is_some_and(|prompt| prompt == "login");
        let url = self
            .provider
            .login_url(
                (&attempt, challenge),
                &callback(&origin)?,
                (&scopes, &self.further_scopes),
                asks_anew,
            )
            .await?;
        Ok(Reply::redirect(url.as_str())?
            .header(header::SET_COOKIE, attempt.keeping_cookie(&origin)?))
    }

    async fn finish(&self, request: &Request, attempt: &Attempt) -> Result<Reply, Setback> {
        let (departure, origin) = (&attempt.departure, self.origin.of(request));
        let back = |name, value: &str| {
            let reply = Reply::redirect(&departure.with_answer(name, value))?;
            Ok(reply.header(header::SET_COOKIE, attempt.removing_cookie(&origin)?))
        };
        let Some(code) = request.query("code") else {
            return back("error", &request.query("error").unwrap_or_default());
        };
        // Before the code is spent, so that a busy table costs no login.
        let sale = &self.sales.sale(&departure.sale).await?;
        let needs = Needs { sale, sends_mail: self.sends_mail };
        let mut user = match self.provider.redeem(attempt, code, &callback(&origin)?).await {
            // It lapsed while a 429 was waited out. The provider knows the buyer by now, and gives
            // another unasked.
            Err(LoginError::CodeIsGone) if !attempt.is_second => {
                return self.begin(request, departure.clone(), true).await;
            }
            redeemed => redeemed?,
        };
        if !needs.are_met_by(&user.claims) {
            self.provider.complete(&mut user).await?;
        }
        back("token", &needs.token(user.claims, self.clock.now()))
    }
}

fn callback(origin: &str) -> Result<Url, Setback> {
    Url::parse(&format!("{origin}/api/login/callback"))
        .map_err(|_| Setback::Stack(Problem::NotFound))
}

impl From<LoginError> for Setback {
    fn from(error: LoginError) -> Self {
        Self::Provider(error)
    }
}

impl From<LookupError> for Setback {
    fn from(error: LookupError) -> Self {
        Self::Stack(error.into())
    }
}

impl From<header::InvalidHeaderValue> for Setback {
    fn from(error: header::InvalidHeaderValue) -> Self {
        Self::Stack(error.into())
    }
}
