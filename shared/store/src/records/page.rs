//! A sale's page.

use std::collections::BTreeMap;

use domain::{
    ids::ItemId,
    language::Language,
    page::{Brand, Page, Review, Translation},
};

use super::mirror::record_of;

record_of! {
    Page => PageRecord {
        description: String,
        images: BTreeMap<ItemId, String>,
        reviews: Vec<ReviewRecord> as each,
        #[serde(default)]
        brand: BrandRecord,
        notice: Option<String>,
        #[serde(default)]
        is_unlisted: bool,
        #[serde(default)]
        translations: BTreeMap<Language, TranslationRecord> as values,
    }
}

record_of! {
    Review => ReviewRecord { author: String, text: String }
}

record_of! {
    Brand => BrandRecord {
        logo: Option<String>,
        color: Option<[u8; 3]>,
        shop_url: Option<String>,
        terms_url: Option<String>,
        privacy_url: Option<String>,
        imprint_url: Option<String>,
        support_url: Option<String>,
    }
}

impl Default for BrandRecord {
    fn default() -> Self {
        Brand::default().into()
    }
}

record_of! {
    Translation => TranslationRecord {
        title: Option<String>,
        description: Option<String>,
        notice: Option<String>,
        items: BTreeMap<ItemId, String>,
    }
}
