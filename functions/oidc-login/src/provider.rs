//! The provider: discovery, and the code flow.

use std::{sync::Arc, time::Duration};

use domain::eligibility::Claims;
use http::{Request, StatusCode, header::AUTHORIZATION};
use jiff::{SignedDuration, Timestamp};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, DiscoveryError, IssuerUrl,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError,
    Scope, TokenResponse,
    core::{
        CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod,
        CoreErrorResponseType, CoreProviderMetadata, CoreTokenResponse,
    },
};
use runtime::{
    Clock, Environment, SettingError, Web, WebError,
    settings::{self, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET, OIDC_ISSUER},
    web::{self, WebRequest, WebResponse},
};
use tokio::sync::Mutex;
use url::Url;

use crate::attempt::Attempt;

const ANSWER_WITHIN: Duration = Duration::from_secs(3);

/// How long a withdrawn key goes on working. A new one is fetched as soon as it is met.
const TRUST_FOR: SignedDuration = SignedDuration::from_mins(5);

/// An outage, or tokens that fail, cause at most one discovery in this time.
const REST_BETWEEN_DISCOVERIES: SignedDuration = SignedDuration::from_secs(2);

/// The code is spent by the time that the user's details are asked for, so a buyer cannot simply
/// come back for them.
const USERINFO_TRIES: u32 = 3;
const USERINFO_PAUSE: Duration = Duration::from_secs(1);

/// Its text quotes no token, and nothing that a provider says of a user.
#[derive(Debug, Clone, thiserror::Error)]
pub enum LoginError {
    #[error("the login's provider is busy: {0}")]
    Busy(WebError, Duration),
    #[error("the code is spent or has lapsed")]
    CodeIsGone,
    #[error("the login cannot be used: {0}")]
    Unusable(String),
}

type Client = CoreClient<
    openidconnect::EndpointSet,
    openidconnect::EndpointNotSet,
    openidconnect::EndpointNotSet,
    openidconnect::EndpointNotSet,
    openidconnect::EndpointMaybeSet,
    openidconnect::EndpointMaybeSet,
>;

pub struct Provider {
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    web: Web,
    clock: Clock,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    metadata: Option<(Arc<CoreProviderMetadata>, Timestamp)>,
    failure: Option<(LoginError, Timestamp)>,
}

/// Whom the provider has vouched for.
pub struct User {
    pub claims: Claims,
    access_token: String,
    userinfo_url: Option<String>,
}

impl Provider {
    pub fn new(environment: &Environment) -> Result<Self, SettingError> {
        let settings = &environment.settings;
        let issuer = settings.required(OIDC_ISSUER)?;
        settings::parse_secure_url(OIDC_ISSUER, &issuer)?;
        Ok(Self {
            issuer: IssuerUrl::new(issuer).expect("it has been parsed"),
            client_id: ClientId::new(settings.required(OIDC_CLIENT_ID)?),
            client_secret: settings.unless_none(OIDC_CLIENT_SECRET).map(ClientSecret::new),
            web: environment.web().with_timeout(ANSWER_WITHIN),
            clock: environment.clock.clone(),
            known: Mutex::default(),
        })
    }

    /// Of the `usual` scopes it asks only for those that the provider says that it has.
    pub async fn login_url(
        &self,
        (attempt, challenge): (&Attempt, PkceCodeChallenge),
        callback: &Url,
        (usual, further): (&[&str], &[String]),
        asks_anew: bool,
    ) -> Result<Url, LoginError> {
        let metadata = self.metadata(TRUST_FOR).await?;
        let offered = metadata.scopes_supported();
        let usual = usual.iter().map(|&name| Scope::new(name.into()));
        let usual = usual.filter(|scope| offered.is_none_or(|all| all.contains(scope)));
        let (state, nonce) = (CsrfToken::new(attempt.state.clone()), attempt.nonce.clone());
        let client = self.client(&metadata, callback);
        let mut request = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .set_pkce_challenge(challenge)
            .add_scopes(usual.chain(further.iter().cloned().map(Scope::new)));
        if asks_anew {
            request = request.add_prompt(CoreAuthPrompt::Login);
        }
        Ok(request.url().0)
    }

    pub async fn redeem(
        &self,
        attempt: &Attempt,
        code: String,
        callback: &Url,
    ) -> Result<User, LoginError> {
        let metadata = self.metadata(TRUST_FOR).await?;
        let client = self.client(&metadata, callback);
        let web = self.web.clone();
        let answer = (client.exchange_code(AuthorizationCode::new(code)).map_err(unusable)?)
            .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.secret().clone()))
            .request_async(&move |request| send(web.clone(), request))
            .await;
        let tokens = answer.map_err(|error| match error {
            RequestTokenError::Request(error) => error,
            RequestTokenError::ServerResponse(refusal) => match refusal.error() {
                CoreErrorResponseType::InvalidGrant => LoginError::CodeIsGone,
                code => unusable(format_args!("its token endpoint said {code}")),
            },
            _ => unusable("its token endpoint gave an answer that cannot be read"),
        })?;
        let claims = match self.verify(&client, &tokens, attempt) {
            Ok(claims) => claims,
            Err(_) => {
                let renewed = self.metadata(REST_BETWEEN_DISCOVERIES).await?;
                self.verify(&self.client(&renewed, callback), &tokens, attempt)?
            }
        };
        Ok(User {
            claims,
            access_token: tokens.access_token().secret().clone(),
            userinfo_url: metadata.userinfo_endpoint().map(|url| url.as_str().to_owned()),
        })
    }

    /// Adds what the provider gives only at its userinfo endpoint.
    pub async fn complete(&self, user: &mut User) -> Result<(), LoginError> {
        let Some(url) = &user.userinfo_url else { return Ok(()) };
        let mut tries = 1;
        let response = loop {
            let request =
                Request::get(url).header(AUTHORIZATION, format!("Bearer {}", user.access_token));
            match send(self.web.clone(), request.body(Vec::new()).map_err(unusable)?).await {
                Err(LoginError::Busy(..)) if tries < USERINFO_TRIES => tries += 1,
                answer => break answer?,
            }
            tokio::time::sleep(USERINFO_PAUSE).await;
        };
        let body = web::successful(response)
            .map_err(|error| unusable(format_args!("for userinfo {error}")))?;
        let details = serde_json::from_slice::<Claims>(&body).ok();
        let details = details.filter(|details| details.get("sub") == user.claims.get("sub"));
        user.claims
            .extend(details.ok_or_else(|| unusable("its userinfo is not JSON about this user"))?);
        Ok(())
    }

    fn verify(
        &self,
        client: &Client,
        tokens: &CoreTokenResponse,
        attempt: &Attempt,
    ) -> Result<Claims, LoginError> {
        let token = tokens.id_token().ok_or_else(|| unusable("it gave no ID token"))?;
        let now = std::time::SystemTime::try_from(self.clock.now()).map_err(unusable)?;
        // Some providers always name a further audience. `azp` then says whom the token was made for.
        let verifier = (client.id_token_verifier().set_time_fn(move || now.into()))
            .set_other_audience_verifier_fn(|_| true);
        let claims = token
            .claims(&verifier, &attempt.nonce)
            .map_err(|error| unusable(format_args!("its ID token is refused: {error}")))?;
        if claims.audiences().len() > 1 && claims.authorized_party() != Some(&self.client_id) {
            return Err(unusable("its ID token has several audiences, and azp is not this client"));
        }
        // The library keeps only the standard claims, and a sale's rules may name any.
        Ok(jsonwebtoken::dangerous::insecure_decode(token.to_string()).map_err(unusable)?.claims)
    }

    fn client(&self, metadata: &CoreProviderMetadata, callback: &Url) -> Client {
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic =
            methods.is_none_or(|all| all.contains(&CoreClientAuthMethod::ClientSecretBasic));
        CoreClient::from_provider_metadata(
            metadata.clone(),
            self.client_id.clone(),
            self.client_secret.clone(),
        )
        .set_redirect_uri(RedirectUrl::from_url(callback.clone()))
        .set_auth_type(if takes_basic {
            AuthType::BasicAuth
        } else {
            AuthType::RequestBody
        })
    }

    /// While the provider is down, an instance goes on with what it has.
    async fn metadata(
        &self,
        oldest: SignedDuration,
    ) -> Result<Arc<CoreProviderMetadata>, LoginError> {
        let (mut known, now) = (self.known.lock().await, self.clock.now());
        let is_fresh = known.metadata.as_ref().is_some_and(|(_, at)| now < *at + oldest);
        let rests =
            known.failure.as_ref().is_some_and(|(_, at)| now < *at + REST_BETWEEN_DISCOVERIES);
        if !is_fresh && !rests {
            match self.discover().await {
                Ok(metadata) => known.metadata = Some((Arc::new(metadata), now)),
                Err(error) => known.failure = Some((error, self.clock.now())),
            }
        }
        match &*known {
            Known { metadata: Some((metadata, _)), .. } => Ok(metadata.clone()),
            Known { failure, .. } => Err(failure.clone().expect("discovery has been tried").0),
        }
    }

    async fn discover(&self) -> Result<CoreProviderMetadata, LoginError> {
        let web = self.web.clone();
        let send = move |request| send(web.clone(), request);
        CoreProviderMetadata::discover_async(self.issuer.clone(), &send).await.map_err(|error| {
            match error {
                DiscoveryError::Request(error) => error,
                error => unusable(format_args!("its discovery failed: {error}")),
            }
        })
    }
}

async fn send(web: Web, request: WebRequest) -> Result<WebResponse, LoginError> {
    let response =
        web.send(request).await.map_err(|error| LoginError::Busy(error, Duration::ZERO))?;
    let status = response.status();
    if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() {
        let wait = web::retry_after(&response).unwrap_or_default();
        return Err(LoginError::Busy(WebError::Status(status.as_u16()), wait));
    }
    Ok(response)
}

fn unusable(cause: impl std::fmt::Display) -> LoginError {
    LoginError::Unusable(cause.to_string())
}
