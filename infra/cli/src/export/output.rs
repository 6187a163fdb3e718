//! Writing an export, in any format, to a file or to standard output.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use domain::sale::Sale;
use futures::{Stream, TryStreamExt};
use serde::Serialize;

use super::sheets::{Cell, Heading, Sheet};
use crate::{
    arguments::{Export, Format},
    terminal::{self, Terminal},
    whole_file::WholeFile,
};

/// How one kind of record is exported.
pub trait Table {
    type Record;

    /// Its plural, capitalised.
    const NAME: &str;

    fn heading(&self) -> Heading;
    fn rows(&self, record: &Self::Record) -> Vec<Vec<Cell>>;
    fn json(&self, record: &Self::Record) -> impl Serialize;
}

/// `pages` has each page's records, with the fraction of the sale that has been read.
pub async fn export<T: Table>(
    table: &T,
    pages: impl Stream<Item = Result<(Vec<T::Record>, f64)>>,
    sale: &Sale,
    options: &Export,
    terminal: Terminal,
) -> Result<()> {
    let format = format(options, terminal)?;
    let Some(path) = &options.output else {
        let is_on_screen = terminal::is_interactive();
        ensure!(
            !(format == Format::Xlsx && is_on_screen),
            "a terminal cannot show XLSX; name a file with --output"
        );
        return write(table, pages, format, io::stdout(), is_on_screen).await.map(drop);
    };
    let file = WholeFile::begin(path)?;
    if path.exists() && sale.purged {
        let question =
            format!("{} may be the last copy of the purged contacts. Replace it?", path.display());
        terminal.confirm(question).await?;
    } else if path.metadata().is_ok_and(|file| file.len() > 0) {
        terminal.double_check(&format!("this replaces {}", path.display())).await?;
    }
    let count = write(table, pages, format, file.writer(), false).await?;
    file.finish()?;
    terminal::note(format_args!("Wrote {}. {}: {count}.", path.display(), T::NAME));
    Ok(())
}

fn format(options: &Export, terminal: Terminal) -> Result<Format> {
    let extension = options.output.as_ref().and_then(|path| path.extension()?.to_str());
    match (options.format, extension) {
        (Some(format), _) => Ok(format),
        _ if terminal.json => Ok(Format::Jsonl),
        (None, None) => Ok(Format::Csv),
        (None, Some(extension)) => Format::from_str(extension, true).map_err(|_| {
            anyhow!("there is no format .{extension}; end the name in .csv, .jsonl or .xlsx, or give --format")
        }),
    }
}

async fn write<T: Table>(
    table: &T,
    pages: impl Stream<Item = Result<(Vec<T::Record>, f64)>>,
    format: Format,
    out: impl Write,
    is_on_screen: bool,
) -> Result<usize> {
    let (mut out, mut pages, mut count) = (BufWriter::new(out), std::pin::pin!(pages), 0);
    let mut sheet = match format {
        Format::Csv => Some(Sheet::csv(table.heading(), &mut out)?),
        Format::Xlsx => Some(Sheet::xlsx(table.heading())?),
        Format::Jsonl => None,
    };
    // A bar among the rows on one screen would garble both.
    let bar = (!is_on_screen).then(|| terminal::fraction_bar("Exporting"));
    while let Some((records, done)) = pages.try_next().await? {
        for record in &records {
            match &mut sheet {
                Some(sheet) => {
                    for mut row in table.rows(record) {
                        if is_on_screen {
                            row = row.into_iter().map(Cell::inert).collect();
                        }
                        sheet.add(&row, &mut out)?;
                    }
                }
                None => writeln!(out, "{}", terminal::json(&table.json(record))?)?,
            }
        }
        count += records.len();
        bar.iter().for_each(|show| show(done));
    }
    if let Some(sheet) = sheet {
        sheet.finish(&mut out)?;
    }
    out.flush()?;
    Ok(count)
}
