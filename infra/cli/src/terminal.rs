//! Talking to a person: reports on standard output, and everything else on standard error.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    time::Duration,
};

use anyhow::{Result, bail, ensure};
use comfy_table::{Table, presets::NOTHING};
use console::style;
use domain::terms::Terms;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde::Serialize;
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};

#[derive(Clone, Copy)]
pub struct Terminal {
    pub json: bool,
    pub yes: bool,
}

impl Terminal {
    /// Prints `data` if JSON was asked for, and otherwise `text`.
    pub fn report(self, data: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json { print(json(data)?) } else { print(text) }
    }

    /// For what is allowed but is likelier a slip: a person is asked, and a script is warned.
    pub async fn double_check(self, warning: &str) -> Result<()> {
        warn(warning);
        if io::stdin().is_terminal() { self.confirm("Go ahead?".into()).await } else { Ok(()) }
    }

    pub async fn confirm(self, question: String) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        let _ = write!(io::stderr(), "{question} This cannot be undone. [y/N] ");
        // On a thread of its own, so that Ctrl-C is still heard.
        let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose());
        let Some(answer) = answer.await?? else {
            note("");
            bail!("there was no answer, so nothing was done; to go ahead unasked, give --yes");
        };
        ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was done");
        Ok(())
    }
}

/// Unlike `println!`, does not panic on a closed pipe.
pub fn print(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

pub fn note(text: impl Display) {
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn warn(text: &str) {
    note(format_args!("{} {text}", style("warning:").for_stderr().yellow().bold()));
}

pub fn complain(error: &anyhow::Error) {
    note(format_args!("{} {error:#}", style("error:").for_stderr().red().bold()));
}

/// Shows what the functions of a local stack warn of.
pub fn show_warnings() {
    // The embedded engines warn of every failed condition, which is how the store works.
    let ours = Targets::new().with_target("flashsale", LevelFilter::WARN);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr);
    tracing_subscriber::registry().with(lines.with_filter(ours)).init();
}

pub fn is_interactive() -> bool {
    io::stdout().is_terminal()
}

/// Drawn only on a terminal, and gone once dropped.
pub fn progress(message: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:12} [{bar:32}] {percent:>3}% {elapsed}");
    ProgressBar::new(length)
        .with_style(style.expect("the template is valid").progress_chars("=> "))
        .with_message(message)
        .with_finish(ProgressFinish::AndClear)
}

/// A bar for work that tells the fraction done.
pub fn fraction_bar(message: &'static str) -> impl Fn(f64) {
    let bar = progress(message, 100);
    // So that it shows, and its clock runs, before the first fraction is known.
    bar.enable_steady_tick(Duration::from_millis(250));
    move |done| bar.set_position(bar.position().max((done * 100.0) as u64))
}

/// With separators between the thousands.
pub fn count(number: impl Into<u64>) -> String {
    HumanCount(number.into()).to_string()
}

/// Aligned columns under a heading, which may be empty.
pub fn table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    columns(&heading, rows)
}

/// The same, where the number of columns is not fixed.
pub fn columns(heading: &[&str], rows: impl IntoIterator<Item = impl AsRef<[String]>>) -> String {
    let mut table = Table::new();
    table.load_preset(NOTHING);
    if heading.iter().any(|name| !name.is_empty()) {
        table.set_header(heading.iter().map(|name| name.to_uppercase()));
    }
    table.add_rows(
        rows.into_iter().map(|row| Vec::from_iter(row.as_ref().iter().map(|cell| inert(cell)))),
    );
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// Names and values, a pair a line.
pub fn facts<'a>(pairs: impl IntoIterator<Item = (&'a str, String)>) -> String {
    table(["", ""], pairs.into_iter().map(|(name, value)| [name.to_owned(), value]))
}

/// Other people's text, with nothing in it that a terminal would obey.
pub fn inert(text: &str) -> String {
    escaped(text, |letter| letter.escape_default().to_string())
}

/// One line of JSON that is as safe to show. A program reads the escapes as the characters.
pub fn json(data: &impl Serialize) -> Result<String> {
    Ok(escaped(&serde_json::to_string(data)?, |letter| format!("\\u{:04x}", u32::from(letter))))
}

fn escaped(text: &str, escape: fn(char) -> String) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_obeyed(letter) { shown += &escape(letter) } else { shown.push(letter) }
    }
    shown
}

/// Control characters, line separators, and Unicode's `Bidi_Control`, which reorders what follows.
fn is_obeyed(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The zone in which a sale's times are told.
pub fn zone_of(terms: &Terms) -> TimeZone {
    terms.timezone.as_deref().and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
}

pub fn time_in(zone: &TimeZone, time: Timestamp) -> String {
    let format = match zone.iana_name() {
        Some("UTC") => "%a %F %T UTC",
        Some(_) => "%a %F %T %:z (%Q)",
        None => "%a %F %T %:z",
    };
    time.to_zoned_datetime(zone.clone()).strftime(format).to_string()
}

pub fn utc(time: Timestamp) -> String {
    time_in(&TimeZone::UTC, time)
}

/// With how far off it is, which is the same in every zone.
pub fn time_from(zone: &TimeZone, now: Timestamp, time: Timestamp) -> String {
    let shown = time_in(zone, time);
    let distance = SignedDuration::from_secs(time.duration_since(now).as_secs().abs());
    if time > now {
        format!("{shown}, in {distance:#}")
    } else {
        format!("{shown}, {distance:#} ago")
    }
}

/// The name that a state or reason has in JSON.
pub fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}
