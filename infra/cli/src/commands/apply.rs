//! `flashsale sale apply`.

use anyhow::{Result, anyhow};
use domain::{
    edit::{Change, Refusal},
    sale::Sale,
    terms::Admission,
};
use jiff::{SignedDuration, Timestamp};
use operator::{Applied, OperatorError, new_key};
use serde_json::json;

use crate::{
    connection::Connection,
    sale_file::SaleFile,
    terminal::{Terminal, table, time_in, warn},
};

pub const OPENS_AT_ONCE: &str =
    "starts_at is in the past, so the sale opens at once and its terms are frozen";

const SHORT_NOTICE: SignedDuration = SignedDuration::from_mins(5);

const ENTRANTS_STAY: &str = "this changes what a token must show. Whoever has entered already stays in, as they entered; `buyers export` lists them, and `buyers block` keeps them out";

const TOUCHED_ARE_TOLD: &str = "Their page shows the change before they pay; whoever chose an item that is gone must choose again";

const WINNERS_ARE_NOT_TOLD: &str = "this stack has neither mail nor a webhook. A winner who has closed the page is told only if the shop reads the event queue; set MailFrom or EventsUrl";

const LONGEST_SHOWN: usize = 40;

pub async fn run(
    SaleFile { terms, page, zone }: &SaleFile,
    stack: &Connection,
    dry_run: bool,
    terminal: Terminal,
) -> Result<()> {
    let (id, key) = (&terms.id, new_key());
    let (mut applied, next) = stack.operator.plan(terms, page, &key).await.map_err(name_frozen)?;
    match next.and_then(|sale| doubt(&applied, &sale, stack.operator.clock.now())) {
        Some(doubt) if dry_run => warn(doubt),
        Some(doubt) => terminal.double_check(doubt).await?,
        None => {}
    }
    let touched = stack.operator.entrants_touched_by(terms).await?;
    if !dry_run {
        applied = stack.operator.apply(terms, page, &key).await.map_err(name_frozen)?;
    }

    if let Applied::Edited(changes) = &applied
        && changes.iter().any(is_checked_on_entering)
    {
        warn(ENTRANTS_STAY);
    }

    let tells_nobody = !stack.sends_mail && stack.webhook.is_none();
    if tells_nobody && applied == Applied::Created && terms.admission == Admission::Draw {
        warn(WINNERS_ARE_NOT_TOLD);
    }
    if touched > 0 {
        let entrants = if touched == 1 { "entrant" } else { "entrants" };
        warn(&format!("this changes what {touched} {entrants} chose. {TOUCHED_ARE_TOLD}"));
    }

    let url = stack.page_url(id);
    let (create, edit) =
        if dry_run { ("Would create", "Would edit") } else { ("Created", "Edited") };
    let (text, changes) = match &applied {
        Applied::Created => {
            let start = time_in(zone, terms.starts_at);
            (format!("{create} {id}, starting {start}.\n{url}"), &[][..])
        }
        Applied::Edited(changes) if changes.is_empty() => (format!("{id} is up to date."), &[][..]),
        Applied::Edited(changes) => (format!("{edit} {id}:\n\n{}", list(changes)), &changes[..]),
    };
    let created = applied == Applied::Created;
    let data = json!({"id": id, "url": url, "created": created, "changes": changes, "entrants_touched": touched});
    terminal.report(&data, text)
}

/// A mistyped start cannot be taken back once the sale has opened.
fn doubt(applied: &Applied, sale: &Sale, now: Timestamp) -> Option<&'static str> {
    let old_start = match applied {
        Applied::Created => None,
        Applied::Edited(changes) => {
            let change = changes.iter().find(|change| change.setting == "starts_at")?;
            change.from.as_deref()?.parse::<Timestamp>().ok()
        }
    };
    let start = sale.terms.starts_at;
    if sale.is_due_to_open(now) {
        Some(OPENS_AT_ONCE)
    } else {
        let sudden = old_start.is_some_and(|old| start < old) && start < now + SHORT_NOTICE;
        sudden
            .then_some("the start moves to within five minutes, so buyers who count on the old one may miss it")
    }
}

fn is_checked_on_entering(change: &Change) -> bool {
    ["identity", "eligibility.claims.", "eligibility.chances_claim"]
        .iter()
        .any(|name| change.setting.starts_with(name))
}

fn name_frozen(error: OperatorError) -> anyhow::Error {
    let OperatorError::Edit(Refusal::Frozen(changes)) = &error else { return error.into() };
    anyhow!("{error}:\n\n{}\n\nNothing was changed. Put these back and apply again.", list(changes))
}

fn list(changes: &[Change]) -> String {
    let shown = |value: &Option<String>| {
        console::truncate_str(value.as_deref().unwrap_or("(none)"), LONGEST_SHOWN, "…").into_owned()
    };
    let row = |change: &Change| [change.setting.clone(), shown(&change.from), shown(&change.to)];
    table(["setting", "from", "to"], changes.iter().map(row))
}
