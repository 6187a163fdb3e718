//! What every page has: its styles and icon, the choice of language, and its content policy.

use base64::{Engine, prelude::BASE64_STANDARD};
use challenge::Widget;
use domain::{ids::SaleId, language::Language, page::Page};
use runtime::http::{HeaderValue, Reply, StatusCode, header};
use sha2::{Digest, Sha256};

use crate::{
    assets::{self, Assets},
    palette, script,
};

pub struct Shell {
    /// Inline, as is the icon, since each request is paid for once by each of the crowd.
    pub style: String,
    pub icon: String,
    pub start: String,
    pub languages: Vec<Offer>,
    pub logo: Option<String>,
    pub home_url: Option<String>,
}

/// A language on offer, and the URLs of what a reader of it loads.
pub struct Offer {
    pub tag: Language,
    /// It comes with the words, which are loaded alone only after a switch.
    pub script: String,
    pub words: String,
    pub description: Option<String>,
}

impl Offer {
    fn new(assets: &Assets, kind: &str, tag: Language) -> Self {
        let [script, words] = [kind, "words"].map(|kind| assets.url(&assets::name_for(kind, &tag)));
        Self { tag, script, words, description: None }
    }
}

/// A page that is ready to be sent.
pub struct Rendered {
    html: String,
    policy: HeaderValue,
}

impl Shell {
    /// For a page that is of no one sale. It takes only the look from `page`.
    pub fn plain(assets: &Assets, page: &Page) -> Self {
        let style = script::lean(include_str!("../assets/page.css")).collect::<String>();
        Self {
            style: palette::css(page.brand.color) + &style,
            icon: BASE64_STANDARD.encode(include_str!("../assets/icon.svg")),
            start: script::joined(script::START),
            languages: assets::languages().map(|tag| Offer::new(assets, "plain", tag)).collect(),
            logo: page.brand.logo.clone(),
            home_url: page.brand.shop_url.clone(),
        }
    }

    /// A sale also offers each language that it is translated into. A translated description is a
    /// script of its own, so that nobody loads another language's.
    pub fn of_sale(assets: &Assets, sale: &SaleId, page: &Page) -> Self {
        let is_covered = |own: &Language| {
            own.choose(assets::languages().map(|tag| (tag.clone(), tag)))
                .is_some_and(|tag| page.translation(&tag) == page.translations.get(own))
        };
        let further = page.translations.keys().filter(|own| !is_covered(own)).cloned();
        let offer = |tag: Language| {
            let translated = page.translation(&tag).and_then(|text| text.description.as_ref());
            let description = translated.map(|_| assets.url(&format!("{sale}.{tag}.js")));
            Offer { description, ..Offer::new(assets, "page", tag) }
        };
        let languages = assets::languages().chain(further).map(offer).collect();
        Self { languages, ..Self::plain(assets, page) }
    }

    /// Only the operator's pictures and the challenge's widget may come from elsewhere.
    pub fn finish(&self, page: &impl askama::Template, widget: Option<&Widget>) -> Rendered {
        let (own, frames) = match widget {
            Some(Widget { sources, .. }) => (format!("'self' {sources}"), sources.as_str()),
            None => ("'self'".to_owned(), "'none'"),
        };
        let [start, style] =
            [&self.start, &self.style].map(|it| BASE64_STANDARD.encode(Sha256::digest(it)));
        let policy = format!(
            "default-src 'none'; script-src {own} 'sha256-{start}'; \
            style-src {own} 'sha256-{style}'; connect-src {own}; frame-src {frames}; \
            img-src 'self' https: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        );
        Rendered {
            html: page.render().expect("a template only prints text"),
            policy: policy.try_into().expect("origins are ASCII"),
        }
    }
}

impl Rendered {
    pub fn reply(&self, status: StatusCode) -> Reply {
        Reply::new(status, "text/html; charset=utf-8", self.html.as_str())
            .header(header::CONTENT_SECURITY_POLICY, self.policy.clone())
            .header(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"))
    }
}
