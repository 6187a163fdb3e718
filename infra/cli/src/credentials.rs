//! The usual AWS settings and credentials.

use aws_config::{
    BehaviorVersion, ConfigLoader, credential_process::CredentialProcessProvider, profile,
};
use aws_smithy_http_client::tls::TrustStore;
use aws_types::{
    SdkConfig,
    os_shim_internal::{Env, Fs},
};

/// Gives the chosen profile's credentials, and renews a session that needs it.
const EXPORT: &str = "aws configure export-credentials --format process";

/// A session that `aws login` began is left to the AWS CLI, which its owner must have. The SDK can
/// renew one only with the crate of a further service.
pub async fn load() -> SdkConfig {
    if rests_on_login_session().await {
        loader().credentials_provider(CredentialProcessProvider::new(EXPORT.into())).load().await
    } else {
        loader().load().await
    }
}

fn loader() -> ConfigLoader {
    let https = runtime::aws::https_client(TrustStore::default());
    aws_config::defaults(BehaviorVersion::latest()).http_client(https)
}

/// Whether the chosen profile has such a session, or assumes a role from one that has.
async fn rests_on_login_session() -> bool {
    let environment = Env::real();
    // Keys in the environment come before any profile.
    if environment.get("AWS_ACCESS_KEY_ID").is_ok() {
        return false;
    }
    let Ok(all) = profile::load(&Fs::real(), &environment, &Default::default(), None).await else {
        return false;
    };
    let chosen = all.get_profile(all.selected_profile());
    let chain = std::iter::successors(chosen, |it| all.get_profile(it.get("source_profile")?));
    // A profile may name itself as its source.
    chain.take(all.profiles().count()).any(|it| it.get("login_session").is_some())
}
