use super::{proxy::TrustedProxy, request::Request};
use crate::{SettingError, Settings, settings};

/// The origin at which buyers see the stack.
///
/// Without a domain of its own, the template cannot tell that to the functions behind the gateway,
/// since the gateway's address depends on them. They go by each request.
pub struct Origin {
    fixed: Option<String>,
    proxy: TrustedProxy,
}

impl Origin {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let fixed = settings.optional(settings::PUBLIC_URL);
        let fixed = fixed.map(|url| url.trim_end_matches('/').to_owned());
        Ok(Self { fixed, proxy: TrustedProxy::new(settings)? })
    }

    pub fn of(&self, request: &Request) -> String {
        self.fixed.clone().unwrap_or_else(|| self.proxy.origin(request))
    }
}
