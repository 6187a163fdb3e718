use std::net::{IpAddr, Ipv4Addr};

use domain::address::Address;
use subtle::ConstantTimeEq;

use super::{problem::Problem, request::Request};
use crate::{SettingError, Settings, settings};

/// The CDN sends its secret in this header.
pub const ORIGIN_HEADER: &str = "x-flashsale-origin";

/// Tells where a request came from and went to. The CDN is known by its secret, since anyone can
/// reach the gateway and send the same headers.
pub struct TrustedProxy {
    secret: Option<String>,
}

impl TrustedProxy {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        Ok(Self { secret: settings.optional_secret(settings::ORIGIN_SECRET)? })
    }

    /// A stack that has a CDN serves no request that went round it, and so round the WAF.
    pub(crate) fn admit(&self, request: &Request) -> Result<(), Problem> {
        if self.secret.is_none() || self.has_forwarded(request) {
            Ok(())
        } else {
            Err(Problem::WrongHost)
        }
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
        request.header(header).filter(|_| self.has_forwarded(request))
    }

    fn has_forwarded(&self, request: &Request) -> bool {
        let both = self.secret.as_ref().zip(request.header(ORIGIN_HEADER));
        both.is_some_and(|(secret, shown)| secret.as_bytes().ct_eq(shown.as_bytes()).into())
    }
}
