//! Events by webhook.

use std::collections::BTreeMap;

use runtime::settings;
use standardwebhooks::Webhook;

use crate::support::*;

#[test]
fn an_event_is_posted_as_the_queue_has_it_and_signed() {
    story_with_services(async |world| {
        winner(&open(&world, &race(&[1], world.now())).await, 1).await;
        seconds(3).await;
        let [posting] = &world.postings()[..] else { panic!("{:?}", world.postings()) };
        assert_eq!(posting.body.parse::<Value>().unwrap(), world.events()[0]);
        let [id, time, signature] = ["id", "timestamp", "signature"]
            .map(|name| posting.headers[format!("webhook-{name}")].to_str().unwrap());
        let secret = Webhook::new(&world.settings()[settings::EVENTS_SECRET]).unwrap();
        assert_eq!(
            secret.sign(id, time.parse().unwrap(), posting.body.as_bytes()).unwrap(),
            signature
        );
    });
}

#[test]
fn a_dead_endpoint_delays_nothing_else_and_is_tried_for_a_day() {
    for endpoint in [Endpoint::Hangs, Endpoint::Answers(301)] {
        let model = Model { has_services: true, schedule: false, ..Model::default() };
        simulate(7, model, async |world| {
            world.set_endpoint(endpoint);
            winner_with_mail(&open(&world, &race(&[1], world.now())).await, 1, "en").await;
            seconds(3).await;
            assert_eq!([world.events().len(), world.mails().len()], [1, 1]);
            seconds(57).await;
            assert!(world.postings().len() >= 3);
            seconds(30 * 3600).await;
            let (postings, kept) = (world.postings(), world.waiting_in("UndeliveredQueue"));
            assert!(postings.last().unwrap().at.duration_since(postings[0].at).as_hours() >= 24);
            assert_eq!(kept, [postings[0].body.clone()]);
        });
    }
}

#[tokio::test]
async fn the_operator_sees_what_was_given_up_and_resends_it_under_both_secrets() {
    let (posted, mut postings) = tokio::sync::mpsc::unbounded_channel();
    let take = async move |headers: axum::http::HeaderMap, body: String| {
        drop(posted.send((headers, body)));
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(take)).into_future());
    let secrets = [
        "whsec_dGhlLW5ldy1zZWNyZXQtMDEyMzQ1Njc4OWFi",
        "whsec_dGhlLW9sZC1zZWNyZXQtMDEyMzQ1Njc4OWFi",
    ];
    let given =
        BTreeMap::from([(settings::EVENTS_URL, url), (settings::EVENTS_SECRET, secrets.join(","))]);
    let dev = Dev::start_in(tempfile::tempdir().unwrap(), "--no-demo", &given).await;

    dev.apply(&race(&[1], Timestamp::now())).await;
    winner(&dev.site, 1).await;
    let (_, body) = postings.recv().await.unwrap();
    let undelivered = dev.description.outputs["UndeliveredQueueUrl"].clone();
    store::Queue::new(dev.environment.sqs().unwrap(), undelivered)
        .send(body.clone())
        .await
        .unwrap();
    for _ in 0..2 {
        assert!(dev.run("events list").await.done().contains("order.placed"));
    }
    assert_eq!(dev.run("events resend --json").await.json()["resent"], 1);
    let (headers, again) = postings.recv().await.unwrap();
    assert_eq!(again, body);
    for secret in secrets {
        Webhook::new(secret).unwrap().verify(again.as_bytes(), &headers).unwrap();
    }
    assert_eq!(dev.run("events list --json").await.json(), json!([]));
}
