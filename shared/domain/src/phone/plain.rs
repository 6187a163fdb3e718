//! Reading a mobile number that is spelt plainly, as a login's nearly always is: in E.164, or as the
//! bare digits that are dialled in the sale's region. The library would read it the same way, but takes
//! 100 ms to load its tables, which each new instance's first buyer would wait for.
//!
//! Tests make this module's two tables from the library's, and compare the readings.

use phonenumber::country::Id as Region;
use regex_lite::Regex;

/// A line for each calling code: the code, the lengths of its mobile numbers, and a pattern for the
/// prefixes that the library removes or rewrites.
const CALLING_CODES: &str = include_str!("calling_codes.txt");

/// A line for each region: its id, its calling code, and patterns for the prefixes with which an
/// international and a national call begin there.
const REGIONS: &str = include_str!("regions.txt");

/// The number in E.164, or `None` if only the library can tell.
pub fn read(text: &str, region: Option<Region>) -> Option<String> {
    let e164 = if text.starts_with('+') { text.to_owned() } else { dialled_in(region?, text)? };
    is_plain_mobile(&e164).then_some(e164)
}

fn dialled_in(region: Region, digits: &str) -> Option<String> {
    let line = REGIONS.lines().find_map(|line| line.strip_prefix(region.as_ref()))?;
    let [code, international, national] = Vec::from_iter(line.split_whitespace())[..] else {
        return None;
    };
    if digits.starts_with(code) || Regex::new(international).ok()?.is_match(digits) {
        return None;
    }
    match Regex::new(national).ok()?.find(digits).map(|prefix| prefix.as_str()) {
        None => Some(format!("+{code}{digits}")),
        Some("0") => Some(format!("+{code}{}", &digits[1..])),
        // It may name a carrier, or be rewritten.
        Some(_) => None,
    }
}

fn is_plain_mobile(text: &str) -> bool {
    let digits = text.strip_prefix('+').filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
    let judge = |line: &str| {
        let (code, rules) = line.split_once(' ')?;
        let national = digits?.strip_prefix(code)?;
        let (lengths, prefixes) = rules.split_once(' ')?;
        let has_mobile_length = lengths.split(',').any(|it| it.parse() == Ok(national.len()));
        Some(has_mobile_length && !Regex::new(prefixes).ok()?.is_match(national))
    };
    CALLING_CODES.lines().find_map(judge) == Some(true)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use phonenumber::{Metadata, metadata::DATABASE};

    use super::*;

    fn line(code: u16, countries: &[&Metadata]) -> String {
        let (mut lengths, mut prefixes) = (BTreeSet::new(), BTreeSet::from(["0".to_owned()]));
        for country in countries {
            let mobile = country.descriptors().mobile();
            lengths.extend(mobile.iter().flat_map(|it| it.possible_length()).map(u16::to_string));
            prefixes.extend(country.national_prefix().map(str::to_owned));
            let pattern = country.national_prefix_for_parsing();
            prefixes.extend(pattern.map(|it| it.to_string().split_whitespace().collect()));
        }
        let [lengths, prefixes] = [lengths, prefixes].map(Vec::from_iter);
        format!("{code} {} ^(?:{})\n", lengths.join(","), prefixes.join("|"))
    }

    fn region_line(region: &Metadata) -> String {
        let pattern = |text: Option<String>| match text {
            Some(text) => format!("^(?:{})", String::from_iter(text.split_whitespace())),
            None => "^$".into(),
        };
        let international = pattern(region.international_prefix().map(ToString::to_string));
        let national = region.national_prefix_for_parsing().map(ToString::to_string);
        let national = pattern(national.or(region.national_prefix().map(str::to_owned)));
        format!("{} {} {international} {national}\n", region.id(), region.country_code())
    }

    #[test]
    fn the_tables_are_the_librarys() {
        let credit =
            "# From the metadata of Google's libphonenumber, under the Apache License 2.0.\n";
        let codes = (1..1000).filter_map(|code| Some(line(code, &DATABASE.by_code(&code)?)));
        let regions = DATABASE.iter().filter(|region| region.id().parse::<Region>().is_ok());
        let tables = [
            ("calling_codes.txt", CALLING_CODES, String::from_iter(codes)),
            (
                "regions.txt",
                REGIONS,
                String::from_iter(BTreeSet::from_iter(regions.map(region_line))),
            ),
        ];
        for (name, kept, lines) in tables {
            let made = credit.to_owned() + &lines;
            if std::env::var_os("UPDATE_PHONE_TABLES").is_some() {
                std::fs::write(format!("src/phone/{name}"), made).unwrap();
            } else {
                assert!(made == kept, "run this test with UPDATE_PHONE_TABLES=1");
            }
        }
    }
}
