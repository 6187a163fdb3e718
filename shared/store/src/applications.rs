//! Reading every entry's wish: for the sealing, and to tell whom an edit touches.

use std::collections::{BTreeMap, HashSet};

use domain::{
    draw::ListEntry,
    eligibility::Exclusion,
    entry::{Application, Entry},
    sale::Sale,
    terms::Terms,
};
use futures::{StreamExt, TryStreamExt, stream};

use crate::{
    BULK_CALLS_AT_ONCE, Result, Store,
    keys::Buckets,
    read::all_patiently,
    records::{ApplicationRecord, EntryRecord, decode},
};

/// What the sealing finds.
#[derive(Debug, Default)]
pub struct Applications {
    /// In ascending order of id.
    pub list: Vec<ListEntry>,
    /// All who entered before the door closed, in the list or not.
    pub entered: u32,
}

impl Store {
    /// How many entries there are with each item's index and quantity.
    pub async fn wishes(&self, terms: &Terms) -> Result<BTreeMap<(usize, u32), usize>> {
        let read_bucket = |bucket| {
            all_patiently(self.query_bucket(Buckets::Entries, &terms.id, bucket), |record| {
                let entry = Entry::from(decode::<EntryRecord>(record)?);
                let quantity =
                    entry.active_wish().map(|wish| wish.quantity.min(terms.max_per_buyer));
                Ok(entry.item_index(terms).zip(quantity))
            })
        };
        let mut buckets = stream::iter(0..=u8::MAX).map(read_bucket).buffered(BULK_CALLS_AT_ONCE);
        let mut counts = BTreeMap::new();
        while let Some(bucket) = buckets.try_next().await? {
            bucket.into_iter().flatten().for_each(|wish| *counts.entry(wish).or_default() += 1);
        }
        Ok(counts)
    }

    /// Reads every entry, for the sealing, and leaves those who are excluded out of the list.
    pub async fn applications(
        &self,
        sale: &Sale,
        exclusions: &HashSet<Exclusion>,
    ) -> Result<Applications> {
        let contact = if exclusions.is_empty() { "" } else { ", contact" };
        let attributes = &format!("{}{contact}", ApplicationRecord::ATTRIBUTES);
        let is_excluded = |application: &Application| {
            application.contact.as_ref().is_some_and(|contact| sale.excludes(contact, exclusions))
        };
        let read_bucket = |bucket| {
            let query = self.query_bucket(Buckets::Entries, sale.id(), bucket);
            all_patiently(
                query
                    .projection_expression(attributes)
                    .expression_attribute_names("#format", "format"),
                move |record| {
                    let application = decode::<ApplicationRecord>(record)?.into_application();
                    Ok(application.map(|application| {
                        application.listed(&sale.terms).filter(|_| !is_excluded(&application))
                    }))
                },
            )
        };
        let mut buckets = stream::iter(0..=u8::MAX).map(read_bucket).buffered(BULK_CALLS_AT_ONCE);
        let mut applications = Applications::default();
        while let Some(bucket) = buckets.try_next().await? {
            for listed in bucket.into_iter().flatten() {
                applications.entered += 1;
                applications.list.extend(listed);
            }
        }
        Ok(applications)
    }
}
