//! Paying through Stripe, on the simulation's stand-in.

use std::sync::Arc;

use domain::{money::Currency, terms::Terms};
use flashsale_tests::simulation::{
    campaign::provider,
    in_parallel,
    stripe::{WEBHOOK_SECRET, signed_event},
};

use crate::support::*;

async fn at_stripe(world: &Arc<World>, terms: &Terms) -> (Buyer, Answer, String) {
    let (buyer, order) = winner_with_mail(&open(world, terms).await, 1, "zh-TW").await;
    let session = buyer.press_pay(order.text("checkout_url")).await.unwrap();
    (buyer, order, session)
}

#[test]
fn an_order_has_one_session_and_its_payment_brings_the_address() {
    story_with_services(async |world| {
        let mut terms = Terms { currency: Currency::UGX, ..race(&[1], world.now()) };
        terms.items[0].price = 5000;
        let (buyer, order) = winner_with_mail(&open(&world, &terms).await, 1, "zh-TW").await;
        let sessions =
            join_all([(); 5].map(|()| buyer.press_pay(order.text("checkout_url")))).await;
        assert!(sessions.iter().all(|session| *session == sessions[0]));
        let made = world.stripe().sessions.clone();
        assert_eq!(
            json!([made.len(), made[0]["amount_total"], made[0]["locale"]]),
            json!([1, 500_000, "zh-TW"])
        );

        world.pay_at_stripe(sessions[0].as_ref().unwrap(), Means::Card).await;
        let paid = buyer.until_order("paid").await;
        assert_eq!(json!([paid.body["amount"], paid.body["refunds_due"]]), json!([5000, []]));
        assert_eq!(buyer.press_pay(order.text("checkout_url")).await, None);
        seconds(2).await;
        assert_eq!(world.events().last().unwrap()["data"]["delivery"]["city"], "Köln");

        let (operator, id) = (world.operator(), order.text("id").parse().unwrap());
        operator
            .purge(operator.end(&terms.id).await.unwrap(), &operator::new_key(), drop)
            .await
            .unwrap();
        assert_eq!(operator.store.order(&id).await.unwrap().unwrap().delivery, None);
    });
}

#[test]
fn a_page_that_is_left_open_cannot_be_paid_once_the_order_is_over() {
    for cancels in [true, false] {
        story_with_services(async |world| {
            let (buyer, _, session) =
                at_stripe(&world, &paying_within(10, race(&[1], world.now()))).await;
            if cancels {
                buyer.cancel().await
            } else {
                buyer.until_order("expired").await
            };
            seconds(2).await;
            assert_eq!(world.pay_at_stripe(&session, Means::Card).await, None);
        });
    }
}

#[test]
fn a_payment_that_slips_through_is_refunded_by_itself() {
    story_with_services(async |world| {
        let (buyer, _, session) =
            at_stripe(&world, &paying_within(10, race(&[1], world.now()))).await;
        world.set_stripe(Endpoint::Answers(503));
        buyer.until_order("expired").await;
        let payment_id = world.pay_at_stripe(&session, Means::Card).await.unwrap();
        seconds(20).await;
        world.set_stripe(Endpoint::Works);
        until(
            "the refund",
            || buyer.order(),
            |it| it.body["refunds_due"][0]["refund_id"].is_string(),
        )
        .await;
        assert_eq!(world.refunded_at_stripe(&payment_id), [PRICE]);
    });
}

#[test]
fn a_payment_whose_event_never_comes_is_kept_if_the_buyer_returns_and_else_refunded() {
    for returns in [true, false] {
        story_with_services(async |world| {
            let (buyer, _, session) =
                at_stripe(&world, &paying_within(10, race(&[1], world.now()))).await;
            world.stripe().sends_no_events = true;
            let way_back = world.stripe().sessions[0]["success_url"].as_str().unwrap().to_owned();
            assert_eq!(buyer.press_pay(&way_back).await, None);
            assert_eq!(buyer.order().await.text("state"), "unpaid");

            let payment_id = world.pay_at_stripe(&session, Means::Card).await.unwrap();
            if returns {
                buyer.press_pay(&way_back).await;
            }
            seconds(30).await;
            let outcome =
                (buyer.order().await.body["state"].clone(), world.refunded_at_stripe(&payment_id));
            assert_eq!(
                outcome,
                if returns { (json!("paid"), vec![]) } else { (json!("expired"), vec![PRICE]) }
            );
        });
    }
}

#[test]
fn a_refund_that_the_bank_sends_back_is_due_again_even_if_its_first_event_comes_last() {
    story_with_services(async |world| {
        let (buyer, _, session) = at_stripe(&world, &race(&[1], world.now())).await;
        world.refund_at_stripe(&world.pay_at_stripe(&session, Means::Card).await.unwrap(), None);
        buyer.until_order("cancelled").await;
        let succeeded = world.stripe().refunds[0].clone();
        world.stripe().refunds[0]["status"] = "failed".into();
        let failed = world.stripe().refunds[0].clone();
        for (kind, refund) in [("refund.failed", failed), ("refund.created", succeeded)] {
            world.tell(kind, refund);
            seconds(5).await;
            assert_eq!(buyer.order().await.body["refunds_due"][0]["refund_id"], Value::Null);
        }
        assert_eq!(world.stripe().refunds.len(), 1, "it would only fail again");
    });
}

#[test]
fn a_declined_card_is_told_and_a_refused_key_is_not_called_a_crowd() {
    story_with_services(async |world| {
        let site = open(&world, &race(&[2], world.now())).await;
        let (buyer, order) = winner(&site, 1).await;
        let intent = json!({"metadata": {"flashsale_order": order.body["id"]}});
        world.tell("payment_intent.payment_failed", intent);
        until("the decline", || buyer.order(), |it| it.body["declined_at"].is_string()).await;

        world.set_stripe(Endpoint::Answers(403));
        let link = order.text("checkout_url");
        let page = site.get(&link[link.find("/api/").unwrap()..]).await;
        assert!(page.body.as_str().unwrap().contains("cannot take payments"));
    });
}

#[test]
fn a_slow_payment_that_fails_is_a_decline_and_the_next_press_gets_a_new_session() {
    story_with_services(async |world| {
        let (buyer, order, session) = at_stripe(&world, &race(&[1], world.now())).await;
        world.pay_at_stripe(&session, Means::Slow { succeeds: false }).await;
        until("the decline", || buyer.order(), |it| it.body["declined_at"].is_string()).await;
        let next = buyer.press_pay(order.text("checkout_url")).await.unwrap();
        world.pay_at_stripe(&next, Means::Slow { succeeds: true }).await.unwrap();
        buyer.until_order("paid").await;
    });
}

#[test]
fn neither_the_rate_limit_nor_an_outage_costs_a_winner_their_order() {
    story_with_services(async |world| {
        let site = open(&world, &paying_within(20, race(&[150], world.now()))).await;
        world.set_stripe(Endpoint::Answers(429));
        let pay = async |number| {
            let (buyer, order) = winner(&site, number).await;
            let session = buyer.press_pay(order.text("checkout_url")).await.unwrap();
            world.pay_at_stripe(&session, Means::Card).await.unwrap();
            buyer.until_order("paid").await
        };
        let outage = async {
            seconds(45).await;
            world.set_stripe(Endpoint::Works);
        };
        futures::join!(join_all((0..150).map(pay)), outage);
        assert_eq!(world.stripe().sessions.len(), 150);
    });
}

#[test]
fn a_refund_in_the_dashboard_is_recorded_even_if_it_overtakes_its_payment() {
    story_with_services(async |world| {
        let (buyer, _, session) = at_stripe(&world, &race(&[1], world.now())).await;
        strike(&world, Fault::Fail, 3, |call| call.caller == "stripe-api");
        let payment_id = world.pay_at_stripe(&session, Means::Card).await.unwrap();
        world.refund_at_stripe(&payment_id, None);
        let order = buyer.until_order("cancelled").await;
        assert!(order.body["refunds_due"][0]["refund_id"].is_string());
        seconds(30).await;
        assert_eq!(
            (world.refunded_at_stripe(&payment_id), books(&world).await),
            (vec![PRICE], [1, 0, 0, 0])
        );
    });
}

#[test]
fn other_business_is_ignored_and_a_forged_or_stale_event_is_refused() {
    story_with_services(async |world| {
        let (buyer, order, _) = at_stripe(&world, &race(&[1], world.now())).await;
        let event = |kind: &str, object: Value| {
            json!({"id": "evt", "type": kind, "data": {"object": object}}).to_string()
        };
        let paid = |metadata: Value| {
            let session = json!({"id": "cs", "payment_status": "paid", "payment_intent": "pi_1", "amount_total": PRICE, "currency": "cny", "metadata": metadata});
            event("checkout.session.completed", session)
        };
        let refund = json!({"id": "re", "status": "succeeded", "payment_intent": "pi_2", "amount": 1, "currency": "usd"});
        for body in [
            paid(json!({})),
            paid(json!({"flashsale_order": "sale_000000000000000000000000"})),
            event("refund.created", refund),
            event("invoice.paid", json!({"lines": "x".repeat(100_000)})),
        ] {
            assert_eq!(
                buyer.site.send(signed_event(&body, WEBHOOK_SECRET, world.now())).await.status,
                200
            );
        }
        let ours = paid(json!({"flashsale_order": order.body["id"]}));
        for (secret, offset) in [("whsec_another", 0), (WEBHOOK_SECRET, -302)] {
            assert_eq!(
                buyer.site.send(signed_event(&ours, secret, world.after(offset))).await.status,
                401
            );
        }
        assert_eq!(buyer.order().await.text("state"), "unpaid");
    });
}

#[test]
fn in_a_storm_every_payment_is_kept_or_refunded_exactly_once() {
    let outcomes = in_parallel(0..8, |seed| provider::run(seed, false));
    assert_eq!(outcomes.iter().flat_map(|it| &it.violations).collect::<Vec<_>>(), [""; 0]);
    assert!(outcomes.iter().map(|it| it.refunds).sum::<usize>() > 20);
    assert!(
        !provider::run(0, true).violations.is_empty(),
        "the checker sees a refund that is lost"
    );
}
