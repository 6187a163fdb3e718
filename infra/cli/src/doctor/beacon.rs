//! That the beacon's relays give its latest round.

use anyhow::{Context, Result, ensure};
use domain::draw::{Chain, Signature};
use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};
use runtime::settings::BEACON_URLS;
use serde::Deserialize;

use super::finding::{Finding, or_ok};
use crate::{connection::Connection, http::get_json};

const TOLERATED_LAG: SignedDuration = SignedDuration::from_mins(1);

#[derive(Deserialize)]
struct Round {
    round: u64,
    signature: Signature,
}

pub async fn check(stack: &Connection) -> Vec<Finding> {
    let Some((chain, relays)) = stack.operator.beacon.zip(stack.settings.list(BEACON_URLS).ok())
    else {
        return vec![Finding::warning(
            "The stack has no beacon, so buyers must trust you not to have steered a draw.",
            "Deploy with the default BeaconUrls before you apply the sale.",
        )];
    };
    let now = stack.operator.clock.now();
    let answers = join_all(relays.iter().map(|relay| ask(relay, &chain, now))).await;
    // One relay is enough for a draw.
    let finding =
        if answers.iter().any(Result::is_ok) { Finding::warning } else { Finding::problem };
    let failures = answers.into_iter().filter_map(Result::err).map(|error| {
        finding(format!("A relay fails: {error:#}"), "If that lasts, deploy with other BeaconUrls.")
    });
    or_ok(failures.collect(), "Each relay gives the latest round, with a valid signature.")
}

async fn ask(relay: &str, chain: &Chain, now: Timestamp) -> Result<()> {
    let url = format!("{}/{}/public/latest", relay.trim_end_matches('/'), chain.hash);
    let Round { round, signature } = get_json(&url, None).await?;
    beacon::verify(chain, round, &signature).with_context(|| relay.to_owned())?;
    let is_recent = chain.time_of(round).is_some_and(|time| now - TOLERATED_LAG <= time);
    ensure!(is_recent, "{relay} has got only to round {round}");
    Ok(())
}
