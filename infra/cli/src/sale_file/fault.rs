//! What is wrong with a sale file, shown at its line with a remedy.

use std::{fmt::Display, ops::Range};

use anyhow::anyhow;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Report,
};

/// Why a value is refused, and what to write instead.
pub struct Objection {
    pub cause: String,
    pub remedy: String,
}

impl Objection {
    pub fn new(cause: impl Display, remedy: impl Display) -> Self {
        Self { cause: cause.to_string(), remedy: remedy.to_string() }
    }
}

pub struct Fault {
    pub span: Range<usize>,
    pub objection: Objection,
}

impl Fault {
    pub fn explain(self, name: &str, text: &str) -> anyhow::Error {
        let Objection { cause, remedy } = self.objection;
        let line = 1 + text.bytes().take(self.span.start).filter(|&byte| byte == b'\n').count();
        let diagnostic = MietteDiagnostic::new(cause.clone())
            .with_label(LabeledSpan::underline(self.span))
            .with_help(remedy);
        // Of the same length in bytes, so that the span still fits.
        let inert = text.replace(|letter: char| letter.is_ascii_control() && letter != '\n', " ");
        let report = Report::new(diagnostic).with_source_code(NamedSource::new(name, inert));
        let theme = if console::colors_enabled_stderr() {
            GraphicalTheme::unicode()
        } else {
            GraphicalTheme::none()
        };
        let mut drawn = String::new();
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
        let _ = handler.render_report(&mut drawn, report.as_ref());
        let excerpt = drawn.trim().split_once('\n').map_or("", |(_headline, rest)| rest);
        anyhow!("{name}, line {line}: {cause}\n{excerpt}")
    }
}
