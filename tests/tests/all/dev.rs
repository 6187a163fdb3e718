//! `flashsale dev`, over HTTP.

use std::collections::BTreeMap;

use flashsale_tests::call::{Bug, planting};
use local::{Options, Stack};
use operator::{Operator, new_key};
use runtime::{Clock, settings};
use tempfile::TempDir;

use crate::support::*;

/// Everybody has their order URL before anybody uses it.
async fn line_up(site: &Site, size: u32) -> Vec<(Buyer, String)> {
    let with_url = async |buyer: Buyer| (buyer.clone(), buyer.order_url("a").await);
    join_all(crowd(site, 0..size).await.into_iter().map(with_url)).await
}

async fn rush(buyers: &[(Buyer, String)]) -> Vec<Answer> {
    join_all(buyers.iter().map(|(buyer, url)| persist(|| buyer.post(url, 1)))).await
}

#[tokio::test]
async fn three_hundred_race_for_fifty_and_unpaid_units_sell_again() {
    let _machine = MACHINE.lock().await;
    let dev = Dev::start("--no-demo --instances 4").await;
    let mut terms = paying_within(12, race(&[50], Timestamp::now()));
    dev.apply(&terms).await;
    let buyers = line_up(&dev.site, 300).await;
    let (orders, losers): (Vec<_>, Vec<_>) =
        rush(&buyers).await.into_iter().zip(buyers).partition(|(answer, _)| answer.is_order());
    assert_eq!(orders.len(), 50);
    for paid in
        join_all(orders[..25].iter().map(|(order, _)| persist(|| dev.site.pay(order, "p")))).await
    {
        assert_eq!(paid.brief(), (200, "paid"));
    }
    terms = paying_within(600, terms);
    dev.apply(&terms).await;

    until("25 returns", || dev.site.status(), |status| status.body["items"][0]["left"] == 25).await;
    let losers: Vec<_> = losers.into_iter().map(|(_, buyer)| buyer).collect();
    let resold = async || rush(&losers).await.iter().filter(|answer| answer.is_order()).count();
    until("25 more orders", resold, |&orders| orders == 25).await;

    let expected =
        json!([{"id": "a", "stock": 50, "left": 0, "pending": 0, "unpaid": 25, "paid": 25}]);
    until(
        "the audit",
        async || dev.run("audit sale --json").await.json(),
        |report| report["items"] == expected,
    )
    .await;
    assert_eq!(dev.run("orders export sale --format jsonl").await.done().lines().count(), 75);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_the_stock_condition_the_same_race_oversells() {
    let _machine = MACHINE.lock().await;
    let folder = TempDir::new().unwrap();
    let options = Options {
        instances: 4,
        adapt: Some(planting(Bug::NoStockCondition)),
        ..Options::in_folder(folder.path().into())
    };
    let stack = Stack::start(options).await.unwrap();
    let operator = Operator {
        store: stack.environment.store().unwrap(),
        clock: Clock::system(),
        beacon: None,
        has_challenge: false,
    };
    let terms = race(&[50], Timestamp::now());
    operator.apply(&terms, &Default::default(), &new_key()).await.unwrap();
    let answers = rush(&line_up(&Site::over_http(&stack.environment.settings), 300).await).await;
    assert!(answers.iter().filter(|answer| answer.is_order()).count() > 50);
    let report = operator.store.audit(&operator.sale(&terms.id).await.unwrap()).await.unwrap();
    assert!(report.problems.iter().any(|problem| problem.contains("oversold")));
}

#[tokio::test]
async fn every_accepted_order_is_written_after_a_kill_and_a_restart() {
    let _machine = MACHINE.lock().await;
    let dev = Dev::start("--no-demo").await;
    dev.apply(&race(&[200], Timestamp::now())).await;
    let buyers = line_up(&dev.site, 150).await;
    let mut sending: tokio::task::JoinSet<_> = buyers
        .iter()
        .cloned()
        .map(|(buyer, url)| async move { buyer.post(&url, 1).await })
        .collect();
    let mut answers = Vec::new();
    while count(&answers, 202) < 40 {
        answers.push(sending.join_next().await.unwrap().unwrap());
    }
    let folder = dev.kill().await;
    answers.extend(sending.join_all().await);

    let dev = Dev::start_in(folder, "--no-demo", &BTreeMap::new()).await;
    let audit = async || dev.run("audit sale --json").await.json();
    until("no pending order", audit, |report| report["items"][0]["pending"] == 0).await;
    let written = dev.run("orders export sale --format jsonl").await.done();
    for accepted in answers.iter().filter(|answer| answer.status == 202) {
        assert!(written.contains(accepted.text("id")));
    }
    let returning = Buyer { site: dev.site.clone(), ..buyers[0].0.clone() };
    assert_ne!(returning.order().await.status, 401, "tickets outlive the process");
}

#[tokio::test]
async fn it_opens_the_demo_sales_and_describes_itself() {
    let settings = BTreeMap::from([
        (settings::JWT_ISSUER, "my shop".to_owned()),
        ("AWS_ACCESS_KEY_ID", "real".into()),
    ]);
    let dev = Dev::start_in(TempDir::new().unwrap(), "", &settings).await;
    let (outputs, environment) = (&dev.description.outputs, &dev.description.environment);
    assert_eq!(
        Vec::from_iter(outputs.keys()),
        [
            "BeaconUrls",
            "ChallengeProvider",
            "EventQueueUrl",
            "LedgerTable",
            "MailFrom",
            "OrderQueueUrl",
            "OrdersTable",
            "Url",
            "Version"
        ]
    );
    assert_eq!(
        [&environment[settings::JWT_ISSUER], &environment["AWS_ACCESS_KEY_ID"]],
        ["my shop", "local"]
    );

    assert_eq!(outputs["BeaconUrls"], "none");
    for (sale, admission) in [("demo", "draw"), ("demo-first-come", "first_come")] {
        let site = dev.site.about(sale);
        assert_eq!(site.status().await.text("admission"), admission);
        assert_eq!(site.entered(1).await.buy("500ml", 2).await.body["amount"], 299_800);
    }
    let sqs = dev.environment.sqs().unwrap();
    let receive = sqs.receive_message().queue_url(&outputs["EventQueueUrl"]).wait_time_seconds(1);
    let next_event =
        async || receive.clone().send().await.unwrap().messages.unwrap_or_default().pop();
    until("an order's event", next_event, |it| format!("{it:?}").contains("order.placed")).await;

    dev.run("sale end demo --yes").await.done();
    let dev = Dev::start_in(dev.kill().await, "", &settings).await;
    assert_eq!(dev.site.about("demo-2").status().await.status, 200);
}

#[tokio::test]
async fn a_taken_port_or_folder_is_named() {
    let dev = Dev::start("--no-demo").await;
    let port = dev.description.outputs["Url"].rsplit(':').next().unwrap();
    dev.run(&format!("dev --data other --port {port}"))
        .await
        .refused(&format!("port {port} is already in use"));
    dev.run("dev --port 0").await.refused(".flashsale is in use");
    assert_eq!(dev.run("sale list --json").await.json(), json!([]));
    let folder = dev.kill().await;
    Ran::of(&mut flashsale(folder.path(), "sale list")).await.refused("no stack is running");
}

#[tokio::test]
async fn given_endpoints_it_keeps_its_data_there() {
    let engines = Dev::start("--no-demo").await;
    let [dynamodb, sqs] = [settings::DYNAMODB_ENDPOINT, settings::SQS_ENDPOINT]
        .map(|name| &engines.description.environment[name]);
    let dev =
        Dev::start(&format!("--no-demo --dynamodb-endpoint {dynamodb} --sqs-endpoint {sqs}")).await;
    dev.apply(&race(&[1], Timestamp::now())).await;
    winner(&dev.site, 1).await;
    assert_eq!(engines.run("audit sale --json").await.json()["items"][0]["unpaid"], 1);
    assert!(!dev.file(".flashsale/tables.sqlite").exists());
}

#[tokio::test]
async fn after_a_restart_a_reader_of_events_goes_on_and_gets_nothing_that_was_purged() {
    let dev = Dev::start("--no-demo").await;
    let (mut terms, mut phones) = (race(&[1], Timestamp::now()), Vec::new());
    for (number, id) in [(71_717_171, "purged"), (2, "kept")] {
        terms.id = id.parse().unwrap();
        dev.apply(&terms).await;
        let (buyer, order) = winner(&dev.site.about(id), number).await;
        dev.site.pay(&order, "p").await;
        phones.push(buyer.phone);
    }
    dev.run("sale end purged --yes").await.done();
    dev.run("sale purge purged --yes").await.done();
    let (reader, queue) =
        (dev.environment.sqs().unwrap(), dev.description.outputs["EventQueueUrl"].clone());

    let dev = Dev::start_in(dev.kill().await, "--no-demo", &BTreeMap::new()).await;
    // The stream is sent in order, so the purged sale's events would come before these.
    let mut events = String::new();
    while !events.contains("order.paid") {
        let request = reader.receive_message().queue_url(&queue).max_number_of_messages(10);
        let messages = request.wait_time_seconds(20).send().await.unwrap().messages.unwrap();
        events.extend(messages.iter().filter_map(|message| message.body()));
    }
    let files = std::fs::read_dir(dev.file(".flashsale")).unwrap();
    let bytes: Vec<_> =
        files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
    for text in [events, String::from_utf8_lossy(&bytes).into_owned()] {
        assert_eq!([text.contains(&phones[0]), text.contains(&phones[1])], [false, true]);
    }
}

#[tokio::test]
async fn an_engine_whose_port_has_been_taken_moves_to_another() {
    let dev = Dev::start("--no-demo").await;
    let endpoint = dev.description.environment[settings::SQS_ENDPOINT].clone();
    let folder = dev.kill().await;
    let _taken = tokio::net::TcpListener::bind(endpoint.trim_start_matches("http://")).await;
    let dev = Dev::start_in(folder, "--no-demo", &BTreeMap::new()).await;
    assert_ne!(dev.description.environment[settings::SQS_ENDPOINT], endpoint);
}

#[tokio::test]
async fn a_malformed_secret_is_named_with_the_form_that_it_should_have() {
    let folder = TempDir::new().unwrap();
    let mut command = flashsale(folder.path(), "dev --port 0");
    let ran = Ran::of(command.env(settings::PAYMENT_SECRET, "whsec_dG9vIG1hbnk=pads==")).await;
    ran.refused("FLASHSALE_PAYMENT_SECRET is not `whsec_` followed by base64");
    assert!(ran.err.contains("openssl rand") && !ran.err.contains("dG9v"));
}
