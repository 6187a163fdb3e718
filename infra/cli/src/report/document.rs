//! What a report is made of.

use super::chart::Chart;

pub struct Document {
    /// The first gives the document its title.
    pub chapters: Vec<Chapter>,
}

pub struct Chapter {
    pub title: String,
    pub subtitle: String,
    /// The few figures that are read first, each with its name.
    pub headline: Vec<(&'static str, String)>,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: &'static str,
    /// How to read it. The terminal's summary leaves this out.
    pub note: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Text(String),
    Good(String),
    Warning(String),
    Facts(Vec<(&'static str, String)>),
    Bars(Vec<Bar>),
    Table {
        heading: Vec<&'static str>,
        rows: Vec<Vec<String>>,
    },
    /// Only the page has charts.
    Chart(Chart),
}

pub struct Bar {
    pub label: String,
    pub percent: f64,
    pub value: String,
}

impl Section {
    pub fn new(
        title: &'static str,
        note: impl Into<String>,
        blocks: impl IntoIterator<Item = Block>,
    ) -> Self {
        Self { title, note: note.into(), blocks: blocks.into_iter().collect() }
    }
}

impl Block {
    pub fn table<const N: usize>(
        heading: [&'static str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        Self::Table { heading: heading.into(), rows: rows.into_iter().map(Vec::from).collect() }
    }
}
