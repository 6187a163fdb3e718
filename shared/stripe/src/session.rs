//! The request for a Checkout Session.

use domain::{language::Language, order::Order};
use runtime::{
    SettingError, Settings,
    settings::{NONE, STRIPE_SHIP_TO},
};

use crate::{amounts::to_stripe, objects::ORDER_KEY};

/// All that Stripe takes an address in.
const COUNTRIES: &str = "AC AD AE AF AG AI AL AM AO AQ AR AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ \
    BR BS BT BV BW BY BZ CA CD CF CG CH CI CK CL CM CN CO CR CV CW CY CZ DE DJ DK DM DO DZ EC \
    EE EG EH ER ES ET FI FJ FK FO FR GA GB GD GE GF GG GH GI GL GM GN GP GQ GR GS GT GU GW GY \
    HK HN HR HT HU ID IE IL IM IN IO IQ IS IT JE JM JO JP KE KG KH KI KM KN KR KW KY KZ LA LB \
    LC LI LK LR LS LT LU LV LY MA MC MD ME MF MG MK ML MM MN MO MQ MR MS MT MU MV MW MX MY MZ \
    NA NC NE NG NI NL NO NP NR NU NZ OM PA PE PF PG PH PK PL PM PN PR PS PT PY QA RE RO RS RU \
    RW SA SB SC SD SE SG SH SI SJ SK SL SM SN SO SR SS ST SV SX SZ TA TC TD TF TG TH TJ TK TL \
    TM TN TO TR TT TV TW TZ UA UG US UY UZ VA VC VE VG VN VU WF WS XK YE YT ZA ZM ZW";

/// The languages of Stripe's page. Of those in one language, the first stands in for the others.
const LOCALES: &str = "ar bg cs da de el en en-GB es es-419 et fi fil fr fr-CA he hi-IN hr hu id it ja \
    ko lt lv ms mt nb nl pl pt pt-BR ro ru sk sl sv th tr vi zh zh-TW zh-HK";

/// The countries that a delivery address may be in. With none, no address is asked for.
pub struct ShipTo(Vec<String>);

impl ShipTo {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let text = settings.optional(STRIPE_SHIP_TO).unwrap_or_else(|| COUNTRIES.into());
        let codes = text.split([',', ' ']).filter(|code| !code.is_empty() && *code != NONE);
        let codes: Vec<_> = codes.map(str::to_uppercase).collect();
        match codes.iter().find(|code| !COUNTRIES.split(' ').any(|known| known == *code)) {
            Some(code) => Err(SettingError::new(
                STRIPE_SHIP_TO,
                format!("has {code}, which Stripe does not know"),
            )),
            None => Ok(Self(codes)),
        }
    }
}

pub struct NewSession<'a> {
    pub order: &'a Order,
    /// What is being bought, as the buyer reads it.
    pub product: String,
    pub language: &'a Language,
    pub ship_to: &'a ShipTo,
    pub success_url: String,
    pub cancel_url: String,
}

impl NewSession<'_> {
    /// Nothing in it depends on the time, or a repeat would not be the same request. `None` if
    /// Stripe cannot charge the price.
    pub(crate) fn form(&self) -> Option<Vec<(String, String)>> {
        let order = self.order;
        let price = to_stripe(order.amount / u64::from(order.quantity()), order.currency)?;
        let locale =
            self.language.choose(LOCALES.split(' ').map(|tag| (tag, tag))).unwrap_or("auto");
        let fields = [
            ("mode", "payment".into()),
            ("client_reference_id", order.id.to_string()),
            ("locale", locale.into()),
            ("success_url", self.success_url.clone()),
            ("cancel_url", self.cancel_url.clone()),
            // The buyer pays the amount and the currency that the order has.
            ("adaptive_pricing[enabled]", "false".into()),
            ("line_items[0][quantity]", order.quantity().to_string()),
            ("line_items[0][price_data][currency]", order.currency.code().to_lowercase()),
            ("line_items[0][price_data][unit_amount]", price.to_string()),
            ("line_items[0][price_data][product_data][name]", self.product.clone()),
        ];
        let mut form = Vec::from(fields.map(|(name, value)| (name.to_owned(), value)));
        for owner in ["metadata", "payment_intent_data[metadata]"] {
            form.push((format!("{owner}[{ORDER_KEY}]"), order.id.to_string()));
        }
        for (index, code) in self.ship_to.0.iter().enumerate() {
            form.push((
                format!("shipping_address_collection[allowed_countries][{index}]"),
                code.clone(),
            ));
        }
        Some(form)
    }
}
