//! A report as one web page, which has no script and loads nothing.

use askama::Template;

use super::document::{Block, Document};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    document: &'a Document,
}

pub fn page(document: &Document) -> askama::Result<String> {
    Page { document }.render()
}
