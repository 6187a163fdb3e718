//! The sale file: which keys it has, and what each may be.

mod eligibility;
mod fault;
mod fields;
mod page;
pub(crate) mod values;

use std::{collections::BTreeMap, fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use domain::{
    ids::ItemId,
    money::Currency,
    page::{Page, Review},
    terms::{Item, Limits, Terms},
};
use fault::Fault;
use fields::Fields;
use jiff::{SignedDuration, tz::TimeZone};

/// Twice what it takes to reach every other limit in characters of four bytes.
const LARGEST_FILE: u64 = 4 * MIB;
const MIB: u64 = 1024 * 1024;
const MOST_ITEMS: usize = 20;
const MOST_REVIEWS: usize = 100;
const LONGEST_TITLE: usize = 200;
const LONGEST_ITEM_NAME: usize = 80;
const LONGEST_DESCRIPTION: usize = 20_000;

const SECOND: SignedDuration = SignedDuration::from_secs(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug, Clone, PartialEq)]
pub struct SaleFile {
    pub terms: Terms,
    pub page: Page,
    /// The zone that its author thinks in.
    pub zone: TimeZone,
}

impl SaleFile {
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        (File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            bytes.len() as u64 <= LARGEST_FILE,
            "{name} is larger than a sale file may be, which is {} MiB",
            LARGEST_FILE / MIB
        );
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let text = text.with_context(|| format!("{name} is not UTF-8 text; save it as UTF-8"))?;
        Self::parse(&name, &text)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        // Line ends inside a description must not make two saves of one file differ.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Fields::parse(&text, read).map_err(|fault| fault.explain(name, &text))
    }
}

fn read(file: &Fields) -> Result<SaleFile, Fault> {
    file.allow(&[
        "id",
        "title",
        "description",
        "entries_open_at",
        "starts_at",
        "ends_at",
        "timezone",
        "currency",
        "pay_within",
        "pay_grace",
        "max_per_buyer",
        "admission",
        "identity",
        "eligibility",
        "phone_region",
        "items",
        "reviews",
        "limits",
        "page",
        "translations",
    ])?;
    let id = file.required("id", values::name)?;
    let title = file.required("title", values::line(LONGEST_TITLE))?;
    let zone = file.optional("timezone", values::zone)?;
    let start = file.required("starts_at", |text| values::time(text, zone.as_ref()))?;
    let end = file.required("ends_at", |text| values::time(text, zone.as_ref()))?;
    if end <= start {
        return Err(file.fault("ends_at", "it is not after starts_at", "move one of the two"));
    }
    let entries_open =
        file.optional("entries_open_at", |text| values::time(text, zone.as_ref()))?;
    if entries_open.as_ref().is_some_and(|open| *open > start) {
        return Err(file.fault("entries_open_at", "it is after starts_at", "move one of the two"));
    }
    let eligibility = file.table("eligibility", |section| eligibility::read(section, &id))?;
    let currency = file.required("currency", values::currency)?;
    let (items, images) = read_items(file, currency)?;
    let terms = Terms {
        id,
        title,
        entries_open_at: entries_open.map(|time| time.timestamp()),
        starts_at: start.timestamp(),
        ends_at: end.timestamp(),
        timezone: zone.as_ref().and_then(TimeZone::iana_name).map(String::from),
        currency,
        pay_within: (file.optional("pay_within", values::duration(SECOND..=DAY * 7))?)
            .unwrap_or(SignedDuration::from_mins(15)),
        pay_grace: (file.optional("pay_grace", values::duration(SignedDuration::ZERO..=DAY))?)
            .unwrap_or(SignedDuration::from_secs(30)),
        max_per_buyer: file.optional("max_per_buyer", values::count(1..=20))?.unwrap_or(1),
        admission: file.optional("admission", values::admission)?.unwrap_or_default(),
        identity: file.optional("identity", values::identity)?.unwrap_or_default(),
        eligibility: eligibility.unwrap_or_default(),
        phone_region: file.optional("phone_region", values::region)?,
        items,
        limits: file.table("limits", read_limits)?.unwrap_or_default(),
    };
    let translations =
        file.table("translations", |section| page::read_translations(section, &terms.items))?;
    let page = Page {
        description: file
            .optional("description", values::prose(LONGEST_DESCRIPTION))?
            .unwrap_or_default(),
        images,
        reviews: file.tables("reviews", MOST_REVIEWS, read_review)?,
        translations: translations.unwrap_or_default(),
        ..file.table("page", page::read)?.unwrap_or_default()
    };
    Ok(SaleFile { terms, page, zone: start.time_zone().clone() })
}

fn read_items(
    file: &Fields,
    currency: Currency,
) -> Result<(Vec<Item>, BTreeMap<ItemId, String>), Fault> {
    let (mut seen, mut images) = (Vec::new(), BTreeMap::new());
    let items = file.tables("items", MOST_ITEMS, |item| {
        item.allow(&["id", "name", "price", "stock", "image"])?;
        let id: ItemId = item.required("id", values::name)?;
        if seen.contains(&id) {
            return Err(item.fault("id", "an earlier item has this id", "give each its own"));
        }
        seen.push(id.clone());
        images.extend(item.optional("image", values::image)?.map(|image| (id.clone(), image)));
        Ok(Item {
            id,
            name: item.required("name", values::line(LONGEST_ITEM_NAME))?,
            price: item.required("price", |text| values::price(text, currency))?,
            stock: item.required("stock", values::count(1..=10_000_000))?,
        })
    })?;
    if items.is_empty() {
        let remedy = "add an [[items]] section with id, name, price and stock";
        return Err(file.fault("items", "the sale has nothing to sell", remedy));
    }
    Ok((items, images))
}

fn read_review(review: &Fields) -> Result<Review, Fault> {
    review.allow(&["author", "text"])?;
    Ok(Review {
        author: review.required("author", values::line(80))?,
        text: review.required("text", values::prose(2000))?,
    })
}

fn read_limits(limits: &Fields) -> Result<Limits, Fault> {
    limits.allow(&["orders_per_second", "buyer_interval", "address_per_minute"])?;
    let default = Limits::default();
    let up_to_an_hour = SignedDuration::ZERO..=SignedDuration::from_hours(1);
    Ok(Limits {
        orders_per_second: (limits.optional("orders_per_second", values::count(1..=100_000))?)
            .unwrap_or(default.orders_per_second),
        buyer_interval: (limits.optional("buyer_interval", values::duration(up_to_an_hour))?)
            .unwrap_or(default.buyer_interval),
        address_per_minute: (limits
            .optional("address_per_minute", values::count(0..=1_000_000))?)
        .unwrap_or(default.address_per_minute),
    })
}
