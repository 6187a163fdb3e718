//! Cold starts and CPU time of the functions' own binaries, through the Runtime API.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    fs,
    path::PathBuf,
    time::Duration,
};

use axum::http::Request;
use flashsale_tests::{
    client::Buyer,
    process::{Dev, cargo, workspace},
    runtime_api::{RunningFunction, function_binary, http_answer, http_event},
};
use jiff::Timestamp;
use runtime::settings;
use serde_json::Value;

use crate::{
    hot_item::at_their_turn, peak_megabytes, percentile_ms, print, providers::Providers,
    race_with_limits,
};

const BASELINE: &str = "every default";
const COLD_STARTS: usize = 60;
const WARM_CALLS: u32 = 2000;

type Settings = BTreeMap<String, String>;

/// A function as one kind of stack sets it up, and the request that it is timed on.
struct Subject<'a> {
    name: &'a str,
    binary: PathBuf,
    settings: Settings,
    event: &'a dyn Fn() -> Value,
}

#[derive(Default)]
struct Starts {
    first_answers: Vec<Duration>,
    /// What the first answer took beyond the second.
    added: Vec<Duration>,
    megabytes: f64,
}

pub async fn run() {
    let baseline = build_baseline();
    let (dev, providers) = (Dev::start("--no-demo").await, Providers::start().await);
    let terms = race_with_limits(&[1_000_000], Timestamp::now());
    dev.apply(&terms).await;
    dev.site.until_state("open").await;
    let sale = dev.operator().sale(&terms.id).await.unwrap();

    let count = Cell::new(0);
    let next_buyer = || at_their_turn(&dev.site, &sale, count.replace(count.get() + 1));
    let mut winners = Vec::new();
    // Each start answers twice, and only an order's first press of Pay goes to Stripe.
    for _ in 0..2 * COLD_STARTS {
        let (winner, url) = next_buyer();
        assert!(winner.post(&url, 1).await.is_order());
        let link = winner.until_order("unpaid").await.text("checkout_url").to_owned();
        winners.push((winner, link));
    }
    let (winner, payers) = (&winners[0].0, RefCell::new(winners.iter()));

    let order = || {
        let (buyer, url) = next_buyer();
        event(&buyer, "POST", &url, buyer.ticket(), r#"{"quantity": 1}"#)
    };
    let entry = |sign: &dyn Fn(&Value) -> String| {
        let (buyer, _) = next_buyer();
        event(&buyer, "POST", &buyer.path("entry"), &sign(&buyer.claims()), "")
    };
    let entry_by_secret = || entry(&|claims| dev.site.shop.sign_login(claims));
    let entry_by_keys = || entry(&|claims| providers.sign_login(claims));
    let look = || event(winner, "GET", &winner.path("order"), winner.ticket(), "");
    let get = |path: &str| event(winner, "GET", path, "", "");
    let (status, page) = (|| get("/api/sales/sale"), || get("/s/sale"));
    let login = || get("/api/login?return_to=http://127.0.0.1/s/sale");
    let pay = || {
        let (_, link) = payers.borrow_mut().next().unwrap();
        get(&format!("/api/stripe/checkout?{}", link.split_once('?').unwrap().1))
    };

    let settings = settings(&dev, &providers).await;
    let own = |name, event| Subject {
        name,
        binary: function_binary(name),
        settings: settings.clone(),
        event,
    };
    let mut with_keys = Subject { name: "with a JWKS", ..own("entry-api", &entry_by_keys) };
    with_keys.settings.remove(settings::JWT_SECRET);
    with_keys.settings.insert(settings::JWKS_URL.into(), format!("{}/jwks", providers.url));
    let subjects = [
        own("sale-api", &status),
        own("submit-order", &order),
        own("entry-api", &entry_by_secret),
        with_keys,
        own("storefront", &page),
        own("order-api", &look),
        own("oidc-login", &login),
        own("stripe-api", &pay),
        Subject { name: BASELINE, binary: baseline, settings: settings.clone(), event: &order },
    ];
    time_starts(&subjects).await;

    let [status, order, entry, entry_with_keys, ..] = &subjects;
    let figures = vec![
        ("an order, ms", "<= 1", cpu_time(order).await),
        ("an entry, ms", "<= 1", cpu_time(entry).await),
        ("an entry with an RS256 token, ms", "<= 1", cpu_time(entry_with_keys).await),
        ("a status, ms", "<= 0.15", cpu_time(status).await),
    ];
    print("Warm CPU time, user and system", &[("in the function", figures)]);
}

/// Those of all functions together.
async fn settings(dev: &Dev, providers: &Providers) -> Settings {
    // A queue that nothing serves, so that the machine does nothing else meanwhile.
    let queue = dev.environment.sqs().unwrap().create_queue().queue_name("idle").send().await;
    let queue = queue.unwrap().queue_url.unwrap();
    let mut all = dev.description.environment.clone();
    let further = [
        (settings::ORDER_QUEUE_URL, queue.clone()),
        (settings::METRICS_NAMESPACE, "bench".into()),
        (settings::OIDC_ISSUER, providers.url.clone()),
        (settings::OIDC_CLIENT_ID, "bench".into()),
        (settings::STRIPE_API_URL, providers.url.clone()),
        (settings::STRIPE_SECRET_KEY, "rk_test_bench".into()),
        (settings::STRIPE_WEBHOOK_SECRET, "whsec_bench0123456789abcdef".into()),
        ("QUEUE_URL", queue),
        ("TABLE", "LedgerTable".into()),
        ("AWS_ENDPOINT_URL_DYNAMODB", all[settings::DYNAMODB_ENDPOINT].clone()),
        ("AWS_ENDPOINT_URL_SQS", all[settings::SQS_ENDPOINT].clone()),
    ];
    all.extend(further.map(|(name, value)| (name.to_owned(), value)));
    all
}

async fn time_starts(subjects: &[Subject<'_>]) {
    let mut starts = Vec::from_iter(subjects.iter().map(|_| Starts::default()));
    for _ in 0..COLD_STARTS {
        for (Subject { binary, settings, event, .. }, starts) in subjects.iter().zip(&mut starts) {
            let (function, answer, first) = RunningFunction::cold(binary, settings, event()).await;
            assert_succeeded(&answer);
            starts.first_answers.push(first);
            starts.added.push(first.saturating_sub(function.invoke(event()).await.1));
            starts.megabytes =
                starts.megabytes.max(peak_megabytes(function.child.id().unwrap()).unwrap());
        }
    }
    let columns = subjects.iter().zip(starts).map(|(subject, starts)| {
        let median = |times| format!("{:.1}", percentile_ms(times, 50));
        let figures = vec![
            ("from the start to the first answer, ms", "<= half", median(&starts.first_answers)),
            ("of which more than the second answer", "", median(&starts.added)),
            ("resident, MB", "< 32", format!("{:.1}", starts.megabytes)),
        ];
        (subject.name, figures)
    });
    print("Cold starts, the median", &Vec::from_iter(columns));
}

/// A redirect to the provider succeeds. One back to the sale's page, or a page that waits, does not.
fn assert_succeeded(answer: &Value) {
    let location = answer["headers"]["location"].as_str().unwrap_or_default();
    let goes_on = location.contains("/authorize?") || location.ends_with("/pay");
    assert!(http_answer(answer).status < 300 || goes_on, "{answer}");
}

fn event(buyer: &Buyer, method: &str, path: &str, bearer: &str, body: &str) -> Value {
    let request = (Request::builder().method(method).uri(path))
        .header("authorization", format!("Bearer {bearer}"))
        .header("content-type", "application/json");
    http_event(&request.body(body.into()).unwrap(), buyer.address).1
}

async fn cpu_time(Subject { binary, settings, event, .. }: &Subject<'_>) -> String {
    let (function, ..) = RunningFunction::cold(binary, settings, event()).await;
    let nanoseconds = || {
        let threads = fs::read_dir(format!("/proc/{}/task", function.child.id().unwrap())).unwrap();
        let times = threads
            .map(|thread| fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
        times.map(|line| line.split(' ').next().unwrap().parse::<f64>().unwrap()).sum::<f64>()
    };
    let before = nanoseconds();
    for _ in 0..WARM_CALLS {
        assert_succeeded(&function.invoke(event()).await.0);
    }
    format!("{:.3}", (nanoseconds() - before) / 1e6 / f64::from(WARM_CALLS))
}

fn build_baseline() -> PathBuf {
    let arguments = "build --quiet --release --manifest-path tests/baseline/Cargo.toml --target-dir target/baseline";
    assert!(cargo().args(arguments.split(' ')).status().unwrap().success());
    workspace().join("target/baseline/release/baseline")
}
