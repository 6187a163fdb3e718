//! That the stack is wholly deployed, and of the command's own release.

use super::finding::{Finding, or_ok};
use crate::cloudformation::Deployment;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn check(Deployment { status, outputs, .. }: &Deployment) -> Vec<Finding> {
    let mut faults = Vec::new();
    let theirs = outputs.get("Version").map_or("an earlier one", String::as_str);
    if theirs != VERSION {
        faults.push(Finding::problem(
            format!("This command is of release {VERSION}, and the stack of {theirs}."),
            "Deploy this release, or use the command that came with the stack's.",
        ));
    }
    let (found, remedy) = (
        format!("The stack's status is {status}."),
        "See its events in CloudFormation, and deploy again once it is at rest.",
    );
    match status.as_str() {
        "CREATE_COMPLETE" | "UPDATE_COMPLETE" => {}
        "UPDATE_ROLLBACK_COMPLETE" => faults.push(Finding::warning(found, remedy)),
        _ => faults.push(Finding::problem(found, remedy)),
    }
    or_ok(faults, format!("The stack is deployed, and like this command is of release {VERSION}."))
}
