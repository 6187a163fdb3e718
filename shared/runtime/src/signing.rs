//! Calls to an AWS service whose crate of the SDK would take minutes to compile, for the sake of one
//! or two operations. They are signed by AWS's own signer.

use aws_credential_types::provider::ProvideCredentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4::SigningParams,
};
use aws_types::SdkConfig;
use jiff::Timestamp;

use crate::{Error, web::WebRequest};

/// Where a service answers, unless the configuration names another endpoint. `host` is the first
/// label of its name.
pub fn endpoint(aws: &SdkConfig, host: &str) -> String {
    if let Some(url) = aws.endpoint_url() {
        return url.trim_end_matches('/').to_owned();
    }
    let region = aws.region().map_or("", AsRef::as_ref);
    let domain = match region.split('-').next() {
        Some("cn") => "amazonaws.com.cn",
        Some("eusc") => "amazonaws.eu",
        _ => "amazonaws.com",
    };
    // GovCloud's usual endpoint is its FIPS one.
    let is_fips = aws.use_fips() == Some(true) && !region.starts_with("us-gov-");
    format!("https://{host}{}.{region}.{domain}", if is_fips { "-fips" } else { "" })
}

pub async fn signed(
    mut request: WebRequest,
    aws: &SdkConfig,
    service: &str,
    now: Timestamp,
) -> Result<WebRequest, Error> {
    let provider = aws.credentials_provider().ok_or("no AWS credentials are set up")?;
    let identity = provider.provide_credentials().await?.into();
    let signing = (SigningParams::builder().identity(&identity).name(service))
        .region(aws.region().ok_or("no AWS region is set")?.as_ref())
        .time(now.try_into()?)
        .settings(SigningSettings::default())
        .build()?;
    let headers = request.headers().iter();
    let signable = SignableRequest::new(
        request.method().as_str(),
        request.uri().to_string(),
        headers.filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?))),
        SignableBody::Bytes(request.body()),
    )?;
    let (signature, _) = sign(signable, &signing.into())?.into_parts();
    signature.apply_to_request_http1x(&mut request);
    Ok(request)
}
