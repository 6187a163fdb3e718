//! The answers and refusals that browsers rely on.

use crate::support::*;

#[test]
fn the_status_follows_the_clock_with_no_lag() {
    story(async |world| {
        let mut terms = race(&[5], world.after(10));
        terms.ends_at = world.after(20);
        let site = open(&world, &terms).await;
        site.entered(1).await;
        while world.now() < terms.ends_at + SignedDuration::from_secs(1) {
            let (asked, status) = (world.now(), site.status().await);
            let states = [asked, world.now()].map(|time| match time {
                time if time < terms.starts_at => ("upcoming", Value::Null),
                time if time < terms.ends_at => ("open", json!(1)),
                _ => ("ended", json!(1)),
            });
            assert!(
                states.contains(&(status.text("state"), status.body["line"]["drawn"].clone())),
                "{status:?}"
            );
            assert_eq!(status.headers["cache-control"], "public, max-age=1");
            assert!(!status.headers.contains_key("set-cookie"));
            tokio::time::sleep(std::time::Duration::from_millis(70)).await;
        }
    });
}

#[test]
fn the_time_is_the_servers_and_is_never_cached() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let asked_at = world.now().as_millisecond();
        let time = site.get("/api/time").await;
        let told = time.body["now_ms"].as_i64().unwrap();
        assert!((asked_at..=world.now().as_millisecond()).contains(&told));
        assert_eq!(time.headers["cache-control"], "no-store");
    });
}

#[test]
fn an_unknown_sale_is_unknown_on_every_route() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        for sale in ["other", "Not%20An%23Id"] {
            let mut buyer = site.about(sale).buyer(1);
            let answers = [
                buyer.site.status().await,
                buyer.site.draw("").await,
                buyer.enter().await,
                buyer.withdraw().await,
                buyer.turn("a").await,
                buyer.post(&buyer.path("orders/a/x"), 1).await,
                buyer.order().await,
                buyer.cancel().await,
            ];
            assert_eq!(answers.each_ref().map(Answer::brief), [(404, "unknown_sale"); 8]);
            assert_eq!(buyer.site.get(&format!("/s/{sale}")).await.status, 404);
        }
    });
}

#[test]
fn only_the_shops_word_on_a_verified_phone_enters() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let mut buyer = site.buyer(1);
        let (unauthenticated, unverified) = ((401, "unauthenticated"), (403, "phone_not_verified"));
        for (claim, value, refusal) in [
            ("exp", Some(json!(world.now().as_second() - 1)), unauthenticated),
            ("nbf", Some(json!(world.after(600).as_second())), unauthenticated),
            ("iss", Some(json!("another shop")), unauthenticated),
            ("aud", Some(json!("another service")), unauthenticated),
            ("exp", None, unauthenticated),
            ("iss", None, unauthenticated),
            ("aud", None, unauthenticated),
            ("sub", None, unauthenticated),
            ("phone_number", None, unverified),
            ("phone_number", Some(json!("+86 12")), unverified),
            ("phone_number_verified", None, unverified),
            ("phone_number_verified", Some(json!(false)), unverified),
            ("phone_number_verified", Some(json!("false")), unverified),
        ] {
            let mut claims = buyer.claims();
            claims.as_object_mut().unwrap().remove(claim);
            value.into_iter().for_each(|value| claims[claim] = value);
            assert_eq!(
                buyer.enter_with(&site.shop.sign_login(&claims)).await.brief(),
                refusal,
                "{claim}"
            );
        }
        let token = site.shop.sign_login(&buyer.claims());
        let claims = token.split('.').nth(1).unwrap();
        let unsigned = format!("eyJhbGciOiJub25lIn0.{claims}.");
        for forged in ["", "x", &token[..token.len() - 4], &unsigned] {
            assert_eq!(buyer.enter_with(forged).await.brief(), unauthenticated);
        }
        seconds(2).await;
        assert_eq!(site.status().await.body["line"]["entered"], 0);
        assert_eq!(buyer.enter_with(&token).await.status, 200);
    });
}

#[test]
fn ordering_checks_in_sequence_and_bad_input_changes_nothing() {
    unscheduled(async |world| {
        let mut terms = race(&[9, 9], world.now());
        terms.limits.buyer_interval = SignedDuration::from_secs(5);
        let site = open(&world, &terms).await;
        terms.id = "other".parse().unwrap();
        let elsewhere = open(&world, &terms).await.entered(1).await;
        let (buyer, stranger) = (site.entered(1).await, site.entered(2).await);
        let url = buyer.order_url("a").await;
        let (ticket, others_url) = (buyer.ticket(), stranger.order_url("a").await);
        let calls = record(&world);

        let send = async |url: &str, ticket: &str, body: &str| {
            buyer.call("POST", url, ticket, body.into()).await
        };
        assert_eq!(
            send(&others_url, "x", &" ".repeat(16 * 1024 + 1)).await.brief(),
            (413, "too_large")
        );
        for ticket in ["", "x", &ticket[1..], elsewhere.ticket()] {
            assert_eq!(send(&others_url, ticket, "{").await.brief(), (401, "unauthenticated"));
        }
        for url in [others_url.as_str(), &url.replace("/a/", "/b/"), &url[..url.len() - 1]] {
            assert_eq!(send(url, ticket, "{").await.brief(), (403, "invalid_order_url"));
        }
        for quantity in ["0", "4", "-1", "1.5", "\"1\"", "null", "99999999999"] {
            let answer = send(&url, ticket, &format!("{{\"quantity\": {quantity}}}")).await;
            assert!(
                answer.brief() == (400, "invalid_request")
                    && answer.text("detail").contains("quantity")
            );
        }
        for body in ["", "{", "[1]", "{}"] {
            assert_eq!(send(&url, ticket, body).await.brief(), (400, "invalid_request"));
        }
        assert!(buyer.turn("z").await.text("detail").contains("item"));
        assert_eq!(
            [buyer.order().await.brief(), buyer.cancel().await.brief()],
            [(404, "no_order"); 2]
        );
        assert!(
            lock(&calls)
                .iter()
                .all(|call| call.writes().is_empty() || call.subject() == "snapshot")
        );

        assert_eq!(buyer.post(&url, 1).await.status, 202);
        assert_eq!(buyer.post(&url, 0).await.status, 400);
        assert_eq!(buyer.post(&url, 1).await.brief(), (429, "rate_limited"));
    });
}

#[test]
fn each_refusal_of_an_order_has_its_code_and_an_existing_order_outranks_them_all() {
    story(async |world| {
        let terms = race(&[3], world.now());
        let (site, operator) = (open(&world, &terms).await, world.operator());
        let buyers = crowd(&site, 0..3).await;
        let urls = join_all(buyers.iter().map(|buyer| buyer.order_url("a"))).await;
        let first = buyers[0].post(&urls[0], 2).await;
        let refused_as = async |refusal: (u16, &str)| {
            until(refusal.1, || buyers[2].post(&urls[2], 2), |answer| answer.brief() == refusal)
                .await;
            assert_eq!(buyers[0].post(&urls[0], 1).await.body["id"], first.body["id"]);
        };
        refused_as((409, "not_enough")).await;
        let second = buyers[1].post(&urls[1], 1).await;
        refused_as((409, "all_held")).await;
        assert!(buyers[2].turn("a").await.status == 200);
        for order in [&first, &second] {
            persist(|| site.pay(order, "p")).await;
        }
        refused_as((409, "sold_out")).await;
        operator.pause(&terms.id).await.unwrap();
        refused_as((409, "paused")).await;
        assert_eq!(buyers[2].turn("a").await.body["order_url"], Value::Null);
        operator.end(&terms.id).await.unwrap();
        refused_as((410, "ended")).await;
        assert_eq!(buyers[2].turn("a").await.brief(), (410, "ended"));
    });
}

#[test]
fn cancelling_returns_the_units_once_and_gives_no_second_try() {
    story(async |world| {
        let (buyer, _) = winner(&open(&world, &race(&[2], world.now())).await, 1).await;
        for _ in 0..2 {
            assert_eq!(buyer.cancel().await.brief(), (200, "cancelled"));
        }
        assert_eq!(buyer.buy("a", 1).await.brief(), (200, "cancelled"));
        assert_eq!(books(&world).await, [2, 0, 0, 0]);
    });
}

#[test]
fn after_the_end_an_entrant_finds_their_order_for_a_week_and_a_newcomer_is_refused() {
    unscheduled(async |world| {
        let terms = race(&[2], world.now());
        let site = open(&world, &terms).await;
        let (buyer, order) = winner(&site, 1).await;
        world.operator().end(&terms.id).await.unwrap();
        assert_eq!(site.buyer(2).enter().await.brief(), (410, "ended"));
        let other_device = site.entered(1).await;
        assert_eq!(other_device.entry_id(), buyer.entry_id());
        assert_eq!(site.pay(&order, "p").await.brief(), (200, "paid"));
        seconds(7 * 86_400 - 60).await;
        assert_eq!(other_device.order().await.brief(), (200, "paid"));
        seconds(120).await;
        assert_eq!(buyer.order().await.status, 401);
    });
}
