//! Money is never dropped.

use std::collections::BTreeSet;

use axum::http::Request;

use crate::support::*;

fn refunds(order: &Answer) -> Vec<(&str, &str)> {
    let refunds = local::template::list(&order.body["refunds_due"]);
    refunds
        .map(|refund| (refund["payment_id"].as_str().unwrap(), refund["reason"].as_str().unwrap()))
        .collect()
}

#[test]
fn the_checkout_is_told_the_order_and_a_payment_completes_it() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let (buyer, order) = winner(&site, 1).await;
        let token = order
            .text("checkout_url")
            .strip_prefix("https://shop.example/checkout?order=")
            .unwrap();
        let claims = site.shop.read_order(token).unwrap();
        assert_eq!(
            json!([
                claims.order_id,
                claims.sale,
                claims.sub,
                claims.item,
                claims.quantity,
                claims.amount,
                claims.currency
            ]),
            json!([order.body["id"], SALE, buyer.claims()["sub"], "a", 1, PRICE, "CNY"])
        );
        assert_eq!(claims.return_to, "https://sale.example/s/sale");
        assert_eq!(Timestamp::from_second(claims.exp).unwrap().to_string(), order.text("pay_by"));

        let paid = site.pay(&order, "p").await;
        assert_eq!((paid.brief(), paid.text("payment_id")), ((200, "paid"), "p"));
        assert!(paid.body["checkout_url"].is_null() && paid.body["paid_at"].is_string());
        site.until_state("sold_out").await;
    });
}

#[test]
fn one_callback_three_times_at_once_pays_once() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let (_, order) = winner(&site, 1).await;
        for answer in join_all([(); 3].map(|()| site.pay(&order, "p"))).await {
            assert_eq!((answer.brief(), refunds(&answer)), ((200, "paid"), vec![]));
        }
        seconds(2).await;
        assert_eq!(world.events().iter().filter(|event| event["type"] == "order.paid").count(), 1);
    });
}

#[test]
fn a_payment_that_races_expiry_keeps_its_units_or_is_refunded() {
    let outcomes = (0..300).step_by(6).map(|head_start| {
        unscheduled(async |world| {
            let site = open(&world, &paying_within(1, race(&[1], world.now()))).await;
            let (_, order) = winner(&site, 1).await;
            seconds(3).await;
            site.callback(&json!({"type": "to have an instance warm"})).await;
            let reclaimer = world.clone();
            tokio::spawn(async move { reclaimer.fire("sweep-sales").await });
            tokio::time::sleep(std::time::Duration::from_millis(head_start)).await;
            let answer = persist(|| site.pay(&order, "p")).await;
            seconds(2).await;
            let outcome = (answer.text("state"), refunds(&answer), books(&world).await);
            assert!(
                [
                    ("paid", vec![], [0, 0, 0, 1]),
                    ("expired", vec![("p", "too_late")], [1, 0, 0, 0])
                ]
                .contains(&outcome)
            );
            answer.text("state").to_owned()
        })
    });
    assert_eq!(outcomes.collect::<BTreeSet<_>>().len(), 2, "both sides of the race were met");
}

#[test]
fn a_payment_for_a_unit_that_was_resold_is_a_refund_due() {
    story(async |world| {
        let site = open(&world, &paying_within(3, race(&[1], world.now()))).await;
        let (first, late) = winner(&site, 1).await;
        first.until_order("expired").await;
        site.pay(&winner(&site, 2).await.1, "second").await;
        for _ in 0..2 {
            let answer = site.pay(&late, "first").await;
            assert_eq!(
                (answer.brief(), refunds(&answer)),
                ((200, "expired"), vec![("first", "too_late")])
            );
        }
        assert_eq!(books(&world).await, [0, 0, 0, 1]);
    });
}

#[test]
fn a_failed_payment_shows_until_a_success_and_an_unknown_type_is_refused() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let (_, order) = winner(&site, 1).await;
        let mut failed = payment(&order, "p");
        failed["type"] = "payment.failed".into();
        let declined = site.callback(&failed).await;
        assert!(declined.brief() == (200, "unpaid") && declined.body["declined_at"].is_string());
        assert_eq!(site.pay(&order, "p").await.brief(), (200, "paid"));
        let paid = site.callback(&failed).await;
        assert!(paid.brief() == (200, "paid") && paid.body["declined_at"].is_null());
        failed["type"] = "payment.success".into();
        let refusal = site.callback(&failed).await;
        assert!(refusal.status == 400 && refusal.text("detail").contains("payment.succeeded"));
    });
}

#[test]
fn a_short_foreign_or_second_payment_is_a_refund_due() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let (_, order) = winner(&site, 1).await;
        for (id, field, value) in
            [("short", "amount", json!(PRICE - 1)), ("foreign", "currency", json!("USD"))]
        {
            let mut wrong = payment(&order, id);
            wrong["data"][field] = value.clone();
            let answer = site.callback(&wrong).await;
            assert_eq!(answer.brief(), (200, "unpaid"));
            assert_eq!(
                answer.body["refunds_due"].as_array().unwrap().last().unwrap()[field],
                value
            );
        }
        site.pay(&order, "right").await;
        let answer = site.pay(&order, "second").await;
        assert_eq!(answer.text("payment_id"), "right");
        assert_eq!(
            refunds(&answer),
            [("short", "wrong_amount"), ("foreign", "wrong_amount"), ("second", "already_paid")]
        );
    });
}

#[test]
fn a_pending_order_is_neither_payable_nor_cancellable_yet() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        strike(&world, Fault::Drop, 1, Call::is_sqs);
        let buyer = site.entered(1).await;
        let order = buyer.buy("a", 1).await;
        assert_eq!(order.brief(), (202, "pending"));
        assert_eq!(site.pay(&order, "p").await.brief(), (503, "busy"));
        assert_eq!(buyer.cancel().await.brief(), (409, "not_cancellable"));
        assert_eq!(persist(|| site.pay(&order, "p")).await.brief(), (200, "paid"));
        assert_eq!(buyer.cancel().await.brief(), (409, "not_cancellable"));
    });
}

#[test]
fn a_callback_that_is_forged_stale_or_malformed_records_nothing() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let (buyer, order) = winner(&site, 1).await;
        let body = payment(&order, "p").to_string();
        for (signed, offset) in [("{}", 0), (&body, -302), (&body, 302)] {
            let headers = site.shop.sign_callback(signed, world.after(offset));
            let request = headers
                .into_iter()
                .fold(Request::post("/api/payments"), |request, (name, value)| {
                    request.header(name, value)
                });
            assert_eq!(
                site.send(request.body(body.clone()).unwrap()).await.brief(),
                (401, "unauthenticated")
            );
        }
        assert_eq!(site.send(Request::post("/api/payments").body(body).unwrap()).await.status, 401);

        for (field, value, refusal) in [
            ("order_id", json!("nonsense"), (404, "no_order")),
            ("order_id", json!("sale_000000000000000000000000"), (404, "no_order")),
            ("amount", json!("149900"), (400, "invalid_request")),
            ("amount", json!(-1), (400, "invalid_request")),
            ("payment_id", json!(""), (400, "invalid_request")),
            ("currency", Value::Null, (400, "invalid_request")),
        ] {
            let mut callback = payment(&order, "p");
            callback["data"][field] = value;
            let answer = site.callback(&callback).await;
            assert_eq!(answer.brief(), refusal);
            assert!(answer.status == 404 || answer.text("detail").contains(field), "{answer:?}");
        }
        assert_eq!(buyer.order().await.body, order.body);
    });
}
