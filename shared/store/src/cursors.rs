//! Each line's cursor, and the sale's log of those whom the cursors have passed over.

use std::ops::Range;

use domain::{
    ids::{ItemId, SaleId},
    sale::Sale,
    serving::{Cursor, CursorMove, LARGEST_BATCH, PassedOver},
};

use crate::{
    Result, Store, StoreError, TRIES, back_off,
    keys::{Key, Table, text},
    read::{all, first},
    records::{CursorRecord, PassedOverRecord, decode},
    write::{Transaction, Write, WriteOutcome},
};

impl Store {
    pub async fn cursor(&self, sale: &SaleId, item: &ItemId) -> Result<Cursor> {
        let record = self.get::<CursorRecord>(&Key::cursor(sale, item)).await?;
        Ok(record.map(Cursor::from).unwrap_or_default())
    }

    /// One for each item. Those of a sale with no lines have never moved, and are not read.
    pub async fn cursors(&self, sale: &Sale) -> Result<Vec<Cursor>> {
        let items = &sale.terms.items;
        if !sale.is_drawn() {
            return Ok(vec![Cursor::default(); items.len()]);
        }
        let keys: Vec<_> = items.iter().map(|item| Key::cursor(sale.id(), &item.id)).collect();
        let records = self.get_each::<CursorRecord>(&keys).await?;
        Ok(records.into_iter().map(|record| record.map(Cursor::from).unwrap_or_default()).collect())
    }

    /// Stores the cursor and, in the same transaction, logs those whom it passes over. `false` if
    /// the cursor has moved meanwhile, which may have been by the SDK's first try of this write.
    pub async fn move_cursor(
        &self,
        sale: &SaleId,
        item: &ItemId,
        next: &CursorMove,
    ) -> Result<bool> {
        let put_cursor = || {
            Write::put(&Key::cursor(sale, item), &CursorRecord::from(next.cursor.clone()))
                .if_version(next.cursor.version - 1)
        };
        if next.passed_over.is_empty() {
            return self.write(put_cursor()).await?.passed();
        }
        for tries in 0..TRIES {
            let after = self.count_passed_over(sale).await?;
            let record = PassedOverRecord { after, entries: next.passed_over.clone().into() };
            let append = Write::put(&Key::passed_over(sale, after), &record).if_absent();
            match self.transact(vec![put_cursor(), append]).await? {
                Transaction::Committed => return Ok(true),
                Transaction::Cancelled(outcomes) => match outcomes.first() {
                    Some(WriteOutcome::ConditionFailed(_)) => return Ok(false),
                    // Another item's cursor has taken that place in the log.
                    _ => back_off(tries).await,
                },
            }
        }
        Err(StoreError::Busy)
    }

    /// That stretch of the log, or as much of it as there is so far.
    pub async fn passed_over(&self, sale: &SaleId, numbers: Range<u32>) -> Result<Vec<PassedOver>> {
        // A record that begins before the stretch can reach into it.
        let [from, to] = [numbers.start.saturating_sub(LARGEST_BATCH), numbers.end]
            .map(|number| Key::passed_over(sale, number));
        let query = (self.query_partition(Table::Ledger, &from.pk))
            .key_condition_expression("pk = :pk AND sk BETWEEN :from AND :to")
            .expression_attribute_values(":from", text(&from.sk))
            .expression_attribute_values(":to", text(&to.sk));
        let mut passed_over = Vec::new();
        for record in all(query).await? {
            let PassedOverRecord { after, entries } = decode(record)?;
            let numbered = entries.0.into_iter().zip(after..);
            passed_over.extend(
                numbered.filter(|(_, number)| numbers.contains(number)).map(|(entry, _)| entry),
            );
        }
        Ok(passed_over)
    }

    async fn count_passed_over(&self, sale: &SaleId) -> Result<u32> {
        let log = self.query_partition(Table::Ledger, &Key::passed_over(sale, 0).pk);
        let Some(last) = first(log.scan_index_forward(false), 1).await?.pop() else { return Ok(0) };
        let PassedOverRecord { after, entries } = decode(last)?;
        Ok(after + entries.0.len() as u32)
    }
}
