//! A report as one web page, which has no script and loads nothing.

use askama::Template;

use super::document::{Bar, Block, Document};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    document: &'a Document,
}

pub fn page(document: &Document) -> askama::Result<String> {
    Page { document }.render()
}

/// A bar's length, as a percentage of the longest.
fn length(bar: &Bar, all: &[Bar]) -> String {
    let longest = all.iter().map(|bar| bar.size).fold(f64::MIN_POSITIVE, f64::max);
    format!("{:.2}", 100.0 * bar.size / longest)
}
