//! A sale.

use std::collections::BTreeMap;

use domain::{
    contact::Identity,
    draw::{Chain, Digest, Draw, PublicKey, Seal, Secret, Signature, Stage},
    eligibility::Eligibility,
    ids::{ItemId, SaleId},
    key::SaleKey,
    money::Currency,
    phone::Region,
    sale::{Opening, Sale},
    terms::{Admission, Item, Limits, Terms},
};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::mirror::record_of;

#[derive(Serialize, Deserialize)]
pub(crate) struct SaleRecord {
    terms: TermsRecord,
    key: SaleKey,
    version: u64,
    opening: Option<OpeningRecord>,
    /// Missing in format 1.
    draw: Option<DrawRecord>,
    paused: bool,
    resumed_at: Option<Timestamp>,
    ended_at: Option<Timestamp>,
    settled: bool,
    purged: bool,
    #[serde(default)]
    has_blocks: bool,
    /// Missing in format 1.
    is_from_format_1: Option<bool>,
}

impl From<SaleRecord> for Sale {
    fn from(record: SaleRecord) -> Self {
        let terms = Terms::from(record.terms);
        let draw = record.draw.map(Draw::from).unwrap_or_else(|| {
            // A draw of format 1 that has opened has no list, and so only latecomers to serve.
            let has_opened = terms.admission == Admission::Draw && record.opening.is_some();
            let stage = if has_opened { Stage::Drawn } else { Stage::Collecting };
            Draw { stage, ..Draw::new(record.key.draw_secret(), None) }
        });
        Self {
            terms,
            key: record.key,
            version: record.version,
            opening: record.opening.map(Opening::from),
            draw,
            paused: record.paused,
            resumed_at: record.resumed_at,
            ended_at: record.ended_at,
            settled: record.settled,
            purged: record.purged,
            has_blocks: record.has_blocks,
            is_from_format_1: record.is_from_format_1.unwrap_or(true),
        }
    }
}

impl From<&Sale> for SaleRecord {
    fn from(sale: &Sale) -> Self {
        let sale = sale.clone();
        Self {
            terms: sale.terms.into(),
            key: sale.key,
            version: sale.version,
            opening: sale.opening.map(OpeningRecord::from),
            draw: Some(sale.draw.into()),
            paused: sale.paused,
            resumed_at: sale.resumed_at,
            ended_at: sale.ended_at,
            settled: sale.settled,
            purged: sale.purged,
            has_blocks: sale.has_blocks,
            is_from_format_1: Some(sale.is_from_format_1),
        }
    }
}

record_of! {
    Terms => TermsRecord {
        id: SaleId,
        title: String,
        entries_open_at: Option<Timestamp>,
        starts_at: Timestamp,
        ends_at: Timestamp,
        timezone: Option<String>,
        currency: Currency,
        pay_within: SignedDuration,
        pay_grace: SignedDuration,
        max_per_buyer: u32,
        admission: Admission,
        #[serde(default)]
        identity: Identity,
        #[serde(default)]
        eligibility: EligibilityRecord,
        phone_region: Option<Region>,
        items: Vec<ItemRecord> as each,
        limits: LimitsRecord,
    }
}

record_of! {
    Eligibility => EligibilityRecord {
        claims: BTreeMap<String, Vec<String>>,
        not_winners_of: Vec<SaleId>,
        chances_claim: Option<String>,
        challenge: bool,
    }
}

impl Default for EligibilityRecord {
    fn default() -> Self {
        Eligibility::default().into()
    }
}

record_of! {
    Item => ItemRecord { id: ItemId, name: String, price: u64, stock: u32 }
}

record_of! {
    Limits => LimitsRecord {
        orders_per_second: u32,
        buyer_interval: SignedDuration,
        address_per_minute: u32,
    }
}

record_of! {
    Opening => OpeningRecord {
        #[serde(rename = "drawn")]
        entered: u32,
        shards: Vec<u16>,
    }
}

record_of! {
    Draw => DrawRecord {
        secret: Secret,
        chain: Option<ChainRecord> as optional,
        #[serde(with = "StageRecord")]
        stage: Stage,
        seal: Option<SealRecord> as optional,
        round: Option<u64>,
        signature: Option<Signature>,
        drawn_at: Option<Timestamp>,
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Stage", rename_all = "snake_case")]
enum StageRecord {
    Collecting,
    Closed,
    Sealed,
    Seeded,
    Drawn,
}

record_of! {
    Chain => ChainRecord { hash: Digest, public_key: PublicKey, genesis: Timestamp, period_seconds: u32 }
}

record_of! {
    Seal => SealRecord { digest: Digest, sealed_at: Timestamp, line_lengths: Vec<u32>, entered: u32 }
}
