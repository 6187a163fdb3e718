//! What applying a sale file would change, and whether that is still allowed.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    eligibility::Eligibility,
    money::major_units,
    page::{Page, Translation},
    sale::{Phase, Sale},
    terms::{Admission, Item, Limits, Terms},
};

/// One setting that differs; a side is `None` where it has no such setting.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    pub setting: String,
    pub from: Option<String>,
    pub to: Option<String>,
    /// Whether the opening freezes this setting.
    #[serde(skip)]
    freezes: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the sale has opened, and buyers are ordering on these terms, so they are frozen")]
    Frozen(Vec<Change>),
    #[error("the sale has ended and stays ended; a new sale needs a new id")]
    Ended,
    #[error("ends_at is in the past; move it, or use `flashsale sale end` to end a sale now")]
    EndsInThePast,
}

pub fn changes(old: (&Terms, &Page), new: (&Terms, &Page)) -> Vec<Change> {
    let mut all = BTreeMap::<String, Change>::new();
    for (is_new, (terms, page)) in [(false, old), (true, new)] {
        for (setting, value, freezes) in settings(terms, page) {
            let blank = Change { setting: setting.clone(), from: None, to: None, freezes };
            let change = all.entry(setting).or_insert(blank);
            *(if is_new { &mut change.to } else { &mut change.from }) = Some(value);
        }
    }
    all.into_values().filter(|change| change.from != change.to).collect()
}

/// Whether somebody with this wish is offered something else under the new terms than they chose.
pub fn touches(old: &Terms, new: &Terms, wished_item: &Item, quantity: u32) -> bool {
    let is_same = |item: &Item| {
        (&item.id, &item.name, item.price)
            == (&wished_item.id, &wished_item.name, wished_item.price)
    };
    old.currency != new.currency || quantity > new.max_per_buyer || !new.items.iter().any(is_same)
}

/// Whether a sale may be created with, or moved to, this end.
pub fn check_end(terms: &Terms, now: Timestamp) -> Result<(), Refusal> {
    if terms.ends_at <= now { Err(Refusal::EndsInThePast) } else { Ok(()) }
}

/// The sale with new terms, given the [`changes`] that they make.
pub fn apply(
    sale: &Sale,
    terms: &Terms,
    changes: &[Change],
    now: Timestamp,
) -> Result<Sale, Refusal> {
    let frozen: Vec<_> = changes.iter().filter(|change| change.freezes).cloned().collect();
    let end_moves = terms.ends_at != sale.terms.ends_at;
    if sale.phase(now) == Phase::Ended && (end_moves || !frozen.is_empty()) {
        return Err(Refusal::Ended);
    }
    // A sale that is due counts as open, whether or not a request has come to open it.
    if !frozen.is_empty() && (sale.opening.is_some() || sale.is_due_to_open(now)) {
        return Err(Refusal::Frozen(frozen));
    }
    if end_moves {
        check_end(terms, now)?;
    }
    Ok(Sale { terms: terms.clone(), ..sale.next() })
}

/// Each setting's name and value, and whether the opening freezes it.
fn settings(terms: &Terms, page: &Page) -> Vec<(String, String, bool)> {
    // Taken apart in full, so that a new term cannot be left out of the comparison.
    let Terms {
        id: _,
        title,
        entries_open_at,
        starts_at,
        ends_at,
        timezone,
        currency,
        pay_within,
        pay_grace,
        max_per_buyer,
        admission,
        identity,
        eligibility: Eligibility { claims, not_winners_of, chances_claim, challenge },
        phone_region,
        items,
        limits: Limits { orders_per_second, buyer_interval, address_per_minute },
    } = terms;
    let mut all = Vec::new();
    let mut frozen = |name: &str, value: String| all.push((name.to_owned(), value, true));
    frozen("starts_at", starts_at.to_string());
    frozen("currency", currency.code().into());
    frozen("max_per_buyer", max_per_buyer.to_string());
    frozen("admission", if *admission == Admission::Draw { "draw" } else { "first_come" }.into());
    frozen("identity", identity.name().into());
    frozen("items", items.iter().map(|item| item.id.as_str()).collect::<Vec<_>>().join(", "));
    if let Some(region) = phone_region {
        frozen("phone_region", region.as_ref().into());
    }
    for item in items {
        frozen(&format!("items.{}.price", item.id), major_units(item.price, *currency).to_string());
        frozen(&format!("items.{}.stock", item.id), item.stock.to_string());
    }

    let mut free = |name: &str, value: String| all.push((name.to_owned(), value, false));
    free("title", title.clone());
    free("ends_at", ends_at.to_string());
    if let Some(zone) = timezone {
        free("timezone", zone.clone());
    }
    if let Some(time) = entries_open_at {
        free("entries_open_at", time.to_string());
    }
    for (name, values) in claims {
        free(&format!("eligibility.claims.{name}"), format!("{values:?}"));
    }
    if !not_winners_of.is_empty() {
        free(
            "eligibility.not_winners_of",
            Vec::from_iter(not_winners_of.iter().map(|id| id.as_str())).join(", "),
        );
    }
    if let Some(name) = chances_claim {
        free("eligibility.chances_claim", name.clone());
    }
    free("eligibility.challenge", challenge.to_string());
    free("pay_within", format!("{pay_within:#}"));
    free("pay_grace", format!("{pay_grace:#}"));
    free("limits.orders_per_second", orders_per_second.to_string());
    free("limits.buyer_interval", format!("{buyer_interval:#}"));
    free("limits.address_per_minute", address_per_minute.to_string());
    for item in items {
        free(&format!("items.{}.name", item.id), item.name.clone());
    }
    all.extend(page_settings(page).into_iter().map(|(name, value)| (name, value, false)));
    all
}

fn page_settings(page: &Page) -> Vec<(String, String)> {
    let Page { description, images, reviews, brand, notice, is_unlisted, translations } = page;
    let mut all = vec![("description".to_owned(), description.clone())];
    let mut add = |name: String, value: Option<&str>| {
        all.extend(value.map(|value| (name, value.to_owned())));
    };
    for (item, image) in images {
        add(format!("items.{item}.image"), Some(image));
    }
    for (number, review) in (1..).zip(reviews) {
        add(format!("reviews.{number}.author"), Some(&review.author));
        add(format!("reviews.{number}.text"), Some(&review.text));
    }
    let color = brand.color.map(|color| format!("#{}", data_encoding::HEXLOWER.encode(&color)));
    add("page.color".into(), color.as_deref());
    add("page.listed".into(), is_unlisted.then_some("false"));
    add("page.logo".into(), brand.logo.as_deref());
    add("page.notice".into(), notice.as_deref());
    for (key, url) in brand.links() {
        add(format!("page.{key}"), Some(url));
    }
    for (language, Translation { title, description, notice, items }) in translations {
        add(format!("translations.{language}.title"), title.as_deref());
        add(format!("translations.{language}.description"), description.as_deref());
        add(format!("translations.{language}.notice"), notice.as_deref());
        for (item, name) in items {
            add(format!("translations.{language}.items.{item}"), Some(name));
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{at, sale};

    fn edit(sale: &Sale, second: i64, change: impl Fn(&mut Terms)) -> Result<Sale, Refusal> {
        let (mut terms, page) = (sale.terms.clone(), Page::default());
        change(&mut terms);
        apply(sale, &terms, &changes((&sale.terms, &page), (&terms, &page)), at(second))
    }

    #[test]
    fn the_opening_freezes_what_buyers_order_on() {
        let edits: [fn(&mut Terms); 8] = [
            |terms| terms.identity = crate::contact::Identity::Email,
            |terms| terms.items[0].price += 1,
            |terms| terms.items[0].stock += 1,
            |terms| terms.items.reverse(),
            |terms| terms.items.truncate(1),
            |terms| terms.max_per_buyer = 1,
            |terms| terms.admission = Admission::FirstCome,
            |terms| terms.starts_at = at(150),
        ];
        let sale = sale(&[5, 5]);
        for change in edits {
            assert!(edit(&sale, 99, change).is_ok());
            assert!(edit(&sale.paused(), 101, change).is_ok());
            assert!(matches!(edit(&sale, 100, change), Err(Refusal::Frozen(_))));
            assert!(matches!(edit(&sale.opened(0).paused(), 101, change), Err(Refusal::Frozen(_))));
        }
    }

    #[test]
    fn the_end_moves_only_until_it_has_come() {
        let sale = sale(&[5]).opened(0);
        assert!(edit(&sale, 199, |terms| terms.ends_at = at(300)).is_ok());
        assert_eq!(edit(&sale, 200, |terms| terms.ends_at = at(300)), Err(Refusal::Ended));
        assert_eq!(edit(&sale, 150, |terms| terms.ends_at = at(140)), Err(Refusal::EndsInThePast));
    }
}
