//! Phone numbers, reduced to E.164 so that every spelling of one number is one buyer.

mod plain;

use std::fmt;

pub use phonenumber::country::Id as Region;
use phonenumber::{Mode, PhoneNumber, metadata::DATABASE};
use serde::{Deserialize, Serialize};

const LONGEST_SPELLING: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Phone(String);

impl Phone {
    /// Reads any spelling of a possible number. `region` is for one that has no country code.
    pub fn parse(text: &str, region: Option<Region>) -> Option<Self> {
        match plain::read(text, region) {
            Some(e164) if renumbered(&e164).is_none() => Some(Self(e164)),
            _ => Self::parse_any(text, region),
        }
    }

    fn parse_any(text: &str, region: Option<Region>) -> Option<Self> {
        if text.len() > LONGEST_SPELLING {
            return None;
        }
        let text: String = text.chars().map(narrow).collect();
        // OpenID Connect spells an extension as `;ext=5678`.
        let text = text.split(';').next()?;
        // Given a region, the library applies its trunk prefix even to a foreign number.
        let number = phonenumber::parse(region.filter(|_| !text.contains('+')), text).ok()?;
        let e164 = number.format().mode(Mode::E164).to_string();
        if number.is_valid() {
            return Some(Self(e164));
        }
        match renumbered(&e164) {
            Some(modern) => Self::parse(&modern, None),
            None => has_mobile_length(&number).then_some(Self(e164)),
        }
    }

    /// An Argentine mobile is dialled from abroad with a 9 after the country code, which logins
    /// often leave out.
    pub(crate) fn canonical(&self) -> Self {
        match self.0.strip_prefix("+54") {
            Some(national) if national.len() == 10 => Self(format!("+549{national}")),
            _ => self.clone(),
        }
    }

    pub fn e164(&self) -> &str {
        &self.0
    }
}

/// Today's form of a mobile number that accounts still hold in an older one. Mexico has dropped a 1
/// before the area code, and Brazil has added a 9 after it.
fn renumbered(e164: &str) -> Option<String> {
    match (e164.strip_prefix("+521"), e164.strip_prefix("+55")) {
        (Some(national), _) if national.len() == 10 => Some(format!("+52{national}")),
        (_, Some(national)) if national.len() == 10 && &national[2..3] >= "6" => {
            Some(format!("+55{}9{}", &national[..2], &national[2..]))
        }
        _ => None,
    }
}

/// Countries open new ranges faster than the library's tables follow, and the shop has verified the
/// number.
fn has_mobile_length(number: &PhoneNumber) -> bool {
    let length = number.national().to_string().len() as u16;
    let countries = DATABASE.by_code(&number.code().value()).unwrap_or_default();
    let mut mobiles = countries.iter().filter_map(|country| country.descriptors().mobile());
    mobiles.any(|mobile| mobile.possible_length().contains(&length))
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
    fn older_forms_extensions_and_new_ranges_are_read() {
        for (text, number) in [
            ("+5215562000000", "+525562000000"),
            ("+551187654321", "+5511987654321"),
            ("+551132654321", "+551132654321"),
            ("+1 (604) 555-1234;ext=5678", "+16045551234"),
            ("+86 154 0013 8000", "+8615400138000"),
        ] {
            assert_eq!(e164(text, None).as_deref(), Some(number), "{text}");
        }
    }

    #[test]
    fn the_short_cut_never_differs_from_the_library() {
        let regions =
            DATABASE.iter().filter_map(|it| Some((it.id().parse().ok()?, it.country_code())));
        let mut regions: Vec<(Region, u16)> = regions.collect();
        regions.sort_by_key(|(region, _)| region.as_ref().to_owned());
        let (mut rng, mut plain) = (fastrand::Rng::with_seed(1), [0; 3]);
        for (region, code) in regions {
            for _ in 0..200 {
                let national: String = (0..rng.usize(5..=13)).map(|_| rng.digit(10)).collect();
                let spellings = [format!("+{code}{national}"), format!("0{national}"), national];
                for (text, count) in spellings.iter().zip(&mut plain) {
                    if plain::read(text, Some(region)).is_some() {
                        *count += 1;
                        let by_library = Phone::parse_any(text, Some(region));
                        assert!(
                            Phone::parse(text, Some(region)) == by_library,
                            "{region:?} {text}"
                        );
                    }
                }
            }
        }
        assert!(plain.iter().all(|&count| count > 3000), "{plain:?}");
        for (text, region) in [
            ("+8613800138000", Region::CN),
            ("13800138000", Region::CN),
            ("07400123456", Region::GB),
        ] {
            assert!(plain::read(text, Some(region)).is_some(), "{text}");
        }
    }

    #[test]
    fn what_is_no_number_is_refused() {
        for text in ["", "abc", "+86 138", "+86 138 0013 800", "13800138000", &"1".repeat(500)] {
            assert_eq!(e164(text, None), None, "{text}");
        }
    }
}
