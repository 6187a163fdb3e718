//! What mail says, in each language.

use domain::language::Language;
use serde::Deserialize;

macro_rules! files {
    ($($tag:literal),*) => { [$(($tag, include_str!(concat!("../words/", $tag, ".toml")))),*] };
}

/// The first stands in for any other language.
const FILES: [(&str, &str); 9] =
    files!["en", "zh-Hans", "zh-Hant", "ja", "ko", "de", "fr", "es", "pt"];

#[derive(Deserialize)]
pub struct Words {
    pub time: String,
    pub decimal_mark: String,
    pub order: String,
    pub total: String,
    pub order_id: String,
    pub private_link: String,
    pub won: Message,
    pub reserved: Message,
    pub paid: Message,
    pub expired: Message,
    pub refunded: Message,
}

#[derive(Deserialize)]
pub struct Message {
    pub subject: String,
    pub text: String,
    pub button: String,
}

impl Words {
    /// With the tag of the language that they are in.
    pub fn for_reader(reader: &Language) -> (&'static str, Self) {
        let (tag, text) = reader.choose(FILES.map(|file| (file.0, file))).unwrap_or(FILES[0]);
        (tag, toml::from_str(text).expect("the words are complete"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_every_text_with_its_values() {
        for (tag, _) in FILES {
            let (chosen, words) = Words::for_reader(&tag.parse().unwrap());
            let Words { won, reserved, paid, expired, refunded, .. } = &words;
            assert_eq!(chosen, tag);
            assert!([won, reserved].iter().all(|it| it.text.contains("{pay_by}")), "{tag}");
            assert!(refunded.text.contains("{amount}"), "{tag}");
            let all = [won, reserved, paid, expired, refunded];
            assert!(all.iter().all(|it| it.subject.contains("{title}")), "{tag}");
        }
    }
}
