//! Cold starts and CPU time of the functions' own binaries, through the Runtime API.

use std::{cell::Cell, collections::BTreeMap, fs, path::PathBuf, time::Duration};

use axum::http::Request;
use flashsale_tests::{
    client::Buyer,
    process::{Dev, cargo, workspace},
    runtime_api::{RunningFunction, function_binary, http_answer, http_event},
};
use jiff::Timestamp;
use runtime::settings;
use serde_json::Value;

use crate::{hot_item::at_their_turn, peak_megabytes, percentile_ms, print, race_with_limits};

const BASELINE: &str = "every default";
const COLD_STARTS: usize = 60;
const WARM_CALLS: u32 = 2000;

#[derive(Default)]
struct Starts {
    first_answers: Vec<Duration>,
    /// What the first answer took beyond the second.
    added: Vec<Duration>,
    megabytes: f64,
}

pub async fn run() {
    let baseline = build_baseline();
    let dev = Dev::start("--no-demo").await;
    let terms = race_with_limits(&[1_000_000], Timestamp::now());
    dev.apply(&terms).await;
    dev.site.until_state("open").await;
    let sale = dev.operator().sale(&terms.id).await.unwrap();

    // A queue that nothing serves, so that the machine does nothing else meanwhile.
    let queue = dev
        .environment
        .sqs()
        .unwrap()
        .create_queue()
        .queue_name("idle")
        .send()
        .await
        .unwrap()
        .queue_url
        .unwrap();
    let mut environment = dev.description.environment.clone();
    let own = [
        (settings::ORDER_QUEUE_URL, queue.clone()),
        (settings::METRICS_NAMESPACE, "bench".into()),
        ("QUEUE_URL", queue),
        ("TABLE", "LedgerTable".into()),
        ("AWS_ENDPOINT_URL_DYNAMODB", environment[settings::DYNAMODB_ENDPOINT].clone()),
        ("AWS_ENDPOINT_URL_SQS", environment[settings::SQS_ENDPOINT].clone()),
    ];
    environment.extend(own.map(|(name, value)| (name.to_owned(), value)));

    let count = Cell::new(0);
    let next_buyer = || at_their_turn(&dev.site, &sale, count.replace(count.get() + 1));
    let order = || {
        let (buyer, url) = next_buyer();
        event(&buyer, "POST", &url, buyer.ticket(), r#"{"quantity": 1}"#)
    };
    let entry = || {
        let (buyer, _) = next_buyer();
        event(&buyer, "POST", &buyer.path("entry"), &dev.site.shop.sign_login(&buyer.claims()), "")
    };
    let (winner, url) = next_buyer();
    assert!(winner.post(&url, 1).await.is_order());
    winner.until_order("unpaid").await;
    let look = || event(&winner, "GET", &winner.path("order"), winner.ticket(), "");
    let status = || event(&winner, "GET", "/api/sales/sale", "", "");
    let page = || event(&winner, "GET", "/s/sale", "", "");

    let functions: [(&str, &dyn Fn() -> Value); 6] = [
        ("storefront", &page),
        ("sale-api", &status),
        ("entry-api", &entry),
        ("submit-order", &order),
        ("order-api", &look),
        (BASELINE, &order),
    ];
    let binaries = functions
        .map(|(name, _)| if name == BASELINE { baseline.clone() } else { function_binary(name) });
    let mut starts = functions.map(|_| Starts::default());
    for _ in 0..COLD_STARTS {
        for (((_, event), binary), starts) in functions.iter().zip(&binaries).zip(&mut starts) {
            let (function, answer, first) =
                RunningFunction::cold(binary, &environment, event()).await;
            assert!(http_answer(&answer).status < 300, "{answer}");
            starts.first_answers.push(first);
            starts.added.push(first.saturating_sub(function.invoke(event()).await.1));
            starts.megabytes =
                starts.megabytes.max(peak_megabytes(function.child.id().unwrap()).unwrap());
        }
    }
    let columns = functions.iter().zip(starts).map(|((name, _), starts)| {
        let median = |times| format!("{:.1}", percentile_ms(times, 50));
        let figures = vec![
            ("from the start to the first answer, ms", "<= half", median(&starts.first_answers)),
            ("of which more than the second answer", "", median(&starts.added)),
            ("resident, MB", "< 32", format!("{:.1}", starts.megabytes)),
        ];
        (*name, figures)
    });
    print("Cold starts, the median", &Vec::from_iter(columns));

    let figures = vec![
        ("an order, ms", "<= 1", cpu_time("submit-order", &environment, order).await),
        ("an entry, ms", "<= 1", cpu_time("entry-api", &environment, entry).await),
        ("a status, ms", "<= 0.15", cpu_time("sale-api", &environment, status).await),
    ];
    print("Warm CPU time, user and system", &[("in the function", figures)]);
}

fn event(buyer: &Buyer, method: &str, path: &str, bearer: &str, body: &str) -> Value {
    let request = (Request::builder().method(method).uri(path))
        .header("authorization", format!("Bearer {bearer}"))
        .header("content-type", "application/json");
    http_event(&request.body(body.into()).unwrap(), buyer.address).1
}

async fn cpu_time(
    name: &str,
    environment: &BTreeMap<String, String>,
    event: impl Fn() -> Value,
) -> String {
    let (function, ..) = RunningFunction::cold(&function_binary(name), environment, event()).await;
    let nanoseconds = || {
        let threads = fs::read_dir(format!("/proc/{}/task", function.child.id().unwrap())).unwrap();
        let times = threads
            .map(|thread| fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
        times.map(|line| line.split(' ').next().unwrap().parse::<f64>().unwrap()).sum::<f64>()
    };
    let before = nanoseconds();
    for _ in 0..WARM_CALLS {
        assert!(http_answer(&function.invoke(event()).await.0).status < 300);
    }
    format!("{:.3}", (nanoseconds() - before) / 1e6 / f64::from(WARM_CALLS))
}

fn build_baseline() -> PathBuf {
    let arguments = "build --quiet --release --manifest-path tests/baseline/Cargo.toml --target-dir target/baseline";
    assert!(cargo().args(arguments.split(' ')).status().unwrap().success());
    workspace().join("target/baseline/release/baseline")
}
