//! A sale's page. One that is too large for a record is stored in parts, which its record names.

use domain::{draw::Digest, ids::SaleId, page::Page};
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::{Result, Store, StoreError, keys::Key, records::PageRecord, write::Write};

/// DynamoDB takes 400 KB. The rest leaves room for its way of counting, which is not JSON's.
const LARGEST_PART: usize = 300_000;

#[derive(Serialize, Deserialize)]
struct StoredPage {
    /// Empty if there are parts.
    #[serde(flatten)]
    page: PageRecord,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Digest>,
}

/// A stretch of the page's record, as JSON.
#[derive(Serialize, Deserialize)]
struct Part {
    text: String,
}

impl Store {
    pub async fn page(&self, id: &SaleId) -> Result<Page> {
        let key = Key::page(id);
        let Some(StoredPage { page, parts }) = self.get(&key).await? else {
            return Ok(Page::default());
        };
        if parts.is_empty() {
            return Ok(page.into());
        }
        let keys: Vec<_> = parts.iter().map(|hash| Key::page_part(id, hash)).collect();
        let parts = try_join_all(keys.iter().map(|key| self.get_existing::<Part>(key))).await?;
        let json: String = parts.into_iter().map(|part| part.text).collect();
        serde_json::from_str::<PageRecord>(&json).map(Page::from).map_err(|_| {
            StoreError::Unreadable { key: key.to_string(), cause: "its parts make no page".into() }
        })
    }

    /// Stores any parts, and gives the write that makes them the page. They lie under their hashes,
    /// so a reader of the old page is not disturbed.
    pub(crate) async fn prepare_page(&self, id: &SaleId, page: &Page) -> Result<Write> {
        let mut stored = StoredPage { page: page.clone().into(), parts: Vec::new() };
        let json = serde_json::to_string(&stored.page).expect("records are plain data");
        if json.len() > LARGEST_PART {
            stored.page = Page::default().into();
            let mut rest = json.as_str();
            while !rest.is_empty() {
                let text;
                (text, rest) = rest.split_at(rest.floor_char_boundary(LARGEST_PART));
                let hash = Digest::of([text.as_bytes()]);
                self.put_immutable(&Key::page_part(id, &hash), &Part { text: text.into() }).await?;
                stored.parts.push(hash);
            }
        }
        Ok(Write::put(&Key::page(id), &stored))
    }
}
