//! The one call that the command makes to CloudFormation. The SDK's crate for that service takes
//! longer to compile than any other dependency, so the call is signed by AWS's signer and sent here.

use std::{collections::BTreeMap, time::SystemTime};

use anyhow::{Context, Result, bail};
use aws_credential_types::provider::ProvideCredentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4::SigningParams,
};
use aws_types::{SdkConfig, service_config::ServiceConfigKey};
use roxmltree::{Document, Node};
use url::{Url, form_urlencoded::Serializer};

use crate::{
    http::client_for,
    patience::{GIVE_UP_AFTER, answer_from},
};

const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");
const TRIES: u32 = 3;

pub async fn stack_outputs(
    aws: &SdkConfig,
    region: &str,
    stack: &str,
) -> Result<BTreeMap<String, String>> {
    let parameters =
        [("Action", "DescribeStacks"), ("Version", "2010-05-15"), ("StackName", stack)];
    let body = Serializer::new(String::new()).extend_pairs(parameters).finish();
    let mut answer = post(aws, region, &body).await?;
    for tries in 1..TRIES {
        if answer.0.is_server_error() || answer.1.contains("<Code>Throttling</Code>") {
            store::back_off(4 + tries).await;
            answer = post(aws, region, &body).await?;
        }
    }
    let (status, text) = answer;
    let document =
        Document::parse(&text).with_context(|| format!("CloudFormation answered {status}"))?;
    if !status.is_success() {
        let [code, message] =
            ["Code", "Message"].map(|name| text_of(document.root(), name).unwrap_or_default());
        bail!("{code}: {message}");
    }
    let outputs = document
        .descendants()
        .filter(|node| node.has_tag_name("Outputs"))
        .flat_map(|outputs| outputs.children());
    Ok(outputs
        .filter_map(|output| text_of(output, "OutputKey").zip(text_of(output, "OutputValue")))
        .collect())
}

fn text_of(parent: Node, name: &str) -> Option<String> {
    parent.descendants().find(|node| node.has_tag_name(name))?.text().map(String::from)
}

async fn post(aws: &SdkConfig, region: &str, body: &str) -> Result<(reqwest::StatusCode, String)> {
    let provider = aws.credentials_provider().context("no AWS credentials are set up")?;
    let identity = provider.provide_credentials().await?.into();
    let signing =
        (SigningParams::builder().identity(&identity).region(region).name("cloudformation"))
            .time(SystemTime::now())
            .settings(SigningSettings::default())
            .build()?;
    let url = endpoint(aws, region)?;
    let signable = SignableRequest::new(
        "POST",
        url.as_str(),
        [FORM].into_iter(),
        SignableBody::Bytes(body.as_bytes()),
    )?;
    let (signature, _) = sign(signable, &signing.into())?.into_parts();

    let request = client_for(&url)?.post(url.clone()).timeout(GIVE_UP_AFTER).body(body.to_owned());
    let headers = signature.headers().chain([FORM]);
    let request = headers.fold(request, |request, (name, value)| request.header(name, value));
    let response = answer_from(url.as_str(), request.send()).await?;
    Ok((response.status(), response.text().await?))
}

/// The usual settings can name another, as they can for any of the SDK's clients.
fn endpoint(aws: &SdkConfig, region: &str) -> Result<Url> {
    let key = ServiceConfigKey::builder()
        .service_id("CloudFormation")
        .env("AWS_ENDPOINT_URL")
        .profile("endpoint_url")
        .build()?;
    let own = aws.service_config().and_then(|config| config.load_config(key));
    let url = own.or(aws.endpoint_url().map(String::from)).unwrap_or_else(|| {
        let domain = match region.split('-').next() {
            Some("cn") => "amazonaws.com.cn",
            Some("eusc") => "amazonaws.eu",
            _ => "amazonaws.com",
        };
        // GovCloud's usual endpoint is its FIPS one.
        let is_fips = aws.use_fips() == Some(true) && !region.starts_with("us-gov-");
        format!("https://cloudformation{}.{region}.{domain}", if is_fips { "-fips" } else { "" })
    });
    url.parse().with_context(|| format!("the endpoint {url} is not a URL"))
}
