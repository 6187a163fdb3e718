//! What one release has stored, every later one must read. The fixtures are records, tickets and a
//! data folder that the first release really wrote, and they never change.

use std::{collections::BTreeMap, fs, sync::Arc};

use aws_sdk_dynamodb::types::AttributeValue;
use domain::page::Page;
use local::template::{entries, list};
use operator::new_key;
use tempfile::TempDir;

use crate::support::*;

fn fixture(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn draws() -> Value {
    fixture(include_str!("../../fixtures/format-1/draws.json"))
}

async fn restore(client: &aws_sdk_dynamodb::Client, stored: &Value) {
    for (table, records) in entries(&stored["tables"]) {
        for record in list(records) {
            let item: serde_dynamo::Item = serde_json::from_value(record.clone()).unwrap();
            client.put_item().table_name(table).set_item(Some(item.into())).send().await.unwrap();
        }
    }
}

/// The sale's entrants, with the tickets that they were given then.
fn entrants(site: &Site) -> Vec<Buyer> {
    let tickets = draws()["tickets"][&site.sale].clone();
    let entrant = |(number, ticket)| Buyer {
        sub: format!("demo-1380000000{number}"),
        entry: json!({"ticket": ticket}),
        ..site.buyer(number)
    };
    (1..).zip(list(&tickets)).map(entrant).collect()
}

/// Answers may gain fields, and must keep all that they had.
fn assert_has(now: &Value, then: &Value) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, then)| assert_has(&now[name], then));
        }
        Value::Array(items) => {
            assert_eq!(list(now).count(), items.len());
            list(now).zip(items).for_each(|(now, then)| assert_has(now, then));
        }
        _ => assert_eq!(now, then),
    }
}

async fn restored(world: &Arc<World>, sale: &str) -> Site {
    restore(&world.dynamodb(), &draws()).await;
    world.site().about(sale).watched(crate::openapi::check)
}

#[tokio::test]
async fn a_race_keeps_its_page_orders_refunds_and_tickets() {
    let stored = fixture(include_str!("../../fixtures/format-1/first-come.json"));
    let dev = Dev::start("--no-demo").await;
    restore(&dev.environment.dynamodb().unwrap(), &stored).await;
    let site = dev.site.about("moutai-0801");
    assert!(site.get("/s/moutai-0801").await.body.as_str().unwrap().contains("王先生"));
    let holder = Buyer { entry: stored["entry"].clone(), ..site.buyer(1) };
    assert_has(&holder.order().await.body, &stored["order"]);
    assert_eq!(site.entered(1).await.entry["state"], "served");
    let status = site.status().await.body;
    assert_eq!([&status["items"][0]["left"], &status["line"]["entered"]], [998, 2]);
    let audit = dev.run("audit moutai-0801 --json").await.json();
    assert_eq!([&audit["orders"], &audit["items"][0]["paid"], &audit["refunds_due"]], [2, 2, 1]);
    assert_eq!(site.entered(3).await.buy("500ml", 1).await.status, 202);
}

#[test]
fn entrants_of_a_draw_to_come_stay_entered_and_are_in_it_once_they_send_a_wish() {
    story(async |world| {
        let (site, operator) = (restored(&world, "upcoming").await, world.operator());
        let counts = async || {
            seconds(3).await;
            let line = site.status().await.body["line"].clone();
            ["entered", "without_wish"].map(|name| line[name].as_u64().unwrap())
        };
        let (mut buyers, commitment) =
            (entrants(&site), site.draw("").await.body["commitment"].clone());
        assert_eq!(counts().await, [3, 3]);
        assert_eq!(buyers[0].look_at_entry().await.brief(), (200, "entered"));
        assert_eq!(buyers[0].wish("a", 1).await.body["in_draw"], true);
        assert_eq!(buyers[1].enter_for("a", 1).await.body["in_draw"], true);
        assert_eq!(counts().await, [3, 1]);

        let mut terms = operator.sale(&"upcoming".parse().unwrap()).await.unwrap().terms;
        terms.starts_at = world.now();
        operator.apply(&terms, &Page::default(), &new_key()).await.unwrap();
        let record = until_drawn(&site).await.body;
        assert_eq!(
            [&record["commitment"], &record["entries"], &record["beacon"]],
            [&commitment, &json!(2), &Value::Null]
        );
        assert_eq!(ordered(&buyers).await, [1, 1, 0]);
        assert_eq!(counts().await, [3, 1]);
    });
}

#[test]
fn a_draw_that_had_opened_has_no_list_and_serves_wishes_as_they_arrive() {
    story(async |world| {
        let site = restored(&world, "opened").await;
        let buyers = entrants(&site);
        assert_has(&buyers[0].order().await.body, &draws()["paid_order"]);
        for buyer in [&buyers[3], &buyers[2]] {
            assert_eq!(buyer.wish("a", 1).await.brief(), (200, "waiting"));
        }
        // By this world's clock the second order is long overdue.
        buyers[1].until_order("expired").await;
        assert_eq!(ordered(&buyers).await, [1, 1, 0, 1]);
        assert_eq!(
            (site.draw("").await.status, &site.status().await.body["line"]["entered"]),
            (404, &json!(4))
        );
    });
}

#[tokio::test]
async fn a_data_folder_opens_whole() {
    let folder = TempDir::new().unwrap();
    let stored = flashsale_tests::process::workspace().join("tests/fixtures/format-1/data-folder");
    fs::create_dir(folder.path().join(".flashsale")).unwrap();
    for name in ["tables.sqlite", "secrets.json"] {
        fs::copy(stored.join(name), folder.path().join(".flashsale").join(name)).unwrap();
    }
    let dev = Dev::start_in(folder, "--no-demo", &BTreeMap::new()).await;
    assert_has(&entrants(&dev.site.about("opened"))[0].order().await.body, &draws()["paid_order"]);
    let audit = dev.run("audit opened --json").await.json();
    assert_eq!([&audit["orders"], &audit["refunds_due"]], [2, 1]);
    assert!(dev.run("sale status upcoming").await.done().contains("3; 3 have no wish"));
}

#[test]
fn an_unreadable_sale_holds_up_no_other_and_an_unreadable_snapshot_is_rebuilt() {
    story(async |world| {
        let terms = paying_within(10, draw(&[1], world.after(5)));
        let site = open(&world, &terms).await;
        let spoil = async |record: &str, attribute: &str, value| {
            let key = [("pk", record), ("sk", "-")]
                .map(|(name, text)| (name.to_owned(), AttributeValue::S(text.into())));
            let update =
                world.dynamodb().update_item().table_name("LedgerTable").set_key(Some(key.into()));
            let update = update
                .update_expression("SET #name = :value")
                .expression_attribute_names("#name", attribute);
            update.expression_attribute_values(":value", value).send().await.unwrap();
        };
        for (id, attribute, value, cause) in [
            ("broken", "paused", AttributeValue::S("+8613800138000".into()), "paused is malformed"),
            ("newer", "format", AttributeValue::N("99".into()), "needs a later release"),
        ] {
            let id: domain::ids::SaleId = id.parse().unwrap();
            world.apply(&domain::terms::Terms { id: id.clone(), ..terms.clone() }).await;
            spoil(&format!("{id}#sale"), attribute, value).await;
            let error = world.operator().sale(&id).await.unwrap_err().to_string();
            assert!(error.contains(cause) && !error.contains("138"), "{error}");
        }

        let line = in_line(wishing(&site, 0..2, 1).await).await;
        for summary in [AttributeValue::S("{".into()), AttributeValue::B(b"\xff{".to_vec().into())]
        {
            spoil("sale#snapshot", "summary", summary).await;
            seconds(1).await;
            assert_eq!(site.status().await.status, 200);
        }
        line[0].until_order("expired").await;
        assert_eq!(ordered(&line).await, [1, 1]);
    });
}
