//! That the stack answers, and that this machine agrees with it on the time.

use jiff::SignedDuration;

use super::finding::Finding;
use crate::connection::{Connection, stack_is_ahead_by};

/// More than the time that an answer takes to come.
const TOLERATED: SignedDuration = SignedDuration::from_secs(2);

pub async fn check(stack: &Connection) -> Finding {
    match stack_is_ahead_by(&stack.http, &stack.url).await {
        Ok(ahead) if ahead.abs() <= TOLERATED => {
            Finding::ok("The stack answers, and this machine's clock agrees with it.")
        }
        Ok(ahead) => Finding::warning(
            format!("This machine's clock is {} s off the stack's.", ahead.abs().as_secs()),
            "Have it set from the network. The sale goes by the stack's clock.",
        ),
        Err(error) => Finding::problem(
            format!("{} does not tell the time: {error:#}", stack.url),
            "If the stack has a DomainName, point that name at the output CdnDomain.",
        ),
    }
}
