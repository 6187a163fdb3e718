//! What CloudFormation knows of a deployed stack.

use std::collections::BTreeMap;

use anyhow::Result;
use aws_types::SdkConfig;
use heck::ToShoutySnakeCase;
use roxmltree::Node;
use runtime::{Settings, settings};

use crate::aws_api::{Service, members, text_of};

const VERSION: (&str, &str) = ("Version", "2010-05-15");

/// What stands in for the value of a secret parameter.
const MASKED: &str = "****";

pub struct Deployment {
    pub aws: SdkConfig,
    pub name: String,
    pub status: String,
    pub parameters: BTreeMap<String, String>,
    pub outputs: BTreeMap<String, String>,
}

pub struct Resource {
    pub kind: String,
    pub logical_id: String,
    pub physical_id: String,
}

impl Deployment {
    pub async fn describe(aws: &SdkConfig, name: &str) -> Result<Self> {
        let read = |answer: Node| {
            let pairs = |list, key, value| {
                let pair = |member| text_of(member, key).zip(text_of(member, value));
                members(answer, list).filter_map(pair).collect()
            };
            Self {
                aws: aws.clone(),
                name: name.to_owned(),
                status: text_of(answer, "StackStatus").unwrap_or_default(),
                parameters: pairs("Parameters", "ParameterKey", "ParameterValue"),
                outputs: pairs("Outputs", "OutputKey", "OutputValue"),
            }
        };
        service(aws)
            .query(&[("Action", "DescribeStacks"), VERSION, ("StackName", name)], read)
            .await
    }

    /// Its outputs and the parameters that are no secret, under the names that functions know them
    /// by, as `MailFrom` is `FLASHSALE_MAIL_FROM`.
    pub fn settings(&self) -> Settings {
        let named = |(name, value): (&String, &String)| {
            (format!("FLASHSALE_{}", name.to_shouty_snake_case()), value.clone())
        };
        let mut values: BTreeMap<_, _> = self.parameters.iter().map(named).collect();
        // That parameter has a default, whereas the output is there only if Stripe is used.
        values.retain(|name, value| value != MASKED && name != settings::STRIPE_API_URL);
        values.extend(self.outputs.iter().map(named));
        values.into()
    }

    /// A short template has no such parameter, and always has a CDN.
    pub fn has_cdn(&self) -> bool {
        self.parameters.get("UseCdn").is_none_or(|used| used == "true")
    }

    pub async fn resources(&self) -> Result<Vec<Resource>> {
        let (mut resources, mut token) = (Vec::new(), None::<String>);
        loop {
            let mut fields =
                vec![("Action", "ListStackResources"), VERSION, ("StackName", &self.name)];
            fields.extend(token.as_deref().map(|token| ("NextToken", token)));
            let read = |answer: Node| {
                resources.extend(members(answer, "StackResourceSummaries").filter_map(resource));
                text_of(answer, "NextToken")
            };
            token = service(&self.aws).query(&fields, read).await?;
            if token.is_none() {
                return Ok(resources);
            }
        }
    }
}

/// Those of one type, such as `AWS::Events::Rule`.
pub fn of_kind<'a>(resources: &'a [Resource], kind: &str) -> Vec<&'a Resource> {
    resources.iter().filter(|resource| resource.kind == kind).collect()
}

fn resource(summary: Node) -> Option<Resource> {
    Some(Resource {
        kind: text_of(summary, "ResourceType")?,
        logical_id: text_of(summary, "LogicalResourceId")?,
        physical_id: text_of(summary, "PhysicalResourceId")?,
    })
}

fn service(aws: &SdkConfig) -> Service<'_> {
    Service { aws, id: "CloudFormation", host: "cloudformation", signing_name: "cloudformation" }
}
