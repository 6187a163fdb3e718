//! The real network, and the root certificates that are trusted on it.

use std::sync::OnceLock;

use http::Response;
use reqwest::{Certificate, Client, ClientBuilder, redirect::Policy};
use webpki_root_certs::TLS_SERVER_ROOT_CERTS;

use super::{LARGEST_DOCUMENT, USER_AGENT, WebError, WebRequest, WebResponse};

type LazyClient = OnceLock<Result<Client, WebError>>;

/// An instance begins with Mozilla's root certificates, which are built in, so that its start reads
/// and parses no files. Once a connection has failed it turns to the system's, which may have a
/// private root or a newer one.
#[derive(Default)]
pub struct Network {
    with_built_in_roots: LazyClient,
    with_system_roots: LazyClient,
}

impl Network {
    pub async fn exchange(&self, request: WebRequest) -> Result<WebResponse, WebError> {
        if self.with_system_roots.get().is_none() {
            let client = self.with_built_in_roots.get_or_init(built_in_client).clone()?;
            match client.execute(request.clone().try_into()?).await {
                // Nothing has been sent, so even a request that must not be repeated can go again.
                Err(error) if error.is_connect() => {}
                answer => return read(answer?).await,
            }
        }
        let client = self.with_system_roots.get_or_init(|| Ok(builder().build()?)).clone()?;
        exchange(&client, request).await
    }
}

pub async fn exchange(client: &Client, request: WebRequest) -> Result<WebResponse, WebError> {
    read(client.execute(request.try_into()?).await?).await
}

fn built_in_client() -> Result<Client, WebError> {
    let roots = TLS_SERVER_ROOT_CERTS.iter().map(|root| Certificate::from_der(root));
    Ok(builder().tls_certs_only(roots.collect::<Result<Vec<_>, _>>()?).build()?)
}

fn builder() -> ClientBuilder {
    crate::aws::install_tls_provider();
    Client::builder().user_agent(USER_AGENT).redirect(Policy::none()).no_proxy()
}

async fn read(mut answer: reqwest::Response) -> Result<WebResponse, WebError> {
    let mut response = Response::new(Vec::new());
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
    while let Some(chunk) = answer.chunk().await? {
        response.body_mut().extend(chunk);
        if response.body().len() > LARGEST_DOCUMENT {
            return Err(WebError::TooLarge);
        }
    }
    Ok(response)
}
