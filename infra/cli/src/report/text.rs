//! A report for the terminal.

use console::style;

use super::document::{Block, Chapter, Document, Section};
use crate::terminal::{columns, facts, inert};

pub fn summary(document: &Document) -> String {
    Vec::from_iter(document.chapters.iter().map(chapter)).join("\n\n\n")
}

fn chapter(Chapter { title, subtitle, headline, sections }: &Chapter) -> String {
    let head = format!("{}\n{subtitle}", style(inert(title)).bold().underlined());
    let section = |Section { title, blocks, .. }: &Section| {
        let body = blocks_as_text(blocks);
        (!body.is_empty()).then(|| format!("{}\n{body}", style(title).bold()))
    };
    let parts = [head, facts(headline.clone())].into_iter();
    Vec::from_iter(parts.chain(sections.iter().filter_map(section))).join("\n\n")
}

pub fn blocks_as_text(blocks: &[Block]) -> String {
    let mut text = String::new();
    let mut follows_sentence = false;
    for block in blocks {
        let (part, is_sentence) = match block {
            Block::Text(sentence) => (inert(sentence), true),
            Block::Good(sentence) => (style(inert(sentence)).green().to_string(), true),
            Block::Warning(sentence) => (style(inert(sentence)).red().to_string(), true),
            Block::Facts(pairs) => (facts(pairs.clone()), false),
            Block::Bars(bars) => {
                (facts(bars.iter().map(|bar| (bar.label.as_str(), bar.value.clone()))), false)
            }
            Block::Table { heading, rows } => (columns(heading, rows), false),
            Block::Chart(_) => continue,
        };
        if !text.is_empty() {
            text += if is_sentence && follows_sentence { "\n" } else { "\n\n" };
        }
        text += &part;
        follows_sentence = is_sentence;
    }
    text
}
