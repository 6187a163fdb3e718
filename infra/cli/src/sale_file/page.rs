//! The sale file's `[page]` and `[translations.*]`.

use std::collections::BTreeMap;

use domain::{
    ids::ItemId,
    language::Language,
    page::{Brand, Page, Translation},
    terms::Item,
};
use url::Url;

use super::{
    LONGEST_DESCRIPTION, LONGEST_ITEM_NAME, LONGEST_TITLE,
    fault::{Fault, Objection},
    fields::Fields,
    values,
};

const LONGEST_NOTICE: usize = 300;
const MOST_TRANSLATIONS: usize = 12;

/// A page with none of the sale's text.
pub fn read(section: &Fields) -> Result<Page, Fault> {
    section.allow(&[
        "logo",
        "color",
        "notice",
        "listed",
        "shop_url",
        "terms_url",
        "privacy_url",
        "imprint_url",
        "support_url",
    ])?;
    let brand = Brand {
        logo: section.optional("logo", values::image)?,
        color: section.optional("color", color)?,
        shop_url: section.optional("shop_url", link)?,
        terms_url: section.optional("terms_url", link)?,
        privacy_url: section.optional("privacy_url", link)?,
        imprint_url: section.optional("imprint_url", link)?,
        support_url: section.optional("support_url", link)?,
    };
    let is_unlisted = section.optional("listed", values::flag)? == Some(false);
    Ok(Page { brand, notice: read_notice(section)?, is_unlisted, ..Page::default() })
}

pub fn read_translations(
    section: &Fields,
    items: &[Item],
) -> Result<BTreeMap<Language, Translation>, Fault> {
    let mut translations = BTreeMap::new();
    for tag in section.keys() {
        let language: Language = tag.parse().map_err(|_| {
            let remedy = "write one such as [translations.de] or [translations.zh-Hant]";
            section.fault(tag, "it is not a language tag", remedy)
        })?;
        let translation = section.table(tag, |section| read_translation(section, items))?;
        if translations.insert(language, translation.unwrap_or_default()).is_some() {
            return Err(section.fault(tag, "another section has this language", "keep one"));
        }
        if translations.len() > MOST_TRANSLATIONS {
            let remedy = format!("keep at most {MOST_TRANSLATIONS}");
            return Err(section.fault(tag, "there are too many translations", &remedy));
        }
    }
    Ok(translations)
}

fn read_translation(section: &Fields, items: &[Item]) -> Result<Translation, Fault> {
    section.allow(&["title", "description", "notice", "items"])?;
    Ok(Translation {
        title: section.optional("title", values::line(LONGEST_TITLE))?,
        description: section.optional("description", values::prose(LONGEST_DESCRIPTION))?,
        notice: read_notice(section)?,
        items: section.table("items", |names| read_names(names, items))?.unwrap_or_default(),
    })
}

fn read_names(names: &Fields, items: &[Item]) -> Result<BTreeMap<ItemId, String>, Fault> {
    let read_name = |id: &str| {
        let Some(item) = items.iter().find(|item| item.id.as_str() == id) else {
            let remedy = "use an item's id, in quotes if it has a point";
            return Err(names.fault(id, "the sale has no such item", remedy));
        };
        Ok((item.id.clone(), names.required(id, values::line(LONGEST_ITEM_NAME))?))
    };
    names.keys().map(read_name).collect()
}

/// An empty notice is none, since emptying it is the obvious way to take it down.
fn read_notice(section: &Fields) -> Result<Option<String>, Fault> {
    let notice = section.optional("notice", values::prose(LONGEST_NOTICE))?;
    Ok(notice.filter(|text| !text.is_empty()))
}

fn color(text: &str) -> Result<[u8; 3], Objection> {
    let opaque = csscolorparser::parse(text).map(|color| color.to_rgba8()).ok();
    let Some([red, green, blue, u8::MAX]) = opaque else {
        return Err(Objection::new("it is not an opaque colour", "write one such as \"#0b6e4f\""));
    };
    Ok([red, green, blue])
}

fn link(text: &str) -> Result<String, Objection> {
    let is_link = |url: &Url| matches!(url.scheme(), "https" | "http" | "mailto" | "tel");
    let url = Url::parse(text).ok().filter(is_link).map(String::from);
    url.filter(|url| url.len() <= values::LONGEST_URL).ok_or_else(|| {
        Objection::new(
            format_args!("it is not a link of at most {} characters", values::LONGEST_URL),
            "write it in full, beginning with https://, mailto: or tel:",
        )
    })
}
