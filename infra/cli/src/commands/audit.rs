//! `flashsale audit`.

use anyhow::{Result, ensure};
use domain::ids::SaleId;

use crate::{
    connection::Connection,
    report::{self, audit_blocks},
    terminal::Terminal,
};

pub async fn run(stack: &Connection, id: &SaleId, terminal: Terminal) -> Result<()> {
    let sale = stack.operator.sale(id).await?;
    let audit = stack.operator.store.audit(&sale).await?;
    let text = report::blocks_as_text(&audit_blocks(&audit, sale.terms.currency));
    // A closed pipe must not turn a failed audit into exit status 0.
    let printed = terminal.report(&audit, text);
    ensure!(audit.ok, "the books of {id} do not add up");
    printed
}
