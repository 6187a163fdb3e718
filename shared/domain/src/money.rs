//! Amounts are integers in a currency's minor unit; decimals exist only for people.

pub use iso_currency::Currency;
use rust_decimal::{Decimal, prelude::ToPrimitive};

/// Twenty units at this price still fit the integers that JavaScript holds exactly.
pub const HIGHEST_PRICE: u64 = 100_000_000_000_000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PriceError {
    #[error("a comma could be a decimal mark or a thousands separator")]
    Comma,
    #[error("a point before three digits could be a decimal mark or a thousands separator")]
    Point,
    #[error("this is not a plain decimal number")]
    NotANumber,
    #[error("{} has {} decimal places, and this price is finer", .0.code(), decimals(*.0))]
    TooFine(Currency),
    #[error("a price is above zero and at most {HIGHEST_PRICE} minor units")]
    OutOfRange,
}

/// How many decimal places the currency's major unit has.
pub fn decimals(currency: Currency) -> u32 {
    currency.exponent().map_or(0, u32::from)
}

/// Reads a price in major units, such as `1499.00`, as minor units.
pub fn parse_price(text: &str, currency: Currency) -> Result<u64, PriceError> {
    if text.contains([',', '，']) {
        return Err(PriceError::Comma);
    }
    let major = Decimal::from_str_exact(text.trim()).map_err(|_| PriceError::NotANumber)?;
    let minor = major
        .checked_mul(Decimal::from(10_u64.pow(decimals(currency))))
        .ok_or(PriceError::OutOfRange)?;
    if !minor.is_integer() {
        return Err(PriceError::TooFine(currency));
    }
    if major.scale() == 3 && decimals(currency) < 3 && major < Decimal::ONE_THOUSAND {
        return Err(PriceError::Point);
    }
    minor.to_u64().filter(|minor| (1..=HIGHEST_PRICE).contains(minor)).ok_or(PriceError::OutOfRange)
}

/// The amount in major units, with the currency's own number of decimals.
pub fn major_units(minor: u64, currency: Currency) -> Decimal {
    Decimal::from_i128_with_scale(minor.into(), decimals(currency))
}

/// The same for a currency that the shop has named. If it is none that we know, the amount stays
/// as the shop gave it.
pub fn major_units_of(minor: u64, code: &str) -> Decimal {
    let currency = Currency::from_code(&code.to_uppercase());
    currency.map_or(minor.into(), |currency| major_units(minor, currency))
}

/// Such as `1499.00 CNY`.
pub fn with_code(minor: u64, code: &str) -> String {
    format!("{} {code}", major_units_of(minor, code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prices_follow_the_currencys_decimals() {
        for (text, currency, minor) in [
            ("19.99", Currency::CNY, 1999),
            ("1500", Currency::JPY, 1500),
            ("1.250", Currency::KWD, 1250),
        ] {
            assert_eq!(parse_price(text, currency), Ok(minor));
            assert_eq!(major_units(minor, currency).to_string(), text);
        }
    }

    #[test]
    fn doubtful_prices_are_refused() {
        for (text, error) in [
            ("1,499", PriceError::Comma),
            ("1.500", PriceError::Point),
            ("¥1499", PriceError::NotANumber),
            ("19.999", PriceError::TooFine(Currency::CNY)),
            ("-1", PriceError::OutOfRange),
            ("0", PriceError::OutOfRange),
            ("79228162514264337593543950335", PriceError::OutOfRange),
        ] {
            assert_eq!(parse_price(text, Currency::CNY), Err(error), "{text}");
        }
    }
}
