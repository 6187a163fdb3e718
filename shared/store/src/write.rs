//! A conditional write, described once and sent either alone or in a transaction.

use std::borrow::Cow;

use aws_sdk_dynamodb::{
    error::{ProvideErrorMetadata, SdkError},
    operation::{
        put_item::PutItemError, transact_write_items::TransactWriteItemsError,
        update_item::UpdateItemError,
    },
    types::{
        AttributeValue, CancellationReason, Put, ReturnValuesOnConditionCheckFailure::AllOld,
        TransactWriteItem, Update,
    },
};
use serde::Serialize;

use crate::{
    Result, Store, StoreError,
    keys::{Key, Record, Table, number},
    records::FORMAT,
    until_not_busy,
};

pub(crate) const WRITES_PER_TRANSACTION: usize = 100;

pub(crate) struct Write {
    table: Table,
    /// The whole record of a put, or the key of an update.
    record: Record,
    update: Option<Cow<'static, str>>,
    condition: Option<&'static str>,
    values: Option<Record>,
}

/// How one write fared.
#[derive(Debug)]
pub(crate) enum WriteOutcome {
    Passed,
    /// Gives the record that the condition met, which is empty if there was none.
    ConditionFailed(Record),
    /// It met a transaction or was throttled, which says nothing about its condition.
    Contended,
}

pub(crate) enum Transaction {
    Committed,
    /// One outcome for each write, in order.
    Cancelled(Vec<WriteOutcome>),
}

impl Write {
    pub fn put(key: &Key, value: &impl Serialize) -> Self {
        let record: Record = serde_dynamo::to_item(value).expect("records are plain data");
        Self::new(key, None).with(record).with([("format".into(), number(FORMAT))])
    }

    pub fn update(key: &Key, expression: impl Into<Cow<'static, str>>) -> Self {
        Self::new(key, Some(expression.into()))
    }

    /// Adds attributes to the record that is put.
    pub fn with(mut self, attributes: impl IntoIterator<Item = (String, AttributeValue)>) -> Self {
        self.record.extend(attributes);
        self
    }

    pub fn only_if(self, condition: &'static str) -> Self {
        Self { condition: Some(condition), ..self }
    }

    pub fn if_absent(self) -> Self {
        self.only_if("attribute_not_exists(pk)")
    }

    /// Version 0 is that of a record that does not exist yet.
    pub fn if_version(self, version: u64) -> Self {
        match version {
            0 => self.if_absent(),
            _ => self.only_if("version = :version").value(":version", number(version)),
        }
    }

    pub fn value(mut self, name: &str, value: AttributeValue) -> Self {
        self.values.get_or_insert_default().insert(name.to_owned(), value);
        self
    }

    fn new(key: &Key, update: Option<Cow<'static, str>>) -> Self {
        Self { table: key.table, record: key.attributes(), update, condition: None, values: None }
    }
}

impl WriteOutcome {
    /// For a write whose caller has no better answer to contention than to give up.
    pub fn passed(&self) -> Result<bool> {
        match self {
            Self::Passed => Ok(true),
            Self::ConditionFailed(_) => Ok(false),
            Self::Contended => Err(StoreError::Busy),
        }
    }

    fn of_reason(reason: CancellationReason) -> Result<Self> {
        match reason.code().unwrap_or("None") {
            "None" => Ok(Self::Passed),
            "ConditionalCheckFailed" => Ok(Self::ConditionFailed(reason.item.unwrap_or_default())),
            "TransactionConflict" | "ThrottlingError" | "ProvisionedThroughputExceeded" => {
                Ok(Self::Contended)
            }
            code => {
                Err(StoreError::Aws(format!("{code}: {}", reason.message().unwrap_or_default())))
            }
        }
    }

    fn of_error<E>(error: SdkError<E>, met: impl Fn(&E) -> Option<&Option<Record>>) -> Result<Self>
    where
        E: ProvideErrorMetadata + std::error::Error + 'static,
    {
        if let Some(record) = error.as_service_error().and_then(met) {
            return Ok(Self::ConditionFailed(record.clone().unwrap_or_default()));
        }
        match error.into() {
            StoreError::Busy => Ok(Self::Contended),
            fault => Err(fault),
        }
    }
}

impl Store {
    /// Half the price of a transaction. The SDK retries a write whose answer was lost, so a condition
    /// can fail against the first try and an `ADD` can count twice. Each must be safe to repeat.
    pub(crate) async fn write(&self, write: Write) -> Result<WriteOutcome> {
        let table = self.table_name(write.table);
        let condition = write.condition.map(String::from);
        let Some(expression) = write.update else {
            let sent = (self.client.put_item().table_name(table).set_item(Some(write.record)))
                .set_condition_expression(condition)
                .set_expression_attribute_values(write.values)
                .return_values_on_condition_check_failure(AllOld)
                .send();
            return match sent.await {
                Ok(_) => Ok(WriteOutcome::Passed),
                Err(error) => WriteOutcome::of_error(error, |error| match error {
                    PutItemError::ConditionalCheckFailedException(failure) => Some(&failure.item),
                    _ => None,
                }),
            };
        };
        let sent = (self.client.update_item().table_name(table).set_key(Some(write.record)))
            .update_expression(expression)
            .set_condition_expression(condition)
            .set_expression_attribute_values(write.values)
            .return_values_on_condition_check_failure(AllOld)
            .send();
        match sent.await {
            Ok(_) => Ok(WriteOutcome::Passed),
            Err(error) => WriteOutcome::of_error(error, |error| match error {
                UpdateItemError::ConditionalCheckFailedException(failure) => Some(&failure.item),
                _ => None,
            }),
        }
    }

    /// Puts a record whose key decides its contents, so that it needs no condition.
    pub(crate) async fn put_immutable(&self, key: &Key, value: &impl Serialize) -> Result<()> {
        until_not_busy(|| async { self.write(Write::put(key, value)).await?.passed().map(drop) })
            .await
    }

    pub(crate) async fn delete(&self, key: &Key) -> Result<()> {
        let request = self.client.delete_item().table_name(self.table_name(key.table));
        request.set_key(Some(key.attributes())).send().await?;
        Ok(())
    }

    /// Takes effect at most once: the SDK keeps one request token across its own retries.
    pub(crate) async fn transact(&self, writes: Vec<Write>) -> Result<Transaction> {
        let members = writes.into_iter().map(|write| self.member(write)).collect();
        let sent = self.client.transact_write_items().set_transact_items(Some(members)).send();
        let Err(error) = sent.await else { return Ok(Transaction::Committed) };
        match error.as_service_error() {
            Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) => {
                let reasons = cancelled.cancellation_reasons().iter().cloned();
                Ok(Transaction::Cancelled(
                    reasons.map(WriteOutcome::of_reason).collect::<Result<_>>()?,
                ))
            }
            _ => Err(error.into()),
        }
    }

    /// Makes all of the writes or none, and pays for a transaction only if there are several.
    pub(crate) async fn write_atomically(&self, mut writes: Vec<Write>) -> Result<Transaction> {
        if writes.len() > 1 {
            return self.transact(writes).await;
        }
        let Some(only) = writes.pop() else { return Ok(Transaction::Committed) };
        Ok(match self.write(only).await? {
            WriteOutcome::Passed => Transaction::Committed,
            refusal => Transaction::Cancelled(vec![refusal]),
        })
    }

    fn member(&self, write: Write) -> TransactWriteItem {
        let table = self.table_name(write.table);
        let condition = write.condition.map(String::from);
        let member = TransactWriteItem::builder();
        let member = match write.update {
            None => (Put::builder().table_name(table).set_item(Some(write.record)))
                .set_condition_expression(condition)
                .set_expression_attribute_values(write.values)
                .return_values_on_condition_check_failure(AllOld)
                .build()
                .map(|put| member.put(put)),
            Some(expression) => (Update::builder().table_name(table).set_key(Some(write.record)))
                .update_expression(expression)
                .set_condition_expression(condition)
                .set_expression_attribute_values(write.values)
                .return_values_on_condition_check_failure(AllOld)
                .build()
                .map(|update| member.update(update)),
        };
        member.expect("table, record and expression are set").build()
    }
}
