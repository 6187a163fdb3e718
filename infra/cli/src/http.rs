//! The command's HTTP clients.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use url::Url;

use crate::patience::GIVE_UP_AFTER;

/// A client that heeds the usual proxy settings, unless the server is on this machine.
pub fn client_for(url: &Url) -> reqwest::Result<reqwest::Client> {
    match (runtime::settings::is_on_this_machine(url), url.scheme()) {
        (true, "http") => Ok(local::http_client()),
        (true, _) => local::client_builder().no_proxy().build(),
        (false, _) => local::client_builder().build(),
    }
}

pub async fn get_json<T: DeserializeOwned>(url: &str, bearer: Option<&str>) -> Result<T> {
    let fetch = async {
        let request = client_for(&url.parse()?)?.get(url).timeout(GIVE_UP_AFTER);
        let request = bearer.into_iter().fold(request, |request, key| request.bearer_auth(key));
        let answer = async { request.send().await?.error_for_status()?.json().await };
        anyhow::Ok(answer.await.map_err(reqwest::Error::without_url)?)
    };
    fetch.await.with_context(|| url.to_owned())
}
