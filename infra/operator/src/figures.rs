//! Counting a sale's figures, for its report.

use std::pin::pin;

use domain::{
    report::{FigureTally, SaleFigures},
    sale::Sale,
};
use futures::TryStreamExt;

use crate::{Operator, Result};

impl Operator {
    /// Each record is read once, so the figures agree with each other even while the sale runs.
    /// `progress` is told the fraction done.
    pub async fn figures(&self, sale: &Sale, progress: impl Fn(f64)) -> Result<SaleFigures> {
        let mut tally = FigureTally::new(sale, &self.store.cursors(sale).await?, self.clock.now());
        let standings = self.standings(sale, |order| tally.count_order(order)).await?;
        let mut pages = pin!(self.entrants(sale, standings));
        while let Some((entrants, done)) = pages.try_next().await? {
            entrants.iter().for_each(|entrant| tally.count_entrant(entrant));
            progress(done);
        }
        Ok(tally.close())
    }
}
