//! The text, pictures and look of a sale's page.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{ids::ItemId, language::Language, terms::Terms};

/// What buyers read, and no rule depends on.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Page {
    /// Markdown.
    pub description: String,
    pub images: BTreeMap<ItemId, String>,
    pub reviews: Vec<Review>,
    pub brand: Brand,
    /// It also reaches pages that are already open.
    pub notice: Option<String>,
    /// It is left out of the list of sales, and found only by its link.
    pub is_unlisted: bool,
    pub translations: BTreeMap<Language, Translation>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Review {
    pub author: String,
    pub text: String,
}

/// What makes the page the shop's own.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Brand {
    pub logo: Option<String>,
    /// Red, green and blue.
    pub color: Option<[u8; 3]>,
    pub shop_url: Option<String>,
    pub terms_url: Option<String>,
    pub privacy_url: Option<String>,
    pub imprint_url: Option<String>,
    pub support_url: Option<String>,
}

/// The sale's text in another language. Whatever it lacks is shown as the sale has it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Translation {
    pub title: Option<String>,
    pub description: Option<String>,
    pub notice: Option<String>,
    pub items: BTreeMap<ItemId, String>,
}

impl Page {
    pub fn translation(&self, reader: &Language) -> Option<&Translation> {
        reader.choose(&self.translations)
    }

    pub fn title_for<'a>(&'a self, reader: &Language, terms: &'a Terms) -> &'a str {
        self.translation(reader).and_then(|text| text.title.as_ref()).unwrap_or(&terms.title)
    }

    pub fn name_for<'a>(&'a self, reader: &Language, terms: &'a Terms, id: &'a ItemId) -> &'a str {
        let Some(index) = terms.item_index(id) else { return id.as_str() };
        let translated = self.translation(reader).and_then(|text| text.items.get(id));
        translated.unwrap_or(&terms.items[index].name)
    }
}

impl Brand {
    /// The links that are set, each with its key in the sale file.
    pub fn links(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Self { logo: _, color: _, shop_url, terms_url, privacy_url, imprint_url, support_url } =
            self;
        let all = [
            ("shop_url", shop_url),
            ("terms_url", terms_url),
            ("privacy_url", privacy_url),
            ("imprint_url", imprint_url),
            ("support_url", support_url),
        ];
        all.into_iter().filter_map(|(key, url)| Some((key, url.as_deref()?)))
    }
}
