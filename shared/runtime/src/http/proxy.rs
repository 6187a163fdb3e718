use std::net::{IpAddr, Ipv4Addr};

use domain::address::Address;
use subtle::ConstantTimeEq;

use super::request::Request;
use crate::{SettingError, Settings, settings};

/// Tells where a request came from and went to. What the CDN says is believed only with its secret,
/// since anyone can reach the gateway and send the same headers.
pub struct TrustedProxy {
    secret: Option<String>,
}

impl TrustedProxy {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        Ok(Self { secret: settings.optional_secret(settings::ORIGIN_SECRET)? })
    }

    pub fn address(&self, request: &Request) -> Address {
        // `address:port`, with no brackets around IPv6.
        let viewer = self.forwarded(request, "cloudfront-viewer-address");
        let viewer = viewer.and_then(|value| value.rsplit_once(':')?.0.parse::<IpAddr>().ok());
        let source = || request.context()?.http.source_ip.as_deref()?.parse().ok();
        viewer.or_else(source).unwrap_or(Ipv4Addr::UNSPECIFIED.into()).into()
    }

    /// The origin that the buyer's browser sees.
    pub(super) fn origin(&self, request: &Request) -> String {
        let gateway = || request.context()?.domain_name.as_deref();
        let host = self.forwarded(request, "x-flashsale-host").or_else(gateway);
        format!("https://{}", host.unwrap_or_default())
    }

    fn forwarded<'a>(&self, request: &'a Request, header: &str) -> Option<&'a str> {
        let shown = request.header("x-flashsale-origin")?.as_bytes();
        request.header(header).filter(|_| {
            self.secret.as_ref().is_some_and(|secret| secret.as_bytes().ct_eq(shown).into())
        })
    }
}
