//! Phone numbers, reduced to E.164 so that every spelling of one number is one buyer.

use std::fmt;

use phonenumber::Mode;
pub use phonenumber::country::Id as Region;
use serde::{Deserialize, Serialize};

const LONGEST_SPELLING: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Phone(String);

impl Phone {
    /// Reads any spelling of a valid number. `region` is for one that has no country code.
    pub fn parse(text: &str, region: Option<Region>) -> Option<Self> {
        if text.len() > LONGEST_SPELLING {
            return None;
        }
        let text: String = text.chars().map(narrow).collect();
        // Given a region, the library applies its trunk prefix even to a foreign number.
        let region = region.filter(|_| !text.contains('+'));
        let number = phonenumber::parse(region, text).ok().filter(phonenumber::is_valid)?;
        Some(Self(number.format().mode(Mode::E164).to_string()))
    }

    pub fn e164(&self) -> &str {
        &self.0
    }
}

/// Chinese keyboards type full-width digits and signs, which the library does not read.
fn narrow(letter: char) -> char {
    match letter {
        '！'..='～' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    }
}

/// There is no `Display`, and this hides the digits, so that no log can hold a number by accident.
impl fmt::Debug for Phone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Phone(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn e164(text: &str, region: Option<Region>) -> Option<String> {
        Phone::parse(text, region).map(|phone| phone.0)
    }

    #[test]
    fn every_spelling_is_one_number() {
        for text in [
            "+86 138 0013 8000",
            "138-0013-8000",
            "008613800138000",
            "8613800138000",
            "(+86) 13800138000",
            "013800138000",
            "+86 013800138000",
            "＋８６１３８００１３８０００",
            " 138 0013 8000 ",
            "tel:+86-138-0013-8000",
            "+8613800138000 ext. 7",
        ] {
            assert_eq!(e164(text, Some(Region::CN)).as_deref(), Some("+8613800138000"), "{text}");
        }
    }

    #[test]
    fn a_foreign_number_keeps_its_own_country() {
        for (text, number) in [
            ("+44 (0)7400 123456", "+447400123456"),
            ("0044 7400 123456", "+447400123456"),
            ("+39 02 1234 5678", "+390212345678"),
            ("+1 415 555 2671", "+14155552671"),
        ] {
            assert_eq!(e164(text, Some(Region::CN)).as_deref(), Some(number), "{text}");
        }
    }

    #[test]
    fn what_is_no_number_is_refused() {
        for text in ["", "abc", "+86 138", "13800138000", &"1".repeat(500)] {
            assert_eq!(e164(text, None), None, "{text}");
        }
    }
}
