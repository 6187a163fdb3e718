//! Stripe's unit for a currency is not always its minor unit in ISO 4217.

use domain::money::{self, Currency};

fn decimals_at_stripe(currency: Currency) -> u32 {
    match currency {
        Currency::ISK | Currency::UGX => 2,
        Currency::MGA => 0,
        _ => money::decimals(currency),
    }
}

/// `None` if Stripe cannot charge so fine an amount.
pub fn to_stripe(minor: u64, currency: Currency) -> Option<u64> {
    let scaled = minor.checked_mul(10_u64.pow(decimals_at_stripe(currency)))?;
    let unit = 10_u64.pow(money::decimals(currency));
    scaled.is_multiple_of(unit).then_some(scaled / unit)
}

pub fn from_stripe(amount: u64, code: &str) -> u64 {
    let Some(currency) = Currency::from_code(&code.to_uppercase()) else { return amount };
    amount.saturating_mul(10_u64.pow(money::decimals(currency)))
        / 10_u64.pow(decimals_at_stripe(currency))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_the_same_money_there_and_back() {
        for (currency, minor, at_stripe) in [
            (Currency::UGX, 5000, 500_000),
            (Currency::JPY, 5000, 5000),
            (Currency::EUR, 1999, 1999),
            (Currency::MGA, 500_000, 5000),
        ] {
            assert_eq!(to_stripe(minor, currency), Some(at_stripe));
            assert_eq!(from_stripe(at_stripe, &currency.code().to_lowercase()), minor);
        }
        assert_eq!(to_stripe(500_050, Currency::MGA), None);
    }
}
