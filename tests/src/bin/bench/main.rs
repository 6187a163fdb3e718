//! The benchmarks. Each prints its figures beside their targets.

mod accounts;
mod cold_start;
mod door;
mod endurance;
mod entrants;
mod fairness;
mod hot_item;
mod large_draw;
mod providers;
mod reclaiming;
mod reference;
mod rival;
mod services;
mod serving;
mod support;
mod throughput;
mod verify;
mod visit;
mod wide;

use std::{
    collections::BTreeMap,
    process::Stdio,
    time::{Duration, Instant},
};

use clap::{Parser, ValueEnum};
use comfy_table::{Table, presets::ASCII_MARKDOWN};
use domain::terms::{Admission, Terms};
use flashsale_tests::sales;
use jiff::Timestamp;

/// Measures speed and cost. Build it with --release.
#[derive(Parser)]
struct Arguments {
    /// Which to run [default: all]
    benchmarks: Vec<Benchmark>,
    /// The crowd of `door`, `reference` and `support`. That of `large-draw` is ten times as large.
    #[arg(long, default_value_t = 300_000)]
    buyers: usize,
    /// The orders a second that `hot-item` rises to, in one run for each
    #[arg(long, value_delimiter = ',', default_values_t = [10_000, 30_000])]
    rates: Vec<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    Door,
    Fairness,
    Reference,
    Serving,
    Services,
    Support,
    Verify,
    HotItem,
    Rival,
    LargeDraw,
    ColdStart,
    Throughput,
    Endurance,
    Wide,
    Reclaiming,
}

fn main() {
    let Arguments { benchmarks, buyers, rates } = Arguments::parse();
    let chosen = if benchmarks.is_empty() { Benchmark::value_variants() } else { &benchmarks };
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for benchmark in chosen {
        match benchmark {
            Benchmark::Door => door::run(buyers),
            Benchmark::Fairness => fairness::run(),
            Benchmark::Reference => reference::run(buyers),
            Benchmark::Serving => runtime().block_on(serving::run()),
            Benchmark::Services => services::run(),
            Benchmark::Support => runtime().block_on(support::run(buyers)),
            Benchmark::Verify => runtime().block_on(verify::run()),
            Benchmark::HotItem => hot_item::run(&rates),
            Benchmark::Rival => rival::run(),
            Benchmark::LargeDraw => large_draw::run(10 * buyers as u32),
            Benchmark::ColdStart => runtime().block_on(cold_start::run()),
            Benchmark::Throughput => runtime().block_on(throughput::run()),
            Benchmark::Endurance => runtime().block_on(endurance::run()),
            Benchmark::Reclaiming => reclaiming::run(),
            Benchmark::Wide => runtime().block_on(wide::run()),
        }
    }
}

/// A figure's name, its target, and its value.
type Figure = (&'static str, &'static str, String);

/// Prints one column for each run. All runs have the same figures.
fn print(title: &str, runs: &[(&str, Vec<Figure>)]) {
    let mut table = Table::new();
    let names = runs.iter().map(|(name, _)| *name);
    table.load_preset(ASCII_MARKDOWN).set_header([""].into_iter().chain(names).chain(["target"]));
    for (row, (name, target, _)) in runs[0].1.iter().enumerate() {
        let values = runs.iter().map(|(_, figures)| figures[row].2.as_str());
        table.add_row([*name].into_iter().chain(values).chain([*target]));
    }
    println!("\n{title}\n\n{table}");
}

/// Simulated figures do not depend on what else the machine does, so their runs share it.
fn side_by_side<I: Send>(
    runs: [(&str, I); 2],
    measure: fn(I) -> Vec<Figure>,
) -> [(&str, Vec<Figure>); 2] {
    std::thread::scope(|scope| {
        let threads = runs.map(|(name, input)| (name, scope.spawn(move || measure(input))));
        threads.map(|(name, thread)| (name, thread.join().unwrap()))
    })
}

/// The subjects of the calls that an entry makes.
const ENTRY_WRITES: [&str; 4] = ["address#entry", "accounts", "entries", "count"];

/// A `first_come` sale with the default limits.
fn race_with_limits(stocks: &[u32], starts_at: Timestamp) -> Terms {
    Terms { admission: Admission::FirstCome, ..sales::draw(stocks, starts_at) }
}

fn count_lines(counts: &BTreeMap<String, u64>) -> String {
    let lines = counts.iter().map(|(what, count)| format!("{what}: {count}"));
    Vec::from_iter(lines).join("\n")
}

fn percentile_ms(samples: &[Duration], rank: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_unstable();
    sorted[sorted.len() * rank / 100].as_secs_f64() * 1000.0
}

/// The most memory that a running process has had resident, in megabytes.
fn peak_megabytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? / 1024.0)
}

/// Runs a command that must succeed. Gives its time, and its peak memory in megabytes.
async fn time_and_memory(mut command: tokio::process::Command) -> (Duration, f64) {
    let began = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (process, mut megabytes) = (child.id().unwrap(), 0.0);
    loop {
        megabytes = peak_megabytes(process).unwrap_or(megabytes);
        if let Ok(status) = tokio::time::timeout(Duration::from_millis(2), child.wait()).await {
            assert!(status.unwrap().success(), "{command:?}");
            return (began.elapsed(), megabytes);
        }
    }
}
