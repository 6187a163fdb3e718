//! The `flashsale` command against a running stack.

use std::{fs, process::Stdio};

use aws_sdk_dynamodb::types::AttributeValue;
use flashsale::forecast::{Audience, Forecast};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::support::*;

async fn selling(stock: u32) -> Dev {
    let dev = Dev::start("--no-demo").await;
    dev.apply(&race(&[stock], Timestamp::now())).await;
    dev
}

#[tokio::test]
async fn a_new_file_is_checked_applied_and_edited() {
    let dev = Dev::start("--no-demo").await;
    dev.run("sale new s.toml").await.done();
    dev.run("sale new s.toml").await.refused("exists");
    let checked = dev.run("sale check s.toml --buyers 300000").await.done();
    for part in
        ["22:10:00 +08:00 (Asia/Shanghai)", "14:10:00 UTC", "Lambda concurrent", "Total", "Method"]
    {
        assert!(checked.contains(part), "{part} in {checked}");
    }
    assert!(
        dev.run("sale apply s.toml --dry-run").await.done().starts_with("Would create my-sale")
    );
    let applied = dev.run("sale apply s.toml").await;
    assert!(applied.err.contains("neither mail nor a webhook"), "{}", applied.err);
    assert!(applied.done().starts_with("Created my-sale"));
    assert!(dev.run("--local .flashsale sale apply s.toml").await.done().contains("up to date"));

    let text = fs::read_to_string(dev.file("s.toml")).unwrap();
    fs::write(dev.file("s.toml"), text.replace("stock = 1000", "stock = 900")).unwrap();
    let changes = json!([{"setting": "items.500ml.stock", "from": "1000", "to": "900"}]);
    assert_eq!(dev.run("sale apply s.toml --json").await.json()["changes"], changes);
    assert_eq!(dev.run("sale list --json").await.json()[0]["state"], "upcoming");
    assert_eq!(dev.run("sale status my-sale --json").await.json()["id"], "my-sale");
}

#[test]
fn a_race_is_told_to_raise_the_quotas_that_a_draw_stays_within() {
    let short_of = |terms| {
        let quotas = Forecast::new(&terms, Audience::of(300_000)).quotas;
        quotas.iter().filter(|need| need.needed > need.default).count()
    };
    assert_eq!(short_of(draw(&[1000], Timestamp::now())), 0);
    assert_eq!(short_of(race(&[1000], Timestamp::now())), 2);
}

#[tokio::test]
async fn check_sizes_a_stack_with_no_cdn_a_slow_crowd_and_a_race_that_aws_cannot_take() {
    let folder = tempfile::TempDir::new().unwrap();
    let run = async |line: &str| Ran::of(&mut flashsale(folder.path(), line)).await;
    let sample = run("sale new").await.done();
    fs::write(folder.path().join("draw.toml"), &sample).unwrap();
    let race = sample.replace("admission = \"draw\"", "admission = \"first_come\"");
    fs::write(folder.path().join("race.toml"), race).unwrap();
    let check = async |rest: &str| run(&format!("sale check {rest}")).await.done();

    let defaults_do = "defaults will do";
    assert!(check("draw.toml --buyers 300000").await.contains(defaults_do));
    assert!(check("draw.toml --buyers 300000 --no-cdn").await.contains("RequestsPerSecond="));
    assert!(check("draw.toml --buyers 1000000 --entering-over 1day").await.contains(defaults_do));
    let rush = run("sale check draw.toml --buyers 1000000 --json").await.json()["forecast"].clone();
    let costs = rush["costs"].as_array().unwrap();
    let warming = costs.iter().find(|cost| cost["name"].to_string().contains("warmed")).unwrap();
    assert!(
        rush["total_usd"].as_f64() > warming["usd"].as_f64()
            && warming["usd"].as_f64() > Some(10.0)
    );

    let race = check("race.toml --buyers 300000").await;
    assert!(race.contains("Use admission = \"draw\"") && !race.contains("RequestBurst"), "{race}");
    assert!(check("draw.toml --buyers 300000 --mail-rate 1").await.contains("Ask SES for"));
}

#[tokio::test]
async fn check_says_what_absent_winners_cost_and_what_to_change() {
    let folder = tempfile::TempDir::new().unwrap();
    let run = async |arguments| Ran::of(&mut flashsale(folder.path(), arguments)).await;
    let sample = run("sale new").await.done();
    let rounds = async |text: &str| {
        fs::write(folder.path().join("s.toml"), text).unwrap();
        run("sale check s.toml --json").await.json()["rounds"].clone()
    };
    assert_eq!(rounds(&sample).await["advice"], json!([]));
    assert_eq!(
        rounds(&sample.replace("admission = \"draw\"", "admission = \"first_come\"")).await,
        Value::Null
    );
    assert!(
        rounds(&sample.replace("\"2h\"", "\"5m\"")).await["advice"][0]
            .to_string()
            .contains("Raise pay_within")
    );

    let few = rounds(&sample.replace("\"2h\"", "\"12h\"")).await;
    assert_eq!(
        [&few["count"], &few["unsold"][0]["units"], &few["unsold"][1]["units"]],
        [2, 40, 250]
    );
    let said = run("sale check s.toml").await.done();
    assert!(
        said.contains("250 of 1000")
            && said.contains("11 rounds: move ends_at to at least 132h 6m"),
        "{said}"
    );
}

#[tokio::test]
async fn status_and_watch_show_a_draws_lines() {
    let dev = Dev::start("--no-demo").await;
    dev.apply(&draw(&[1], Timestamp::now())).await;
    until_drawn(&dev.site).await;
    wishing(&dev.site, 0..3, 1).await;
    let mut child =
        flashsale(dev.folder.path(), "sale watch sale").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    while !lines.next_line().await.unwrap().unwrap().contains("| a served=1 waiting=2 left=0") {}
    let status = dev.run("sale status sale").await.done();
    assert!(
        status.contains("3, of whom 0 are in the draw")
            && status.contains("drawn; it has no beacon"),
        "{status}"
    );
}

#[tokio::test]
async fn what_the_opening_froze_is_refused_by_name_and_the_rest_can_be_edited() {
    let dev = Dev::start("--no-demo").await;
    let apply = async |title, price| {
        let sale = format!(
            "id = 'sale'\ntitle = '{title}'\nstarts_at = 2020-01-01T00:00:00Z\nends_at = 2999-01-01T00:00:00Z\n\
             currency = 'CNY'\nitems = [{{id = 'a', name = 'A', price = {price}, stock = 5}}]"
        );
        fs::write(dev.file("s.toml"), sale).unwrap();
        dev.run("sale apply s.toml").await
    };
    let created = apply("First", 10).await;
    assert!(created.code == Some(0) && created.err.contains("opens at once"), "{created:?}");
    let refused = apply("Second", 12).await;
    refused.refused("frozen");
    refused.refused("items.a.price  10.00  12.00");
    assert_eq!(dev.site.status().await.text("title"), "First");
    assert!(apply("Second", 10).await.done().contains("title"));
}

#[tokio::test]
async fn a_sale_is_paused_resumed_ended_and_purged() {
    let dev = selling(5).await;
    let (buyer, order) = winner(&dev.site, 1).await;
    dev.run("sale pause sale").await.done();
    assert_eq!(dev.site.status().await.text("state"), "paused");
    dev.run("sale resume sale").await.done();
    dev.site.until_state("open").await;
    dev.run("sale purge sale --yes").await.refused("has not ended");
    dev.run("sale end sale").await.refused("--yes");
    assert_eq!(dev.site.status().await.text("state"), "open");
    dev.run("sale end sale --yes").await.done();
    assert_eq!(dev.site.status().await.text("state"), "ended");
    dev.run("sale resume sale").await.refused("stays ended");
    dev.run("sale purge sale --yes").await.refused("unpaid");

    dev.site.pay(&order, "p").await;
    dev.run("orders export sale --output kept.csv").await.done();
    assert_eq!(dev.run("sale purge sale --yes --json").await.json()["erased"], 1);
    dev.run("orders export sale --output kept.csv").await.refused("--yes");
    assert!(fs::read_to_string(dev.file("kept.csv")).unwrap().contains(&buyer.phone));
    assert_eq!(dev.run("sale purge sale --yes --json").await.json()["erased"], 0);
    for table in ["LedgerTable", "OrdersTable"] {
        let records =
            dev.environment.dynamodb().unwrap().scan().table_name(table).send().await.unwrap();
        let records = format!("{:?}", records.items());
        assert!(
            records.contains(order.text("id"))
                && !records.contains(&buyer.phone[3..])
                && !records.contains("user-")
        );
    }
    assert_eq!(dev.run("audit sale --json").await.json()["items"][0]["paid"], 1);
}

#[tokio::test]
async fn an_order_is_found_by_id_or_any_spelling_and_cancelled_only_on_a_yes() {
    let dev = selling(5).await;
    let (buyer, order) = winner(&dev.site, 138_000).await;
    for name in [order.text("id"), "+8613800138000", "138-0013-8000", "008613800138000"] {
        assert_eq!(
            dev.run(&format!("orders show sale {name} --json")).await.json()["id"],
            order.body["id"]
        );
    }
    dev.run("orders show sale 13900139000").await.refused("no such order");
    dev.run("orders show sale nonsense").await.refused("no such order");
    dev.run("orders show other 13800138000").await.refused("there is no sale other");

    dev.site.pay(&order, "\u{1b}[2Jpay").await;
    for (answer, state) in [("n\n", "paid"), ("y\n", "cancelled")] {
        let mut command = flashsale(dev.folder.path(), "orders cancel sale 13800138000");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(answer.as_bytes()).await.unwrap();
        assert_eq!(child.wait().await.unwrap().success(), state == "cancelled");
        assert_eq!(buyer.order().await.text("state"), state);
    }
    let shown = dev.run("orders show sale 13800138000").await.done();
    assert!(
        shown.contains("1499.00 CNY for \\u{1b}[2Jpay (cancelled)") && !shown.contains('\u{1b}'),
        "{shown}"
    );
    assert_eq!(dev.run("audit sale --json").await.json()["items"][0]["left"], 5);
}

#[tokio::test]
async fn audit_fails_on_books_that_were_tampered_with() {
    let dev = selling(1).await;
    let (_, order) = winner(&dev.site, 1).await;
    let client = dev.environment.dynamodb().unwrap();
    let (number, text) =
        (|n: &str| AttributeValue::N(n.into()), |s: &str| AttributeValue::S(s.into()));
    let named = order.text("id");
    for (table, having, change, complaint) in [
        ("LedgerTable", "held", Some(("held", number("0"))), "shard 0"),
        ("LedgerTable", "held", Some(("held", number("2"))), "oversold"),
        ("LedgerTable", "takes", None, named),
        ("OrdersTable", "takes", None, named),
        ("OrdersTable", "takes", Some(("amount", number("1"))), named),
        ("OrdersTable", "takes", Some(("state", text("paid"))), named),
        ("OrdersTable", "takes", Some(("payment_id", text("lost"))), "payment lost of order"),
        ("OrdersTable", "takes", Some(("state", text("cancelled"))), "shard 0"),
        ("OrdersTable", "takes", Some(("state", text("misplaced"))), "cannot be read"),
    ] {
        let records = client.scan().table_name(table).send().await.unwrap().items.unwrap();
        let record = records.into_iter().find(|record| record.contains_key(having)).unwrap();
        let put = || client.put_item().table_name(table).set_item(Some(record.clone()));
        if let Some((name, value)) = change {
            put().item(name, value).send().await.unwrap();
        } else {
            let key = ["pk", "sk"].map(|name| (name.to_owned(), record[name].clone()));
            client.delete_item().table_name(table).set_key(Some(key.into())).send().await.unwrap();
        }
        let audit = dev.run("audit sale").await;
        audit.refused("do not add up");
        assert!(audit.out.contains(complaint), "{complaint} in {}", audit.out);
        put().send().await.unwrap();
    }
    assert_eq!(dev.run("audit sale --json").await.json()["ok"], true);
}

#[tokio::test]
async fn watch_prints_plain_lines_when_piped_and_leaves_quietly_when_the_pipe_closes() {
    let dev = selling(5).await;
    let mut command = flashsale(dev.folder.path(), "sale watch sale");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = lines.next_line().await.unwrap().unwrap();
    assert!(first.ends_with("refunds_due=0 | a left=5 pending=0 unpaid=0 paid=0"), "{first}");
    assert!(!first.contains("front") && !first.contains(&u32::MAX.to_string()), "{first}");
    winner(&dev.site, 1).await;
    while !lines.next_line().await.unwrap().unwrap().contains("left=4 pending=0 unpaid=1") {}
    drop(lines);
    let output = child.wait_with_output().await.unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[tokio::test]
async fn no_command_panics_on_a_closed_pipe_or_colours_a_pipe() {
    let dev = selling(5).await;
    for arguments in [
        "completions zsh",
        "sale new",
        "sale list",
        "audit sale",
        "sale report sale",
        "orders export sale",
        "orders export sale --format xlsx",
        "--help",
    ] {
        assert!(arguments.ends_with("xlsx") || !dev.run(arguments).await.done().contains('\u{1b}'));
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = flashsale(dev.folder.path(), arguments);
        let output = command
            .stdout(writer)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
            .wait_with_output()
            .await
            .unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8_lossy(&output.stderr)),
            (Some(0), "".into()),
            "{arguments}"
        );
    }
    for wrong in [
        "",
        "sale",
        "audit",
        "audit Not_An_Id",
        "audit sale --stack a --local b",
        "dev --instances 0",
        "rehearse --local elsewhere",
    ] {
        assert_eq!(dev.run(wrong).await.code, Some(2), "{wrong}");
    }
}

#[tokio::test]
async fn times_are_told_in_the_sales_own_zone() {
    let dev = Dev::start("--no-demo").await;
    let mut terms = race(&[5], "2020-01-01T14:10:00Z".parse().unwrap());
    (terms.timezone, terms.ends_at) =
        (Some("Asia/Kolkata".into()), "2999-01-01T00:00:00Z".parse().unwrap());
    dev.apply(&terms).await;
    winner(&dev.site, 1).await;
    for (arguments, time) in [
        ("sale list", "2020-01-01 19:40:00"),
        ("sale status sale", "2020-01-01 19:40:00"),
        ("sale report sale", "2020-01-01 19:40:00"),
        ("sale pause sale", "2999-01-01 05:30:00"),
        ("orders show sale user-1", ""),
        ("buyers show sale user-1", ""),
    ] {
        let said = dev.run(arguments).await.done();
        assert!(
            said.contains(&format!("{time} +05:30 (Asia/Kolkata)")) && !said.contains("UTC"),
            "{said}"
        );
    }
    let mut watch =
        flashsale(dev.folder.path(), "sale watch sale").stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(watch.stdout.take().unwrap()).lines().next_line().await;
    assert!(line.unwrap().unwrap().contains("+05:30[Asia/Kolkata] paused "));
}

#[tokio::test]
async fn a_character_that_reverses_text_is_shown_escaped() {
    let dev = selling(5).await;
    let mut buyer = Buyer { sub: "user\u{202e}1".into(), ..dev.site.buyer(1) };
    buyer.enter().await;
    buyer.buy("a", 1).await;
    dev.site.pay(&buyer.until_order("unpaid").await, "pay\u{202e}1").await;
    for command in ["orders", "buyers"] {
        let shown = dev.run(&format!("{command} show sale {}", buyer.phone)).await.done();
        assert!(shown.contains("user\\u{202e}1") && shown.contains("pay\\u{202e}1"), "{shown}");
        let json = dev.run(&format!("{command} export sale --json")).await.done();
        assert!(!shown.contains('\u{202e}') && !json.contains('\u{202e}'));
        assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["sub"], buyer.sub);
    }
}
