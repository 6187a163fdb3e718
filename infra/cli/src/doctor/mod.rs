//! `flashsale doctor`: checks of a stack before the night. Each only reads.

mod alarms;
mod beacon;
mod cdn;
mod clock;
mod finding;
mod login;
mod mail;
mod quotas;
mod release;
mod stripe;
mod triggers;

use anyhow::{Result, anyhow, ensure};
use console::style;
use domain::{sale::Phase, terms::Terms};
use finding::{Finding, Verdict};
use serde::Serialize;
use serde_json::json;

use crate::{
    arguments::Doctor,
    cloudformation::Deployment,
    connection::Connection,
    demo,
    forecast::Audience,
    sale_file::SaleFile,
    terminal::{Terminal, inert},
};

const IF_UNCHECKED: &str = "If a right is missing, attach the policy in the stack's output DoctorPolicyArn. Otherwise try again.";

#[derive(Serialize)]
struct Row {
    check: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

#[derive(Default)]
struct Rows(Vec<Row>);

impl Rows {
    /// A check that cannot be made is a problem of its own, and hides no other.
    fn add(&mut self, check: &'static str, outcome: Result<Vec<Finding>>) {
        let findings = outcome.unwrap_or_else(|error| {
            vec![Finding::problem(format!("This cannot be checked: {error:#}"), IF_UNCHECKED)]
        });
        self.0.extend(findings.into_iter().map(|finding| Row { check, finding }));
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.0.iter().filter(|row| row.finding.verdict == verdict).count()
    }
}

pub async fn run(stack: &Connection, options: &Doctor, terminal: Terminal) -> Result<()> {
    let file = options.file.as_deref().map(SaleFile::load).transpose()?;
    let (mut rows, now) = (Rows::default(), stack.operator.clock.now());
    let sales = stack.operator.store.sales(false).await?.readable;
    let coming = sales.into_iter().filter(|sale| sale.phase(now) != Phase::Ended);
    let coming: Vec<_> = coming.map(|sale| sale.terms).collect();

    rows.add("clock", Ok(vec![clock::check(stack).await]));
    rows.add("login", Ok(vec![login::check(&stack.settings).await]));
    rows.add("beacon", Ok(beacon::check(stack).await));
    rows.add("stripe", Ok(stripe::check(stack).await));
    if let Some(deployment) = &stack.deployment {
        rows.add("cdn", cdn::check(stack, deployment, coming.first().map(|it| &it.id)).await);
        // With no sale to go by, the demo's still shows up an account that could run none.
        let planned = match file {
            Some(file) => vec![file.terms],
            None if coming.is_empty() => vec![demo::draw().terms],
            None => coming,
        };
        let Doctor { buyers, entering_over, .. } = *options;
        let audience = Audience { buyers, entering_over, has_cdn: deployment.has_cdn() };
        check_account(&mut rows, deployment, &planned, audience).await;
    }

    let (problems, warnings) = (rows.count(Verdict::Problem), rows.count(Verdict::Warning));
    let lines: String = rows.0.iter().map(describe).collect();
    let text = format!("{lines}\nProblems: {problems}. Warnings: {warnings}.");
    let printed = terminal.report(&json!({"ok": problems == 0, "findings": rows.0}), text);
    ensure!(problems == 0, "the stack is not ready for a sale");
    printed
}

async fn check_account(
    rows: &mut Rows,
    deployment: &Deployment,
    sales: &[Terms],
    audience: Audience,
) {
    rows.add("release", Ok(release::check(deployment)));
    rows.add("quotas", quotas::check(deployment, sales, audience).await);
    rows.add("mail", mail::check(deployment, sales, audience.buyers).await);
    match deployment.resources().await {
        Ok(resources) => {
            rows.add("triggers", triggers::check(&deployment.aws, &resources).await);
            rows.add("alarms", alarms::check(&deployment.aws, &resources).await);
        }
        Err(error) => {
            for check in ["triggers", "alarms"] {
                rows.add(check, Err(anyhow!("{error:#}")));
            }
        }
    }
}

fn describe(Row { check, finding }: &Row) -> String {
    let verdict = match finding.verdict {
        Verdict::Ok => style("ok").green(),
        Verdict::Warning => style("warning").yellow(),
        Verdict::Problem => style("problem").red(),
    };
    let remedy = finding.remedy.iter().map(|remedy| format!("{:19}{}\n", "", inert(remedy)));
    format!("{verdict:9}{check:10}{}\n{}", inert(&finding.found), String::from_iter(remedy))
}
