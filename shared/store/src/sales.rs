//! Sales.

use domain::{ids::SaleId, page::Page, sale::Sale};

use crate::{
    Result, Store, StoreError, TRIES, back_off,
    keys::{IndexKey, Key, Table},
    read::{Decoded, all},
    records::{SaleRecord, decode},
    write::{Transaction, Write, WriteOutcome},
};

impl Store {
    pub async fn sale(&self, id: &SaleId) -> Result<Option<Sale>> {
        Ok(self.get::<SaleRecord>(&Key::sale(id)).await?.map(Sale::from))
    }

    /// Either the settled sales or all the others, by start. The list may lag by a moment.
    pub async fn sales(&self, settled: bool) -> Result<Decoded<Sale>> {
        let records = all(self.query_index(Table::Ledger, &IndexKey::of_sales(settled))).await?;
        Ok(Decoded::new::<SaleRecord>(records))
    }

    /// Creates or edits a sale and its page. `false` if another write came first.
    pub async fn save_sale(&self, sale: &Sale, page: &Page) -> Result<bool> {
        let writes = vec![put_sale(sale), self.prepare_page(sale.id(), page).await?];
        Ok(matches!(self.transact(writes).await?, Transaction::Committed))
    }

    /// Replaces the sale with what `decide` makes of it, deciding again whenever another write
    /// comes first. Gives the sale as it then stands.
    pub async fn change_sale(
        &self,
        mut sale: Sale,
        decide: impl Fn(&Sale) -> Option<Sale>,
    ) -> Result<Sale> {
        for tries in 0..TRIES {
            let Some(next) = decide(&sale) else { return Ok(sale) };
            match self.write(put_sale(&next)).await? {
                WriteOutcome::Passed => return Ok(next),
                WriteOutcome::ConditionFailed(current) => {
                    sale = decode::<SaleRecord>(current)?.into();
                }
                WriteOutcome::Contended => back_off(tries).await,
            }
        }
        Err(StoreError::Busy)
    }
}

fn put_sale(sale: &Sale) -> Write {
    Write::put(&Key::sale(sale.id()), &SaleRecord::from(sale))
        .with(IndexKey::of_sales(sale.settled).attributes(sale.terms.starts_at))
        .if_version(sale.version - 1)
}
