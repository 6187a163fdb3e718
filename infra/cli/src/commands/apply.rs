//! `flashsale sale apply`.

use anyhow::{Result, anyhow};
use domain::edit::{Change, Refusal};
use serde_json::json;

use crate::{
    connection::Connection,
    operator::{Applied, new_key},
    sale_file::SaleFile,
    terminal::{Terminal, table, time_in},
};

const LONGEST_SHOWN: usize = 40;

pub async fn run(
    SaleFile { terms, page, zone }: &SaleFile,
    stack: &Connection,
    dry_run: bool,
    terminal: Terminal,
) -> Result<()> {
    let (id, key) = (&terms.id, new_key());
    let applied = if dry_run {
        stack.operator.plan(terms, page, &key).await.map(|(applied, _)| applied)
    } else {
        stack.operator.apply(terms, page, &key).await
    };
    let applied = applied.map_err(|error| match error.downcast_ref() {
        Some(Refusal::Frozen(changes)) => {
            anyhow!(
                "{error}:\n\n{}\n\nNothing was changed. Put these back and apply again.",
                list(changes)
            )
        }
        _ => error,
    })?;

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
    terminal.report(&json!({"id": id, "url": url, "created": created, "changes": changes}), text)
}

fn list(changes: &[Change]) -> String {
    let shown = |value: &Option<String>| {
        console::truncate_str(value.as_deref().unwrap_or("(none)"), LONGEST_SHOWN, "…").into_owned()
    };
    let row = |change: &Change| [change.setting.clone(), shown(&change.from), shown(&change.to)];
    table(["setting", "from", "to"], changes.iter().map(row))
}
