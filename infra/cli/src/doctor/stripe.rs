//! That Stripe sends the stack the events that it needs.

use runtime::{Settings, settings};
use serde::Deserialize;

use super::finding::Finding;
use crate::{connection::Connection, http::get_json};

const EVENTS: [&str; 8] = [
    "checkout.session.completed",
    "checkout.session.async_payment_succeeded",
    "checkout.session.async_payment_failed",
    "checkout.session.expired",
    "payment_intent.payment_failed",
    "refund.created",
    "refund.updated",
    "refund.failed",
];

#[derive(Deserialize)]
struct Endpoints {
    data: Vec<Endpoint>,
}

#[derive(Deserialize)]
struct Endpoint {
    url: String,
    status: String,
    livemode: bool,
    enabled_events: Vec<String>,
}

pub async fn check(stack: &Connection) -> Vec<Finding> {
    let Some(api) = stack.settings.optional(settings::STRIPE_API_URL) else { return Vec::new() };
    let url = format!("{}/api/stripe", stack.url);
    let mut findings = Vec::new();
    let has_secret = match &stack.deployment {
        Some(deployment) => deployment.outputs.contains_key("TakesStripeEvents"),
        None => stack.settings.unless_none(settings::STRIPE_WEBHOOK_SECRET).is_some(),
    };
    if !has_secret {
        findings.push(Finding::problem(
            "The stack has no StripeWebhookSecret, so it sends nobody to Stripe.",
            format!("{} Then deploy with its signing secret.", add_endpoint(&url)),
        ));
    }
    // A deployed stack does not give out its key.
    let sources = [&stack.settings, &Settings::from_process()];
    let Some(key) = sources.iter().find_map(|it| it.unless_none(settings::STRIPE_SECRET_KEY))
    else {
        findings.push(Finding::warning(
            "The endpoint at Stripe was not looked at.",
            format!(
                "Set {} to a key that may read webhook endpoints.",
                settings::STRIPE_SECRET_KEY
            ),
        ));
        return findings;
    };
    let listing = format!("{}/v1/webhook_endpoints?limit=100", api.trim_end_matches('/'));
    findings.push(match get_json::<Endpoints>(&listing, Some(&key)).await {
        Ok(endpoints) => judge(&endpoints.data, &url),
        Err(error) => Finding::problem(
            format!("Stripe does not list its endpoints: {error:#}"),
            format!("Check that {} may read webhook endpoints.", settings::STRIPE_SECRET_KEY),
        ),
    });
    findings
}

fn judge(endpoints: &[Endpoint], url: &str) -> Finding {
    let Some(endpoint) = endpoints.iter().find(|it| it.url == url && it.status == "enabled") else {
        return Finding::problem(
            "Stripe has no enabled endpoint for this stack.",
            add_endpoint(url),
        );
    };
    let is_sent = |event: &str| endpoint.enabled_events.iter().any(|it| it == event || it == "*");
    let missing: Vec<_> = EVENTS.into_iter().filter(|event| !is_sent(event)).collect();
    if !missing.is_empty() {
        Finding::problem(
            format!("Stripe does not send {}.", missing.join(", ")),
            "Add those events to the endpoint in Stripe's dashboard.",
        )
    } else if endpoint.livemode {
        Finding::ok("Stripe sends the stack every event that it needs.")
    } else {
        Finding::warning(
            "The endpoint is complete, but in a sandbox, where no money moves.",
            "Before the real sale, deploy with the live key and a live endpoint's secret.",
        )
    }
}

fn add_endpoint(url: &str) -> String {
    format!("In Stripe's dashboard, add the endpoint {url} for {}.", EVENTS.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_that_tells_of_no_declined_card_is_incomplete() {
        let others = EVENTS.into_iter().filter(|event| !event.starts_with("payment_intent"));
        let endpoint = Endpoint {
            url: "url".into(),
            status: "enabled".into(),
            livemode: true,
            enabled_events: others.map(String::from).collect(),
        };
        let found = judge(&[endpoint], "url").found;
        assert_eq!(found, "Stripe does not send payment_intent.payment_failed.");
    }
}
