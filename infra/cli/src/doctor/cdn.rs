//! That the CDN keeps a sale's status, and none of a buyer's own answers.

use anyhow::Result;
use domain::ids::SaleId;
use reqwest::Response;

use super::finding::Finding;
use crate::{cloudformation::Deployment, connection::Connection, patience::GIVE_UP_AFTER};

/// The status is kept for only a second, and an edge has several servers.
const LOOKS: usize = 6;

const RESTORE: &str = "Detect the stack's drift in CloudFormation, and undo what was changed by hand in the distribution. Check any proxy in front of it too.";

pub async fn check(
    stack: &Connection,
    deployment: &Deployment,
    sale: Option<&SaleId>,
) -> Result<Vec<Finding>> {
    if !deployment.has_cdn() {
        return Ok(vec![Finding::warning(
            "The stack has no CDN, so every poll of every page runs a function.",
            "Deploy with UseCdn=true if the account and the region allow it.",
        )]);
    }
    let Some(sale) = sale else {
        return Ok(vec![Finding::warning(
            "There is no sale to try the cache on.",
            "Apply one, and run this again.",
        )]);
    };
    let url = format!("{}/api/sales/{sale}", stack.url);
    Ok(vec![status(stack, &url).await?, own_answers(stack, &format!("{url}/entry")).await?])
}

async fn status(stack: &Connection, url: &str) -> Result<Finding> {
    for _ in 0..LOOKS {
        let response = stack.http.get(url).timeout(GIVE_UP_AFTER).send().await?;
        if is_from_cache(&response.error_for_status()?) {
            return Ok(Finding::ok("The status is served from the cache."));
        }
    }
    let found = format!("The status never came from the cache in {LOOKS} requests.");
    Ok(Finding::problem(found, RESTORE))
}

/// Asks as two callers whom the stack refuses in different words, so that no entry need be made.
async fn own_answers(stack: &Connection, url: &str) -> Result<Finding> {
    let request = || stack.http.get(url).timeout(GIVE_UP_AFTER);
    let first = request().send().await?;
    let second = request().bearer_auth("not-a-ticket").send().await?;
    let is_kept = is_from_cache(&first) || is_from_cache(&second);
    Ok(if is_kept || first.text().await? == second.text().await? {
        Finding::problem("Two callers got the same answer on a buyer's own route.", RESTORE)
    } else {
        Finding::ok("Each caller gets an answer of their own on a buyer's route.")
    })
}

fn is_from_cache(response: &Response) -> bool {
    response.headers().get("x-cache").is_some_and(|it| it.as_bytes().starts_with(b"Hit"))
}
