//! Reports. Figures are first laid out as a document, which the terminal and the web page each
//! show in their own way, so the two say the same.

mod audit;
mod chart;
mod document;
mod html;
mod money;
mod overview;
mod proof;
mod sale;
mod sections;
mod text;

use std::io::Write;

use anyhow::Result;
pub use audit::{audit_blocks, verdict};
pub use document::{Bar, Block, Document, Section};
pub use sale::SaleReport;
use serde::Serialize;
pub use text::blocks_as_text;

use crate::{
    terminal::{self, Terminal},
    whole_file::WholeFile,
};

impl Document {
    /// A chapter for each sale, and for several, one before those about all of them.
    pub fn of(sales: &[SaleReport]) -> Self {
        let overview = (sales.len() > 1).then(|| overview::chapter(sales));
        Self { chapters: overview.into_iter().chain(sales.iter().map(sections::chapter)).collect() }
    }

    /// Writes the page if there is a file for it, and prints either `data` or the summary.
    pub fn publish(
        &self,
        file: Option<WholeFile>,
        data: &impl Serialize,
        terminal: Terminal,
    ) -> Result<()> {
        let mut written = None;
        if let Some(file) = file {
            file.writer().write_all(html::page(self)?.as_bytes())?;
            written = Some(format!("Wrote {}.", file.path().display()));
            file.finish()?;
        }
        terminal.report(data, text::summary(self))?;
        written.into_iter().for_each(terminal::note);
        Ok(())
    }
}
