//! The account's quotas and the stack's own limits, against what each sale needs.

use anyhow::{Context, Result};
use aws_types::SdkConfig;
use domain::terms::Terms;
use serde_json::{Value, json};

use super::finding::{Finding, or_ok};
use crate::{
    aws_api::Service,
    cloudformation::Deployment,
    forecast::{Audience, Forecast, Need},
    terminal::count,
};

/// The service with which the forecast's name for it begins, and the account's own figure.
type Quota = (&'static str, u64);

pub async fn check(
    deployment: &Deployment,
    sales: &[Terms],
    audience: Audience,
) -> Result<Vec<Finding>> {
    let quotas = read_quotas(&deployment.aws).await?;
    let mut findings = Vec::new();
    for terms in sales {
        let forecast = Forecast::new(terms, audience);
        let sale = format!("{} with {} buyers", terms.id, count(audience.buyers));
        let mut faults = Vec::new();
        for need in &forecast.quotas {
            let quota = quotas.iter().find(|(service, _)| need.name.starts_with(service));
            let (_, quota) = quota.with_context(|| format!("nothing tells {}", need.name))?;
            faults.extend((*quota < need.needed).then(|| low_quota(&sale, need, *quota)));
        }
        faults.extend(
            forecast.parameters.iter().filter_map(|it| low_parameter(&sale, it, deployment)),
        );
        let beyond_quotas =
            |advice| Finding::warning(format!("No quota is enough for {sale}."), advice);
        faults.extend(forecast.advice.into_iter().map(beyond_quotas));
        findings.extend(or_ok(faults, format!("The quotas and parameters are enough for {sale}.")));
    }
    Ok(findings)
}

fn low_quota(sale: &str, need: &Need, quota: u64) -> Finding {
    // The rest of the name tells of the default, which no longer matters.
    let name = need.name.split(" (").next().unwrap_or(need.name);
    Finding::problem(
        format!(
            "{name}: the account has {}, and {sale} needs {}.",
            count(quota),
            count(need.needed)
        ),
        "Ask for more in the Service Quotas console, at least a week ahead.",
    )
}

fn low_parameter(sale: &str, need: &Need, deployment: &Deployment) -> Option<Finding> {
    let Need { name, needed, default } = *need;
    let given = deployment.parameters.get(name).and_then(|value| value.parse().ok());
    // 0 leaves a table as warm as it was made.
    let value = given.filter(|&value| value > 0).unwrap_or(default);
    (value < needed).then(|| {
        Finding::problem(
            format!("{name} comes to {}, and {sale} needs {}.", count(value), count(needed)),
            format!("Deploy with {name}={needed}."),
        )
    })
}

async fn read_quotas(aws: &SdkConfig) -> Result<[Quota; 3]> {
    let service = |id, host| Service { aws, id, host, signing_name: host };
    let gateway = service("API Gateway", "apigateway").get("/account").await?;
    let lambda = service("Lambda", "lambda").get("/2016-08-19/account-settings").await?;
    let dynamodb = service("DynamoDB", "dynamodb");
    let tables = dynamodb.call("1.0", "DynamoDB_20120810.DescribeLimits", &json!({})).await?;
    let quota = |name, answer: Value, path| {
        let figure = answer.pointer(path).and_then(Value::as_f64);
        figure.map(|it| (name, it as u64)).with_context(|| format!("{name} did not give {path}"))
    };
    Ok([
        quota("API Gateway", gateway, "/throttleSettings/rateLimit")?,
        quota("Lambda", lambda, "/AccountLimit/ConcurrentExecutions")?,
        quota("DynamoDB", tables, "/TableMaxWriteCapacityUnits")?,
    ])
}
