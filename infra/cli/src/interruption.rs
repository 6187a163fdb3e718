//! Ctrl-C, and the signals that end a process.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use tokio::{signal::ctrl_c, time::sleep};

/// How long an interrupted command has to clear up after itself.
const GRACE: Duration = Duration::from_secs(1);

/// Held during work that an exit must not cut short.
static UNINTERRUPTED: Mutex<()> = Mutex::new(());

/// Runs the command until it is done, or gives `None` at Ctrl-C. Dropping it then, unlike dying,
/// removes its temporary files.
///
/// A command that is stuck in a write to a full pipe cannot be dropped, so another thread ends the
/// process with `status`.
pub async fn until_ctrl_c<T>(command: impl Future<Output = T>, status: u8) -> Option<T> {
    tokio::spawn(async move {
        if ctrl_c().await.is_ok() {
            sleep(GRACE).await;
            let _idle = UNINTERRUPTED.lock();
            std::process::exit(status.into());
        }
    });
    tokio::select! {
        outcome = command => Some(outcome),
        Ok(()) = ctrl_c() => None,
    }
}

/// For a command's last step: from here on, SIGTERM and SIGHUP no longer end the process.
pub fn finish_uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        drop([SignalKind::terminate(), SignalKind::hangup()].map(signal));
    }
    let _busy = UNINTERRUPTED.lock().unwrap_or_else(PoisonError::into_inner);
    step()
}
