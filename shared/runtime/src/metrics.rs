//! What is counted, for the dashboard and the alarms.

use store::StoreError;

pub(crate) const TARGET: &str = "metric";

/// Each variant's name is its name in CloudWatch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    Entries,
    Turns,
    OrderAttempts,
    OrdersAccepted,
    OrdersPlaced,
    OrdersPaid,
    OrdersExpired,
    OrdersCancelled,
    /// Written by the sweep, because their message was late or lost.
    OrdersRescued,
    RefundsDue,
    RefundsMade,
    /// A run of the sweep that found a refund that has been due for too long.
    RefundsOverdue,
    /// A buyer was asked to wait, because the login's provider or the checkout's was not answering.
    ProviderBusy,
    MailsSent,
    WebhooksSent,
    RateLimited,
    /// Answered 503.
    Shed,
    /// Failures that are not mere overload.
    Faults,
    /// A draw that has waited too long for its beacon's round.
    BeaconOverdue,
    /// An entry that was turned away because its challenge could not be checked.
    ChallengeUnavailable,
    /// A run of the sweep that ended with all its work done.
    CleanRuns,
    /// The same for the function that draws.
    CleanDrawingRuns,
    /// The same for the function that serves the lines.
    CleanServingRuns,
}

impl Metric {
    pub fn add(self, count: usize) {
        if count > 0 {
            tracing::info!(target: TARGET, metric = ?self, count = count as u64);
        }
    }
}

/// Logs and counts a fault. Overload is expected on the night, and is counted where it is answered.
pub fn report(error: &StoreError) {
    if !matches!(error, StoreError::Busy) {
        fault(error);
    }
}

/// Logs something that has an alarm of its own, and counts it there.
pub fn alert(metric: Metric, cause: &dyn std::fmt::Display) {
    tracing::warn!("{cause}");
    metric.add(1);
}

pub fn fault(error: &dyn std::fmt::Display) {
    tracing::error!(%error);
    Metric::Faults.add(1);
}
