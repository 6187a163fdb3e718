//! All that a report says of one sale, as its JSON has it.

use anyhow::Result;
use api::PublishedDraw;
use domain::{
    ids::SaleId,
    money::Currency,
    report::SaleFigures,
    sale::{Phase, Sale},
    terms::Admission,
};
use jiff::{Timestamp, tz::TimeZone};
use operator::Operator;
use serde::Serialize;

use crate::terminal::zone_of;

#[derive(Serialize)]
pub struct SaleReport {
    pub id: SaleId,
    pub title: String,
    /// Of its page. A rehearsal has none that lasts.
    pub url: Option<String>,
    pub admission: Admission,
    pub currency: Currency,
    #[serde(rename = "timezone", with = "jiff::fmt::serde::tz::required")]
    pub zone: TimeZone,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub ended: bool,
    #[serde(flatten)]
    pub figures: SaleFigures,
    /// The public record, without its `parts` and `lines`.
    pub draw: Option<PublishedDraw>,
}

impl SaleReport {
    /// `progress` is told the fraction done.
    pub async fn read(operator: &Operator, sale: &Sale, progress: impl Fn(f64)) -> Result<Self> {
        let figures = operator.figures(sale, progress).await?;
        let cursors = operator.store.cursors(sale).await?;
        let passed_over = cursors.iter().map(|cursor| cursor.passed_over).sum();
        Ok(Self {
            id: sale.id().clone(),
            title: sale.terms.title.clone(),
            url: None,
            admission: sale.terms.admission,
            currency: sale.terms.currency,
            zone: zone_of(&sale.terms),
            starts_at: sale.terms.starts_at,
            ends_at: sale.ends_at(),
            ended: sale.phase(figures.as_of) == Phase::Ended,
            figures,
            draw: PublishedDraw::new(sale, None, None, passed_over),
        })
    }

    pub fn stock(&self) -> u64 {
        self.figures.total(|item| item.stock)
    }

    pub fn units_paid(&self) -> u64 {
        self.figures.total(|item| item.units_paid)
    }
}
