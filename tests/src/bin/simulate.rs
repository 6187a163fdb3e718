//! The long campaign, and the replay of one seed.

use std::process::ExitCode;

use clap::Parser;
use flashsale_tests::simulation::campaign::{self, Run};

/// Plays whole sales on a simulated AWS under faults, and checks the promises.
#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many seeds
    #[arg(long, default_value_t = 3300)]
    seeds: u64,
}

fn main() -> ExitCode {
    let Arguments { from, seeds } = Arguments::parse();
    let runs = campaign::in_parallel(from..from + seeds, |seed| {
        let run = campaign::random(seed, None);
        run.failure(seed).inspect(|failure| eprintln!("{failure}"));
        run
    });
    let total = |of: fn(&Run) -> u64| runs.iter().map(of).sum::<u64>();
    let failed = total(|run| (!run.violations.is_empty()).into());
    println!(
        "{seeds} seeds, {} orders, {} AWS calls, {} injected faults: {failed} failed",
        total(|run| run.orders as u64),
        total(|run| run.calls),
        total(|run| run.injected_faults),
    );
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
