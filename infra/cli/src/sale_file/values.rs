//! Each kind of value in a sale file, read from its text. What could mean two things is refused.

use std::{ops::RangeInclusive, str::FromStr};

use domain::{
    contact::Identity,
    ids::IdError,
    money::{self, Currency, HIGHEST_PRICE, PriceError},
    phone::Region,
    terms::Admission,
};
use jiff::{
    SignedDuration, ZonedDateTime,
    fmt::temporal::Pieces,
    tz::{AmbiguousOffset, TimeZone},
};
use url::Url;

use super::fault::Objection;

type Result<T> = std::result::Result<T, Objection>;

pub const LONGEST_URL: usize = 2000;

pub fn name<T: FromStr<Err = IdError>>(text: &str) -> Result<T> {
    text.parse().map_err(|error| Objection::new(error, "write one such as \"moutai-0801\""))
}

pub fn prose(longest: usize) -> impl Fn(&str) -> Result<String> {
    move |text| match text.chars().count() {
        length if length > longest => Err(Objection::new(
            format_args!("it has {length} characters"),
            format_args!("keep at most {longest}"),
        )),
        _ => Ok(text.to_owned()),
    }
}

pub fn line(longest: usize) -> impl Fn(&str) -> Result<String> {
    move |text| {
        if text.is_empty() {
            return Err(Objection::new("it is empty", "write something between the quotes"));
        }
        if let Some(letter) = text.chars().find(|letter| letter.is_control()) {
            let cause =
                format!("it is not one line of text, since it has the character {letter:?}");
            return Err(Objection::new(cause, "take that out"));
        }
        prose(longest)(text)
    }
}

pub fn count(range: RangeInclusive<u32>) -> impl Fn(&str) -> Result<u32> {
    move |text| {
        let number = text.replace('_', "").parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            let (least, most) = (range.start(), range.end());
            let cause = format!("it is not a whole number from {least} to {most}");
            Objection::new(cause, "write digits only, with no comma, point or unit")
        })
    }
}

pub fn duration(range: RangeInclusive<SignedDuration>) -> impl Fn(&str) -> Result<SignedDuration> {
    move |text| {
        let remedy = "write a number with its unit, such as \"30s\", \"15m\" or \"1h\"";
        let parsed =
            humantime::parse_duration(text).map_err(|error| match text.parse::<f64>() {
                Ok(_) => {
                    Objection::new("it has no unit, so it could be seconds or minutes", remedy)
                }
                Err(_) => Objection::new(error, remedy),
            })?;
        let within = SignedDuration::try_from(parsed).ok().filter(|parsed| range.contains(parsed));
        within.ok_or_else(|| {
            Objection::new(
                format_args!(
                    "{} is not from {:#} to {:#}",
                    humantime::format_duration(parsed),
                    range.start(),
                    range.end()
                ),
                remedy,
            )
        })
    }
}

pub fn price(text: &str, currency: Currency) -> Result<u64> {
    money::parse_price(text, currency).map_err(|error| {
        if error == PriceError::OutOfRange {
            let [least, most] = [1, HIGHEST_PRICE].map(|minor| money::major_units(minor, currency));
            let cause = "it is zero, negative or too high, and no checkout could take it";
            return Objection::new(cause, format_args!("write a price from {least} to {most}"));
        }
        let example = money::major_units(1499 * 10_u64.pow(money::decimals(currency)), currency);
        Objection::new(
            error,
            format_args!("write it like \"{example}\", with no sign or separator"),
        )
    })
}

pub fn currency(text: &str) -> Result<Currency> {
    Currency::from_code(&text.to_uppercase()).ok_or_else(|| {
        Objection::new(
            "it is not an ISO 4217 code",
            "write one such as \"CNY\", \"USD\" or \"JPY\"",
        )
    })
}

pub fn region(text: &str) -> Result<Region> {
    text.to_uppercase().parse().map_err(|_| {
        Objection::new("it is not an ISO 3166 country code", "write one such as \"CN\" or \"GB\"")
    })
}

pub fn admission(text: &str) -> Result<Admission> {
    match text.to_lowercase().replace(['-', ' '], "_").as_str() {
        "draw" => Ok(Admission::Draw),
        "first_come" => Ok(Admission::FirstCome),
        _ => Err(Objection::new("there is no such kind", "write \"draw\" or \"first_come\"")),
    }
}

pub fn identity(text: &str) -> Result<Identity> {
    let name = text.to_lowercase().replace('-', "");
    let known = [Identity::Phone, Identity::Email, Identity::Account]
        .into_iter()
        .find(|known| known.name() == name);
    known.ok_or_else(|| {
        Objection::new("there is no such kind", "write \"phone\", \"email\" or \"account\"")
    })
}

pub fn flag(text: &str) -> Result<bool> {
    text.to_lowercase()
        .parse()
        .map_err(|_| Objection::new("it is neither true nor false", "write one of those"))
}

pub fn image(text: &str) -> Result<String> {
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "https").map(String::from);
    url.filter(|url| url.len() <= LONGEST_URL).ok_or_else(|| {
        Objection::new(
            format_args!("it is not an https URL of at most {LONGEST_URL} characters"),
            "the page is served over https, so its picture must be too",
        )
    })
}

pub fn zone(text: &str) -> Result<TimeZone> {
    TimeZone::get(text).map_err(|_| {
        Objection::new("there is no such time zone", "write an IANA name such as \"Asia/Shanghai\"")
    })
}

/// The time, in `zone` if there is one and otherwise at its own offset.
pub fn time(text: &str, zone: Option<&TimeZone>) -> Result<ZonedDateTime> {
    let remedy = "write it like 2027-08-01T22:10:00+08:00, or \"2027-08-01 22:10\" with a timezone";
    let refuse = |cause| Objection::new(cause, remedy);
    let pieces =
        Pieces::parse(text).map_err(|_| refuse("it is not a date and time, year first"))?;
    let local = pieces.date().to_datetime(pieces.time().ok_or(refuse("it has no time of day"))?);
    if !(2000..3000).contains(&local.year()) {
        return Err(refuse("its year is not from 2000 to 2999"));
    }
    let offset = match (pieces.to_numeric_offset(), zone) {
        (Some(offset), _) => offset,
        (None, None) => return Err(refuse("it has no offset, and the file has no timezone")),
        (None, Some(zone)) => match zone.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { .. } => {
                return Err(Objection::new("a clock change skips this time", "choose another"));
            }
            AmbiguousOffset::Fold { before, after } => {
                let remedy = format!("add the offset that you mean, {before} or {after}");
                return Err(Objection::new("a clock change repeats this time", remedy));
            }
        },
    };
    let instant = offset.to_timestamp(local).expect("the year is in range");
    Ok(instant.to_zoned_datetime(zone.cloned().unwrap_or(TimeZone::fixed(offset))))
}
