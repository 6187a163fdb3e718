//! Language tags, and which of those on offer suits a reader.

use std::{fmt, str::FromStr};

use icu_locale_core::{
    LanguageIdentifier,
    subtags::{self, Script, script},
};

use crate::text_form::serde_as_text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("this is not a language tag")]
pub struct LanguageError;

/// A BCP 47 tag of a language, and perhaps a script and a region, in its usual case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language(String);

impl Language {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The value under this very tag, or else the first in the same language and writing.
    pub fn choose<K: AsRef<str>, V>(&self, offers: impl IntoIterator<Item = (K, V)>) -> Option<V> {
        let own = writing(&self.0);
        let suitable = offers.into_iter().filter(|(tag, _)| writing(tag.as_ref()) == own);
        suitable.min_by_key(|(tag, _)| tag.as_ref() != self.0).map(|(_, value)| value)
    }
}

/// Chinese is the one language here whose region implies its script.
fn writing(tag: &str) -> Option<(subtags::Language, Option<Script>)> {
    let LanguageIdentifier { language, script, region, .. } = tag.parse().ok()?;
    let implied = match (language.as_str(), region.as_ref().map(subtags::Region::as_str)) {
        ("zh", Some("TW" | "HK" | "MO")) => Some(script!("Hant")),
        ("zh", _) => Some(script!("Hans")),
        _ => None,
    };
    Some((language, script.or(implied)))
}

impl Default for Language {
    fn default() -> Self {
        Self("en".into())
    }
}

impl FromStr for Language {
    type Err = LanguageError;

    fn from_str(text: &str) -> Result<Self, LanguageError> {
        let mut tag: LanguageIdentifier =
            text.replace('_', "-").parse().map_err(|_| LanguageError)?;
        tag.variants.clear();
        Ok(Self(tag.to_string()))
    }
}

impl AsRef<str> for Language {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_text!(Language, "^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_their_own_tag_or_their_language_in_their_writing() {
        let offers = ["pt", "pt-BR", "zh-Hans", "zh-Hant"].map(|tag| (tag, tag));
        for (reader, chosen) in [
            ("pt_br", Some("pt-BR")),
            ("pt-PT", Some("pt")),
            ("zh", Some("zh-Hans")),
            ("zh-HK", Some("zh-Hant")),
            ("zh-Hans-HK", Some("zh-Hans")),
            ("it", None),
        ] {
            assert_eq!(reader.parse::<Language>().unwrap().choose(offers), chosen, "{reader}");
        }
        assert_eq!("german".parse::<Language>(), Err(LanguageError));
    }
}
