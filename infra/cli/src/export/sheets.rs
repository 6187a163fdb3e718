//! CSV and XLSX, written so that a spreadsheet takes text for text.

use std::io::{self, BufWriter, Seek, Write};

use anyhow::Result;
use jiff::Timestamp;
use rust_decimal::{Decimal, prelude::ToPrimitive};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::terminal;

/// Excel's limit, less the heading. Further rows go on a further worksheet.
const ROWS_PER_WORKSHEET: usize = 1_048_575;

/// Without it Excel reads UTF-8 in the system's own code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone)]
pub enum Cell {
    Text(String),
    Number(Decimal),
    Time(Timestamp),
    Empty,
}

impl Cell {
    pub fn text(value: Option<impl ToString>) -> Self {
        value.map_or(Self::Empty, |value| Self::Text(value.to_string()))
    }

    /// As a terminal may be shown it.
    pub fn inert(self) -> Self {
        match self {
            Self::Text(text) => Self::Text(terminal::inert(&text)),
            other => other,
        }
    }
}

/// Each column's name, and its width in characters.
pub type Heading = Vec<(&'static str, u8)>;

pub enum Sheet {
    Csv,
    Xlsx(Box<Book>),
}

pub struct Book {
    workbook: Workbook,
    heading: Heading,
    time_format: Format,
    rows: usize,
}

impl Sheet {
    pub fn csv(heading: Heading, out: &mut impl Write) -> Result<Self> {
        out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        write_record(heading.into_iter().map(|(name, _)| name.to_owned()), out)?;
        Ok(Self::Csv)
    }

    pub fn xlsx(heading: Heading) -> Result<Self> {
        let time_format = Format::new().set_num_format("yyyy-mm-dd hh:mm:ss \"UTC\"");
        let mut book = Book { workbook: Workbook::new(), heading, time_format, rows: 0 };
        book.add_worksheet()?;
        Ok(Self::Xlsx(Box::new(book)))
    }

    pub fn add(&mut self, row: &[Cell], out: &mut impl Write) -> Result<()> {
        match self {
            Self::Csv => write_record(row.iter().map(csv_field), out),
            Self::Xlsx(book) => book.add(row),
        }
    }

    pub fn finish(self, out: &mut impl Write) -> Result<()> {
        if let Self::Xlsx(mut book) = self {
            // The library would hide a closed pipe inside an error of its own.
            let mut archive = tempfile::tempfile()?;
            book.workbook.save_to_writer(BufWriter::new(&archive))?;
            archive.rewind()?;
            io::copy(&mut archive, out)?;
        }
        Ok(())
    }
}

impl Book {
    fn add_worksheet(&mut self) -> Result<()> {
        let worksheet = self.workbook.add_worksheet_with_constant_memory()?;
        worksheet.set_freeze_panes(1, 0)?;
        for (column, &(name, width)) in (0..).zip(&self.heading) {
            worksheet.set_column_width(column, width)?;
            worksheet.write_string_with_format(0, column, name, &Format::new().set_bold())?;
        }
        Ok(())
    }

    fn add(&mut self, cells: &[Cell]) -> Result<()> {
        let (index, row) =
            (self.rows / ROWS_PER_WORKSHEET, (self.rows % ROWS_PER_WORKSHEET) as u32 + 1);
        if index > 0 && row == 1 {
            self.add_worksheet()?;
        }
        self.rows += 1;
        let worksheet = self.workbook.worksheet_from_index(index)?;
        for (column, cell) in (0..).zip(cells) {
            match cell {
                Cell::Text(text) => worksheet.write_string(row, column, text)?,
                Cell::Number(number) => worksheet.write(row, column, number.to_f64())?,
                Cell::Empty => continue,
                Cell::Time(time) => {
                    let time = ExcelDateTime::from_timestamp(time.as_second())?;
                    worksheet.write_datetime_with_format(row, column, time, &self.time_format)?
                }
            };
        }
        Ok(())
    }
}

fn write_record(fields: impl Iterator<Item = String>, out: &mut impl Write) -> Result<()> {
    let mut line = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .buffer_capacity(512)
        .from_writer(Vec::new());
    line.write_record(fields)?;
    Ok(out.write_all(&line.into_inner()?)?)
}

/// CSV has no way to say that a field is text. A leading apostrophe keeps a spreadsheet from
/// running it as a formula, or from rounding it as a number or date.
fn csv_field(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => {
            let formula =
                text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            let numeric = text.contains(|letter: char| letter.is_ascii_digit())
                && text
                    .chars()
                    .all(|letter| letter.is_ascii_digit() || " .,:/-+eE%".contains(letter));
            if formula || numeric || text.starts_with('\'') {
                format!("'{text}")
            } else {
                text.clone()
            }
        }
        Cell::Number(number) => number.to_string(),
        Cell::Time(time) => time.to_string(),
        Cell::Empty => String::new(),
    }
}
