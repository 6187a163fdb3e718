//! The operator's Markdown as HTML in which nothing can run.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use url::{ParseError, Url};

/// About as much as a chat shows under a link.
const LONGEST_SUMMARY: usize = 200;

/// A wide table scrolls by itself, also from the keyboard, and leaves the page its width.
const TABLE_FRAME: &str = "<div class=\"wide\" tabindex=\"0\"><table>";

pub fn to_html(markdown: &str) -> String {
    // For each link or picture that is open, whether it was kept. One that is dropped leaves its text.
    let mut kept = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_ext(markdown, options).filter_map(|mut event| {
        match &mut event {
            Event::Html(text) | Event::InlineHtml(text) => return Some(Event::Text(text.clone())),
            Event::Start(Tag::HtmlBlock) => return Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => return Some(Event::End(TagEnd::Paragraph)),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                kept.push(is_harmless(dest_url));
                return (kept.last() == Some(&true)).then_some(event);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                return (kept.pop() == Some(true)).then_some(event);
            }
            // The page has its own first-level heading, and its policy allows no inline style.
            Event::Start(Tag::Heading { level, .. }) | Event::End(TagEnd::Heading(level)) => {
                *level = (*level).max(HeadingLevel::H3);
            }
            Event::Start(Tag::Table(alignments)) => {
                alignments.fill(pulldown_cmark::Alignment::None);
            }
            _ => {}
        }
        Some(event)
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    // Every `<` of the operator's has been escaped, so these are the renderer's own.
    html.replace("<table>", TABLE_FRAME).replace("</table>", "</table></div>")
}

/// As plain text, and `None` if there is none.
pub fn first_paragraph(markdown: &str) -> Option<String> {
    let events = Parser::new(markdown)
        .skip_while(|event| *event != Event::Start(Tag::Paragraph))
        .take_while(|event| *event != Event::End(TagEnd::Paragraph));
    let text = events.fold(String::new(), |text, event| match event {
        Event::Text(part) | Event::Code(part) => text + &part,
        Event::SoftBreak | Event::HardBreak => text + " ",
        _ => text,
    });
    (!text.is_empty()).then(|| text.chars().take(LONGEST_SUMMARY).collect())
}

fn is_harmless(target: &str) -> bool {
    match Url::parse(target) {
        Ok(url) => matches!(url.scheme(), "https" | "http" | "mailto" | "tel"),
        Err(error) => error == ParseError::RelativeUrlWithoutBase,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(
            to_html("<script>alert(1)</script>"),
            "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>\n"
        );
        assert_eq!(to_html("a <img src=x onerror=y>"), "<p>a &lt;img src=x onerror=y&gt;</p>\n");
    }

    #[test]
    fn a_link_that_could_run_is_dropped_and_its_text_kept() {
        for target in [
            "javascript:alert(1)",
            "JaVaScRiPt:x",
            "java&#9;script:x",
            "&#32;javascript:x",
            "data:text/html,x",
        ] {
            assert_eq!(
                to_html(&format!("[a]({target}) ![b]({target})")),
                "<p>a b</p>\n",
                "{target}"
            );
        }
        assert_eq!(
            to_html("[a](https://shop.example)"),
            "<p><a href=\"https://shop.example\">a</a></p>\n"
        );
    }
}
