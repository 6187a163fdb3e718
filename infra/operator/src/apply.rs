//! Creating and editing a sale.

use domain::{
    edit::{self, Change},
    key::SaleKey,
    page::Page,
    sale::{Phase, Sale},
    terms::Terms,
};
use store::StoreError;

use crate::{Operator, OperatorError, Result};

const TRIES: u32 = 8;

#[derive(Debug, PartialEq, Eq)]
pub enum Applied {
    Created,
    /// No changes means that nothing was written.
    Edited(Vec<Change>),
}

impl Operator {
    /// What applying would do, and the sale that it would write.
    pub async fn plan(
        &self,
        terms: &Terms,
        page: &Page,
        key: &SaleKey,
    ) -> Result<(Applied, Option<Sale>)> {
        let Some(sale) = self.store.sale(&terms.id).await? else {
            edit::check_end(terms, self.clock.now())?;
            self.check_rules(terms).await?;
            return Ok((
                Applied::Created,
                Some(Sale::new(terms.clone(), key.clone(), self.beacon)),
            ));
        };
        let old_page = self.store.page(&terms.id).await?;
        let changes = edit::changes((&sale.terms, &old_page), (terms, page));
        let next = (!changes.is_empty())
            .then(|| edit::apply(&sale, terms, &changes, self.clock.now()))
            .transpose()?;
        // An ended sale can still have its text mended, after the sales that it names are purged.
        if next.as_ref().is_some_and(|next| next.phase(self.clock.now()) != Phase::Ended) {
            self.check_rules(terms).await?;
        }
        Ok((Applied::Edited(changes), next))
    }

    /// `key` is used only if the sale is new.
    pub async fn apply(&self, terms: &Terms, page: &Page, key: &SaleKey) -> Result<Applied> {
        for tries in 0..TRIES {
            match self.plan(terms, page, key).await? {
                (_, Some(next)) if !self.store.save_sale(&next, page).await? => {
                    store::back_off(tries).await;
                }
                (applied, _) => return Ok(applied),
            }
        }
        Err(StoreError::Busy.into())
    }

    /// How many entrants chose something that these terms rename, reprice, limit or remove.
    pub async fn entrants_touched_by(&self, terms: &Terms) -> Result<usize> {
        let Some(sale) = self.store.sale(&terms.id).await? else { return Ok(0) };
        let old = &sale.terms;
        if !old.items.iter().any(|item| edit::touches(old, terms, item, old.max_per_buyer)) {
            return Ok(0);
        }
        let wishes = self.store.wishes(old).await?;
        let touched = wishes.into_iter().filter(|((index, quantity), _)| {
            edit::touches(old, terms, &old.items[*index], *quantity)
        });
        Ok(touched.map(|(_, count)| count).sum())
    }

    /// Refuses a rule on who may buy that this stack could not keep.
    async fn check_rules(&self, terms: &Terms) -> Result<()> {
        if terms.eligibility.challenge && !self.has_challenge {
            return Err(OperatorError::NoChallengeProvider);
        }
        for id in &terms.eligibility.not_winners_of {
            let earlier = self
                .store
                .sale(id)
                .await?
                .ok_or_else(|| OperatorError::UnknownEarlierSale(id.clone()))?;
            if earlier.purged {
                return Err(OperatorError::PurgedEarlierSale(id.clone()));
            }
            // Two draws at one moment would each order before they could see the other's orders.
            if earlier.terms.starts_at >= terms.starts_at {
                return Err(OperatorError::NotAnEarlierSale(id.clone()));
            }
        }
        Ok(())
    }
}
