//! What a check found.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    /// A sale can run like this.
    Warning,
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub found: String,
    pub remedy: Option<String>,
}

impl Finding {
    pub fn ok(found: impl Into<String>) -> Self {
        Self { verdict: Verdict::Ok, found: found.into(), remedy: None }
    }

    pub fn warning(found: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { verdict: Verdict::Warning, found: found.into(), remedy: Some(remedy.into()) }
    }

    pub fn problem(found: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { verdict: Verdict::Problem, ..Self::warning(found, remedy) }
    }
}

/// The faults, or if there are none, one finding that says so.
pub fn or_ok(faults: Vec<Finding>, found: impl Into<String>) -> Vec<Finding> {
    if faults.is_empty() { vec![Finding::ok(found)] } else { faults }
}
