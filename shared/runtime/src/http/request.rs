use domain::language::Language;
use lambda_http::{
    RequestExt, aws_lambda_events::apigw::ApiGatewayV2httpRequestContext, http::Method,
    request::RequestContext,
};
use serde::de::DeserializeOwned;

use super::problem::Problem;

pub struct Request(lambda_http::Request);

impl Request {
    pub(crate) fn new(request: lambda_http::Request, largest_body: usize) -> Result<Self, Problem> {
        if request.body().len() > largest_body { Err(Problem::TooLarge) } else { Ok(Self(request)) }
    }

    pub fn method(&self) -> &Method {
        self.0.method()
    }

    /// The path's segments, without the name of the gateway's stage.
    pub fn path(&self) -> Vec<&str> {
        let stage = self.context().and_then(|context| context.stage.as_deref());
        let mut segments = self.0.raw_http_path().split('/').skip(1).peekable();
        segments.next_if(|&first| Some(first) == stage);
        segments.collect()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        // Not only ASCII: the cookies of the shop's whole domain come in one header.
        str::from_utf8(self.0.headers().get(name)?.as_bytes()).ok()
    }

    pub fn query(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.0.uri().query()?.as_bytes());
        pairs.find(|(own, _)| own == name).map(|(_, value)| value.into())
    }

    /// The one that is asked for by name, or else the browser's first, or else English.
    pub fn language(&self, asked: Option<&str>) -> Language {
        let first = self.header("accept-language").and_then(|all| all.split([',', ';']).next());
        [asked, first].into_iter().flatten().find_map(|tag| tag.parse().ok()).unwrap_or_default()
    }

    pub fn bearer(&self) -> Result<&str, Problem> {
        match self.header("authorization").and_then(|value| value.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
            _ => Err(Problem::Unauthenticated(
                "There is no Bearer token in the Authorization header.",
            )),
        }
    }

    pub fn body(&self) -> &[u8] {
        self.0.body()
    }

    /// The body as a JSON object. A refusal names the field.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let object: serde_json::Map<_, _> =
            serde_json::from_slice(self.body()).map_err(|error| {
                Problem::InvalidRequest(format!("the body is not a JSON object: {error}"))
            })?;
        serde_path_to_error::deserialize(serde_json::Value::Object(object))
            .map_err(|error| Problem::InvalidRequest(error.to_string()))
    }

    pub(super) fn context(&self) -> Option<&ApiGatewayV2httpRequestContext> {
        match self.0.request_context_ref()? {
            RequestContext::ApiGatewayV2(context) => Some(context),
            _ => None,
        }
    }
}
