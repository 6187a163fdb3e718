//! `flashsale sale report`.

use anyhow::Result;
use serde_json::json;

use crate::{
    arguments::Report,
    connection::Connection,
    report::{Document, SaleReport},
    terminal::{Terminal, fraction_bar, warn},
    whole_file::WholeFile,
};

pub async fn run(stack: &Connection, options: &Report, terminal: Terminal) -> Result<()> {
    let file = options.output.as_deref().map(WholeFile::begin).transpose()?;
    // All are looked up first, so that a mistyped id costs no long read.
    let mut sales = Vec::new();
    for id in &options.sales {
        sales.push(stack.operator.sale(id).await?);
    }
    sales.sort_by_key(|sale| (sale.terms.starts_at, sale.id().clone()));
    sales.dedup_by_key(|sale| sale.id().clone());

    for sale in sales.iter().filter(|sale| sale.is_from_format_1) {
        let id = sale.id();
        warn(&format!("those who entered {id} under the first release count only if they ordered"));
    }

    let (bar, mut reports) = (fraction_bar("Counting"), Vec::new());
    for (sale, number) in sales.iter().zip(0_u32..) {
        let progress = |done| bar((f64::from(number) + done) / sales.len() as f64);
        let mut report = SaleReport::read(&stack.operator, sale, progress).await?;
        report.url = Some(stack.page_url(sale.id()));
        reports.push(report);
    }
    drop(bar);
    Document::of(&reports).publish(file, &json!({"sales": reports}), terminal)
}
