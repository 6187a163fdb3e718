//! The long campaign, the replay of one seed, and the whole systematic pass.

use std::process::ExitCode;

use clap::Parser;
use flashsale_tests::simulation::{
    Fault,
    campaign::{self, Rules, Run},
    in_parallel,
};

/// Plays whole sales on a simulated AWS under faults, and checks the promises.
#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many seeds
    #[arg(long, default_value_t = 350)]
    seeds: u64,
    /// Give each sale every rule on who may buy
    #[arg(long)]
    rules: bool,
    /// Instead, strike each call of one small draw, each in a run of its own
    #[arg(long, conflicts_with_all = ["from", "seeds", "rules"])]
    systematic: bool,
    /// Instead, play sales that are paid for through Stripe, and balance the money
    #[arg(long, conflicts_with_all = ["rules", "systematic"])]
    stripe: bool,
}

fn main() -> ExitCode {
    let Arguments { from, seeds, rules, systematic, stripe } = Arguments::parse();
    let rules = if rules { Rules::All } else { Rules::None };
    let failed = if systematic {
        strike_each_step()
    } else if stripe {
        play_payments(from, seeds)
    } else {
        play_seeds(from, seeds, rules)
    };
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Gives the number that failed.
fn play_seeds(from: u64, seeds: u64, rules: Rules) -> usize {
    let runs = in_parallel(from..from + seeds, |seed| {
        let run = campaign::random(seed, rules, None);
        run.failure(seed, rules).inspect(|failure| eprintln!("{failure}"));
        run
    });
    for (what, count) in campaign::total_coverage(&runs) {
        println!("{count:>9} {what}");
    }
    let total = |of: fn(&Run) -> u64| runs.iter().map(of).sum::<u64>();
    let failed = runs.iter().filter(|run| !run.violations.is_empty()).count();
    println!(
        "{seeds} seeds, {} orders, {} AWS calls, {} injected faults: {failed} failed",
        total(|run| run.orders as u64),
        total(|run| run.calls),
        total(|run| run.injected_faults),
    );
    failed
}

/// Gives the number that failed.
fn play_payments(from: u64, seeds: u64) -> usize {
    let outcomes = in_parallel(from..from + seeds, |seed| {
        let outcome = campaign::provider::run(seed, false);
        outcome.violations.iter().for_each(|violation| eprintln!("seed {seed}: {violation}"));
        outcome
    });
    let failed = outcomes.iter().filter(|outcome| !outcome.violations.is_empty()).count();
    println!(
        "{seeds} seeds, {} payments, {} refunds, {} injected faults: {failed} failed",
        outcomes.iter().map(|outcome| outcome.payments).sum::<usize>(),
        outcomes.iter().map(|outcome| outcome.refunds).sum::<usize>(),
        outcomes.iter().map(|outcome| outcome.faults).sum::<u64>(),
    );
    failed
}

/// Gives the number of runs that failed, or never came to their step.
fn strike_each_step() -> usize {
    let (_, steps) = campaign::systematic(&[], (Fault::Fail, 0));
    steps.iter().for_each(|step| println!("{step}"));
    let pass = campaign::strike_every_step(&steps, 1);
    pass.failures.iter().for_each(|failure| eprintln!("{failure}"));
    pass.missed.iter().for_each(|(step, strike)| eprintln!("{strike:?} never met {step}"));
    let failed = pass.failures.len() + pass.missed.len();
    println!("{} steps, {} runs: {failed} failed", steps.len(), pass.runs);
    failed
}
