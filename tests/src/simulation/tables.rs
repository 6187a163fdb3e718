//! The tables themselves, for a test to put in records that the product did not write.

use std::sync::Arc;

use super::{World, lock};

impl World {
    pub fn dynamodb(self: &Arc<Self>) -> aws_sdk_dynamodb::Client {
        self.environment("operator", Arc::default()).dynamodb().unwrap()
    }

    /// What is put in here takes no time and no capacity, and only a consistent read sees it.
    pub fn database(&self) -> dynoxide::Database {
        lock(&self.dynamodb).engine.primary.clone()
    }
}
