//! The list of the sales that are open or to come, so that a series has one link.

use std::{collections::BTreeMap, sync::Arc};

use askama::Template;
use domain::{page::Page, sale::Sale};
use jiff::Timestamp;

use crate::{page::pictures, shell::Shell};

pub struct Listed {
    pub sale: Sale,
    pub page: Arc<Page>,
}

#[derive(Template)]
#[template(path = "listing.html")]
pub struct Listing<'a> {
    pub shell: &'a Shell,
    pub sales: &'a [Listed],
    pub now: Timestamp,
}

impl Listed {
    fn picture(&self) -> Option<&String> {
        pictures(&self.sale, &self.page).map(|(_, url)| url).next()
    }

    /// Its translated titles, as JSON.
    fn titles(&self) -> String {
        let translations = self.page.translations.iter();
        let titles = translations.filter_map(|(tag, text)| Some((tag, text.title.as_ref()?)));
        serde_json::to_string(&BTreeMap::from_iter(titles)).expect("titles are text")
    }
}
