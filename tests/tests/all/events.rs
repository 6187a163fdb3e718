//! What the shop is told.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;
use domain::terms::Terms;

#[test]
fn an_event_is_a_cloud_event_with_the_order_and_its_buyer() {
    story(async |world| {
        let terms = race(&[1], world.now());
        let (site, operator) = (open(&world, &terms).await, world.operator());
        let (buyer, order) = winner(&site, 1).await;
        site.pay(&order, "p").await;
        let found =
            operator.order(&operator.sale(&terms.id).await.unwrap(), &phone(1)).await.unwrap();
        operator.cancel(found).await.unwrap();
        seconds(2).await;

        let events = world.events();
        let told: BTreeSet<_> = events
            .iter()
            .map(|event| {
                (event["data"]["version"].as_u64().unwrap(), event["type"].as_str().unwrap())
            })
            .collect();
        assert_eq!(
            told,
            [(1, "order.placed"), (2, "order.paid"), (3, "order.cancelled"), (3, "refund.due")]
                .into()
        );
        let of_type = |kind| events.iter().find(|event| event["type"] == kind).unwrap();
        let mut expected = order.body;
        (expected["email"], expected["delivery"]) = (Value::Null, Value::Null);
        (expected["sub"], expected["phone"], expected["version"]) =
            (buyer.claims()["sub"].clone(), phone(1).into(), 1.into());
        let placed = of_type("order.placed");
        assert_eq!(
            (&placed["specversion"], &placed["source"], &placed["data"]),
            (&json!("1.0"), &json!("/sales/sale"), &expected)
        );
        let refund = json!({"payment_id": "p", "amount": PRICE, "currency": "CNY", "reason": "cancelled", "refund_id": null, "refunded_at": null});
        assert_eq!(of_type("refund.due")["data"]["refund"], refund);
    });
}

#[test]
fn every_event_arrives_though_sends_fail_and_messages_repeat() {
    story(async |world| {
        let site = open(&world, &paying_within(10, race(&[80], world.now()))).await;
        world.interfere(|call| match fastrand::u8(..10) {
            _ if !call.is_sqs() => None,
            0..4 => fastrand::choice([
                Fault::Fail,
                Fault::Partial,
                Fault::LoseAnswer,
                Fault::KillBefore,
            ])
            .filter(|_| call.caller == "publish-events"),
            4..6 => Some(Fault::Repeat),
            _ => None,
        });
        let lives = (0..80).map(async |number| {
            seconds(u64::from(number) / 2).await;
            let (buyer, order) = winner(&site, number).await;
            let ending = match number % 3 {
                0 => site.pay(&order, "p").await,
                1 => buyer.cancel().await,
                _ => buyer.until_order("expired").await,
            };
            let last = format!("order.{}", ending.text("state"));
            ["order.placed".to_owned(), last].map(|kind| (order.text("id").to_owned(), kind))
        });
        let expected: BTreeSet<_> = join_all(lives).await.into_iter().flatten().collect();
        seconds(60).await;

        let (events, mut ids) = (world.events(), BTreeMap::<_, BTreeSet<_>>::new());
        for event in &events {
            let [order, kind, id] =
                ["subject", "type", "id"].map(|name| event[name].as_str().unwrap().to_owned());
            ids.entry((order, kind)).or_default().insert(id);
        }
        assert_eq!(ids.keys().cloned().collect::<BTreeSet<_>>(), expected);
        assert!(ids.values().all(|ids| ids.len() == 1), "a repeat keeps its id");
        assert!(events.len() > expected.len() && world.usage().injected_faults > 40);
    });
}

#[test]
fn the_draw_and_the_end_are_each_told_once_with_the_status() {
    story(async |world| {
        let site =
            open(&world, &Terms { ends_at: world.after(200), ..draw(&[1], world.after(5)) }).await;
        wishing(&site, 0..2, 1).await;
        seconds(400).await;
        let mut events = world.events();
        events.retain(|event| event["subject"] == SALE);
        let told = events.iter().map(|it| {
            json!([it["id"], it["data"]["line"]["drawn"], it["data"]["state"] == "ended"])
        });
        assert_eq!(
            Vec::from_iter(told),
            [json!(["sale:sale.drawn", 2, false]), json!(["sale:sale.ended", 2, true])]
        );
    });
}

#[test]
fn the_largest_orders_and_one_that_can_never_be_sent_hold_up_no_other_event() {
    story(async |world| {
        let site = open(&world, &race(&[2], world.now())).await;
        let (_, order) = winner(&site, 1).await;
        // The stream falls behind, so that they all come in one batch.
        strike(&world, Fault::Fail, 100, Call::is_sqs);
        for number in 0..20 {
            let mut wrong = payment(&order, &format!("{number}{}", "\u{1}".repeat(250)));
            wrong["data"]["currency"] = "\u{1}".repeat(255).into();
            assert_eq!(site.callback(&wrong).await.status, 200);
        }
        let garbage = [("pk", "sale#orders#00"), ("sk", "x")];
        let put = garbage.into_iter().fold(world.dynamodb().put_item(), |put, (name, text)| {
            put.item(name, aws_sdk_dynamodb::types::AttributeValue::S(text.into()))
        });
        put.table_name("OrdersTable").send().await.unwrap();
        site.pay(&order, "right").await;
        let count = |all: &[Value], kind: &str| {
            let ids = all.iter().filter(|it| it["type"] == kind).map(|it| it["id"].to_string());
            BTreeSet::from_iter(ids).len()
        };
        let have_come =
            |all: &Vec<Value>| (count(all, "refund.due"), count(all, "order.paid")) == (20, 1);
        until("every event", async || world.events(), have_come).await;
    });
}

#[test]
fn a_character_that_sqs_refuses_is_escaped() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let (_, order) = winner(&site, 1).await;
        world.interfere(|call| {
            assert!(!(call.is_sqs() && call.body.to_string().contains('\u{ffff}')));
            None
        });
        site.pay(&order, "pay\u{ffff}").await;
        seconds(2).await;
        assert_eq!(world.events().last().unwrap()["data"]["payment_id"], "pay\u{ffff}");
    });
}

#[test]
fn an_event_that_cannot_be_sent_is_logged_with_its_order_and_the_cause() {
    let (log, id) = logged(|| {
        story(async |world| {
            let site = open(&world, &race(&[1], world.now())).await;
            strike(&world, Fault::Fail, u32::MAX, |call| call.caller == "publish-events");
            let (_, order) = winner(&site, 1).await;
            seconds(10).await;
            order.text("id").to_owned()
        })
    });
    assert!(
        log.contains(&format!("{id}:1:order.placed was not sent"))
            && log.contains("InternalServerError"),
        "{log}"
    );
}
