//! That SES will send the winners' mail, and in time.

use anyhow::Result;
use domain::terms::Terms;
use serde::Deserialize;
use url::form_urlencoded::byte_serialize;

use super::finding::{Finding, or_ok};
use crate::{aws_api::Service, cloudformation::Deployment, forecast::Mailing};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Account {
    production_access_enabled: bool,
    sending_enabled: bool,
    send_quota: Quota,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Quota {
    max_send_rate: f64,
    /// -1 is no limit.
    max24_hour_send: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Identity {
    verified_for_sending_status: bool,
}

pub async fn check(deployment: &Deployment, sales: &[Terms], buyers: u32) -> Result<Vec<Finding>> {
    let Some(sender) = deployment.outputs.get("MailFrom") else { return Ok(Vec::new()) };
    let ses = Service { aws: &deployment.aws, id: "SESv2", host: "email", signing_name: "ses" };
    let account: Account = ses.get("/v2/email/account").await?;
    let mut faults = Vec::new();
    if !is_verified(&ses, sender).await? {
        faults.push(Finding::problem(
            "SES has verified neither MailFrom nor its domain.",
            "Verify one of them in SES, in the stack's region.",
        ));
    }
    if !account.sending_enabled {
        faults.push(Finding::problem("SES has paused this account.", "See why in SES's console."));
    }
    if !account.production_access_enabled {
        faults.push(Finding::problem(
            "SES is in its sandbox, where it mails only verified addresses.",
            "Request production access in SES's console.",
        ));
    }
    let Quota { max_send_rate, max24_hour_send: daily } = account.send_quota;
    for terms in sales {
        let Mailing { winners, seconds, advice, .. } =
            Mailing::new(terms, Some(buyers), (max_send_rate as u32).max(1));
        let found = format!("The last winner of {} is mailed after {seconds} s.", terms.id);
        faults.extend(advice.into_iter().map(|advice| Finding::warning(&found, advice)));
        // Each hears that they must pay, and then that they have paid or are too late.
        if (0.0..f64::from(2 * winners)).contains(&daily) {
            faults.push(Finding::problem(
                format!("SES allows {daily} mails a day, and {} needs {}.", terms.id, 2 * winners),
                "Ask for a higher sending quota in the Service Quotas console.",
            ));
        }
    }
    Ok(or_ok(
        faults,
        format!("SES has verified the sender, and sends {max_send_rate} mails a second."),
    ))
}

/// A verified domain also covers its subdomains.
async fn is_verified(ses: &Service<'_>, sender: &str) -> Result<bool> {
    let address = sender.rsplit('<').next().unwrap_or(sender).trim_end_matches('>');
    let domain = address.rsplit('@').next();
    let domains = std::iter::successors(domain, |domain| Some(domain.split_once('.')?.1));
    for name in [address].into_iter().chain(domains.filter(|domain| domain.contains('.'))) {
        let name = String::from_iter(byte_serialize(name.as_bytes()));
        match ses.get(&format!("/v2/email/identities/{name}")).await {
            Ok(Identity { verified_for_sending_status: true }) => return Ok(true),
            Err(error) if !error.to_string().starts_with("NotFound") => return Err(error),
            _ => {}
        }
    }
    Ok(false)
}
