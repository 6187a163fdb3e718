//! The link that takes a winner to the checkout, with their order in a signed token.

use api::{OrderView, ShopOrder};
use domain::{
    ids::{ItemId, OrderId, SaleId},
    money::Currency,
    order::{Order, OrderState},
};
use jsonwebtoken::{DecodingKey, EncodingKey, Header, Validation};
use runtime::{SettingError, Settings, settings};
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Serialize)]
struct Claims<'a> {
    order_id: &'a OrderId,
    sale: &'a SaleId,
    sub: &'a str,
    item: &'a ItemId,
    quantity: u32,
    amount: u64,
    currency: Currency,
    return_to: String,
    exp: i64,
}

pub struct Checkout {
    /// A URL, or a path on the stack's own origin.
    url: String,
    key: EncodingKey,
}

/// For a checkout that is part of the stack: the order that a link's token names.
pub struct LinkReader(DecodingKey);

impl LinkReader {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let secret = settings.secret(settings::CHECKOUT_SECRET)?;
        Ok(Self(DecodingKey::from_secret(secret.as_bytes()).expect("a secret is not empty")))
    }

    /// It takes no notice of `exp`, since the order itself says whether it can still be paid.
    pub fn order_id(&self, token: &str) -> Option<OrderId> {
        #[derive(Clone, Deserialize)]
        struct Named {
            order_id: OrderId,
        }
        let validation = Validation { validate_exp: false, ..Validation::default() };
        Some(jsonwebtoken::decode::<Named>(token, &self.0, &validation).ok()?.claims.order_id)
    }
}

impl Checkout {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let secret = settings.secret(settings::CHECKOUT_SECRET)?;
        Ok(Self {
            url: settings.link(settings::CHECKOUT_URL)?,
            key: EncodingKey::from_secret(secret.as_bytes()).expect("a secret is not empty"),
        })
    }

    /// The order as its buyer sees it. `origin` is the stack's.
    pub fn view(&self, order: &Order, origin: &str) -> OrderView {
        OrderView::new(order, self.link(order, origin))
    }

    pub fn shop_order(&self, order: &Order, origin: &str) -> ShopOrder {
        ShopOrder::new(order, self.link(order, origin))
    }

    fn link(&self, order: &Order, origin: &str) -> Option<String> {
        let pay_by = order.pay_by.filter(|_| order.state == OrderState::Unpaid)?;
        let claims = Claims {
            order_id: &order.id,
            sale: &order.id.sale,
            sub: &order.contact.as_ref()?.sub,
            item: &order.item,
            quantity: order.quantity(),
            amount: order.amount,
            currency: order.currency,
            return_to: format!("{}/s/{}", origin.trim_end_matches('/'), order.id.sale),
            exp: pay_by.as_second(),
        };
        let token = jsonwebtoken::encode(&Header::default(), &claims, &self.key);
        let mut url = Url::parse(origin).ok()?.join(&self.url).ok()?;
        url.query_pairs_mut().append_pair("order", &token.expect("HS256 signs any claims"));
        Some(url.into())
    }
}
