//! The page's scripts and words, built in.

use data_encoding::HEXLOWER;
use domain::language::Language;
use sha2::{Digest, Sha256};

use crate::script;

macro_rules! words {
    ($($tag:literal),*) => { [$(($tag, include_str!(concat!("../assets/words-", $tag, ".js")))),*] };
}

/// A browser loads the words of only its own language. The first stands in for any other.
const WORDS: [(&str, &str); 9] =
    words!["en", "zh-Hans", "zh-Hant", "ja", "ko", "de", "fr", "es", "pt"];

/// All are served under one hash of their contents, so they never change under a URL.
pub struct Assets {
    pub version: String,
}

impl Assets {
    pub fn new() -> Self {
        let words = WORDS.iter().map(|(_, words)| words);
        let sources = script::SALE.iter().chain(script::PLAIN).chain(words);
        let digest = sources.fold(Sha256::new(), Sha256::chain_update);
        Self { version: HEXLOWER.encode(&digest.finalize()[..6]) }
    }

    pub fn url(&self, name: &str) -> String {
        format!("/assets/{}/{name}", self.version)
    }
}

/// A language's words, alone or with the modules of one kind of page.
pub fn script(name: &str) -> Option<String> {
    let (kind, language) = name.strip_suffix(".js")?.split_once('-')?;
    let (_, words) = WORDS.iter().find(|(tag, _)| *tag == language)?;
    let modules = match kind {
        "page" => script::SALE,
        "plain" => script::PLAIN,
        "words" => &[],
        _ => return None,
    };
    Some(script::joined(&[&[*words], modules].concat()))
}

/// The languages that the page speaks.
pub fn languages() -> impl Iterator<Item = Language> {
    WORDS.iter().map(|(tag, _)| tag.parse().expect("the tags are valid"))
}

/// The name of the script of this kind whose words suit the reader best.
pub fn name_for(kind: &str, reader: &Language) -> String {
    format!("{kind}-{}.js", reader.choose(WORDS.map(|(tag, _)| (tag, tag))).unwrap_or(WORDS[0].0))
}
