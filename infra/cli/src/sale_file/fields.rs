//! Taking values out of a TOML table, each with the place where it was written.

use std::ops::Range;

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::fault::{Fault, Objection};

pub struct Fields<'a> {
    table: &'a DeTable<'a>,
    source: &'a str,
    /// Where to point when a key is missing.
    heading: Range<usize>,
}

impl<'a> Fields<'a> {
    pub fn parse<T>(
        source: &str,
        read: impl FnOnce(&Fields) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let table = DeTable::parse(source).map_err(|error| not_toml(source, &error))?;
        read(&Fields { table: table.get_ref(), source, heading: 0..0 })
    }

    /// Comes first, since a misspelt key explains a missing one.
    pub fn allow(&self, known: &[&str]) -> Result<(), Fault> {
        let unknown = self.table.keys().filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let name = key.get_ref().as_ref();
        let remedy =
            match known.iter().find(|known| strsim::jaro(known, &name.to_lowercase()) > 0.85) {
                Some(meant) => format!("did you mean {meant}?"),
                None if self.heading.is_empty() => {
                    format!("the keys above the first [section] are {}", known.join(", "))
                }
                None => format!(
                    "this section's keys are {}; the sale's own go above the first [section], and \
                 others below their own, such as [limits]",
                    known.join(", ")
                ),
            };
        let cause = format!("unknown key {}", name.escape_debug());
        Err(Fault { span: key.span(), objection: Objection::new(cause, remedy) })
    }

    pub fn required<T>(
        &self,
        key: &str,
        read: impl FnOnce(&str) -> Result<T, Objection>,
    ) -> Result<T, Fault> {
        let missing = || self.fault(key, "this key is missing", &format!("add a line {key} = …"));
        self.optional(key, read)?.ok_or_else(missing)
    }

    /// Every single value is read as text, so quotes around a number or a time change nothing.
    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&str) -> Result<T, Objection>,
    ) -> Result<Option<T>, Fault> {
        let Some(value) = self.get(key) else { return Ok(None) };
        self.single(key, value, read).map(Some)
    }

    /// A list of single values. One value alone is a list of one.
    pub fn list<T>(
        &self,
        key: &str,
        most: usize,
        read: impl Fn(&str) -> Result<T, Objection>,
    ) -> Result<Vec<T>, Fault> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let values = value.get_ref().as_array().map_or(vec![value], |list| list.iter().collect());
        self.check_length(key, values.len(), most)?;
        values.into_iter().map(|value| self.single(key, value, &read)).collect()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.table.keys().map(|key| key.get_ref().as_ref())
    }

    pub fn table<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Fields) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let remedy = format!("start it with the line [{key}]");
        let section = self.section(value);
        read(&section.ok_or_else(|| self.fault(key, "this is not a section", &remedy))?).map(Some)
    }

    pub fn tables<T>(
        &self,
        key: &str,
        most: usize,
        mut read: impl FnMut(&Fields) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let remedy = format!("start each with the line [[{key}]], in double brackets");
        let misshapen = || self.fault(key, "this is not a list of sections", &remedy);
        let list = value.get_ref().as_array().ok_or_else(misshapen)?;
        self.check_length(key, list.len(), most)?;
        list.iter().map(|value| read(&self.section(value).ok_or_else(misshapen)?)).collect()
    }

    pub fn fault(&self, key: &str, cause: &str, remedy: &str) -> Fault {
        let span = self.get(key).map_or(self.heading.clone(), Spanned::span);
        Fault { span, objection: Objection::new(format_args!("{key}: {cause}"), remedy) }
    }

    fn single<T>(
        &self,
        key: &str,
        value: &Spanned<DeValue>,
        read: impl FnOnce(&str) -> Result<T, Objection>,
    ) -> Result<T, Fault> {
        let text = match value.get_ref() {
            DeValue::String(text) => text.trim(),
            DeValue::Array(_) | DeValue::Table(_) => {
                return Err(self.fault(key, "this is a list or a section", "give a single value"));
            }
            _ => &self.source[value.span()],
        };
        read(text).map_err(|refusal| self.fault(key, &refusal.cause, &refusal.remedy))
    }

    fn check_length(&self, key: &str, length: usize, most: usize) -> Result<(), Fault> {
        if length > most {
            return Err(self.fault(
                key,
                &format!("there are {length}"),
                &format!("keep at most {most}"),
            ));
        }
        Ok(())
    }

    fn get(&self, key: &str) -> Option<&'a Spanned<DeValue<'a>>> {
        self.table.get(key)
    }

    fn section(&self, value: &'a Spanned<DeValue<'a>>) -> Option<Self> {
        Some(Self {
            table: value.get_ref().as_table()?,
            source: self.source,
            heading: value.span(),
        })
    }
}

fn not_toml(source: &str, error: &toml::de::Error) -> Fault {
    let span = error.span().unwrap_or_default();
    // Word processors and input methods put in characters that look like the right ones.
    let odd = |letter: &char| *letter == '\r' || !(letter.is_ascii() || letter.is_alphanumeric());
    // The parser may point at no more than the gap before such a character.
    let next = source.get(span.start..).and_then(|rest| rest.chars().next()).filter(odd);
    let culprit = next.or_else(|| source.get(span.clone())?.chars().find(odd));
    let objection = match culprit {
        Some(letter) if letter.is_whitespace() && letter != '\r' => Objection::new(
            format_args!("this is not TOML: {letter:?} only looks like a space"),
            "delete it, and type a plain space",
        ),
        _ => {
            let remedy = culprit.map_or(
                "write each key once, as key = value, with any text in straight \"quotes\"".into(),
                |letter| {
                    format!(
                        "retype the character {letter:?}, with plain spaces and straight \"quotes\""
                    )
                },
            );
            Objection::new(format_args!("this is not TOML: {}", error.message()), remedy)
        }
    };
    Fault { span, objection }
}
