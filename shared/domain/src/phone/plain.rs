//! Recognising a mobile number that is in E.164 already, as a login's nearly always is. The library
//! would leave it as it is, but takes 100 ms to load its tables, which each new instance's first buyer
//! would wait for.

use regex_lite::Regex;

/// A line for each calling code: the code, the lengths of its mobile numbers, and a pattern for the
/// prefixes that the library removes or rewrites. A test makes it from the library's own tables.
const CALLING_CODES: &str = include_str!("calling_codes.txt");

pub fn is_plain_mobile(text: &str) -> bool {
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

    #[test]
    fn the_calling_codes_are_the_librarys() {
        let credit =
            "# From the metadata of Google's libphonenumber, under the Apache License 2.0.\n";
        let lines = (1..1000).filter_map(|code| Some(line(code, &DATABASE.by_code(&code)?)));
        let made = credit.to_owned() + &String::from_iter(lines);
        if std::env::var_os("UPDATE_CALLING_CODES").is_some() {
            return std::fs::write("src/phone/calling_codes.txt", made).unwrap();
        }
        assert!(made == CALLING_CODES, "run this test with UPDATE_CALLING_CODES=1");
    }
}
