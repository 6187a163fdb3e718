//! A sale's page as the server renders it: the operator's text, and empty places for the script to
//! fill with the buyer's own state and language.

use askama::Template;
use challenge::Widget;
use domain::{money::major_units, page::Page, sale::Sale, terms::Item};

use crate::{documents::Documents, markdown, shell::Shell};

#[derive(Template)]
#[template(path = "sale.html")]
pub struct SalePage<'a> {
    pub shell: &'a Shell,
    pub sale: &'a Sale,
    pub page: &'a Page,
    /// Units, of all items together.
    pub ordered: u32,
    pub documents: Documents,
    pub login_url: &'a str,
    pub widget: Option<&'a Widget>,
}

impl SalePage<'_> {
    fn lowest_price(&self) -> String {
        let terms = &self.sale.terms;
        let price = terms.items.iter().map(|item| item.price).min().unwrap_or_default();
        format!("{} {}", major_units(price, terms.currency), terms.currency.code())
    }

    fn description(&self) -> String {
        markdown::to_html(&self.page.description)
    }

    /// What a chat shows under a shared link.
    fn summary(&self) -> String {
        markdown::first_paragraph(&self.page.description).unwrap_or_else(|| self.lowest_price())
    }

    fn pictures(&self) -> impl Iterator<Item = (&Item, &String)> {
        pictures(self.sale, self.page)
    }

    fn shared_picture(&self) -> Option<&String> {
        self.pictures().map(|(_, url)| url).next().or(self.page.brand.logo.as_ref())
    }
}

pub fn pictures<'a>(
    sale: &'a Sale,
    page: &'a Page,
) -> impl Iterator<Item = (&'a Item, &'a String)> {
    sale.terms.items.iter().filter_map(|item| Some((item, page.images.get(&item.id)?)))
}
