//! The limits, which all instances share.

use flashsale_tests::simulation::ORIGIN_SECRET;
use runtime::http::ORIGIN_HEADER;

use crate::support::*;

/// How many of these first entries get in, with one allowed for each address.
fn admitted(entries: &[(&str, &[(&'static str, &str)])]) -> usize {
    story(async |world| {
        let mut terms = draw(&[1], world.after(600));
        terms.limits.address_per_minute = 1;
        let site = open(&world, &terms).await;
        let mut answers = Vec::new();
        for (number, (address, headers)) in (0..).zip(entries) {
            let headers = headers.iter().map(|&(name, value)| (name, value.to_owned())).collect();
            answers.push(
                Buyer { address: address.parse().unwrap(), headers, ..site.buyer(number) }
                    .enter()
                    .await,
            );
        }
        assert_eq!(count(&answers, 200) + count(&answers, 429), entries.len());
        count(&answers, 200)
    })
}

#[test]
fn only_the_address_that_the_cdn_gives_is_believed() {
    let from = |name| {
        let headers = ["198.51.100.1:4000", "198.51.100.2:4000", "198.51.100.2:4001"]
            .map(|address| [(name, address), (ORIGIN_HEADER, ORIGIN_SECRET)]);
        admitted(&headers.each_ref().map(|headers| ("203.0.113.7", &headers[..])))
    };
    assert_eq!(from("x-forwarded-for"), 1);
    assert_eq!(from("cloudfront-viewer-address"), 2);
}

#[test]
fn a_slash_64_is_one_address_and_a_mapped_address_is_its_own() {
    let direct = |addresses: [&str; 2]| admitted(&addresses.map(|address| (address, &[][..])));
    assert_eq!(direct(["2001:db8:0:1::1", "2001:db8:0:1:ffff::2"]), 1);
    assert_eq!(direct(["2001:db8:0:1::1", "2001:db8:0:2::1"]), 2);
    assert_eq!(direct(["::ffff:203.0.113.7", "203.0.113.7"]), 1);
    assert_eq!(direct(["::ffff:203.0.113.7", "::ffff:203.0.113.8"]), 2);

    let behind_the_cdn = ["2001:db8:0:1::1:443", "2001:db8:0:1::2:5000", "2001:db8:0:2::1:443"]
        .map(|address| [("cloudfront-viewer-address", address), (ORIGIN_HEADER, ORIGIN_SECRET)]);
    assert_eq!(
        admitted(&behind_the_cdn.each_ref().map(|headers| ("203.0.113.7", &headers[..]))),
        2
    );
}

#[test]
fn an_office_of_a_hundred_all_enter_and_order_under_the_defaults() {
    story(async |world| {
        let site = open(&world, &draw(&[1000], world.after(5))).await;
        let colleague = async |number| {
            let mut buyer = Buyer { address: site.buyer(0).address, ..site.buyer(number) };
            // Entering again, as a reload does, is not counted.
            assert_eq!([buyer.enter().await.status, buyer.enter().await.status], [200; 2]);
            seconds(5).await;
            buyer.buy("a", 1).await
        };
        assert_eq!(count(&join_all((0..100).map(colleague)).await, 202), 100);
    });
}

#[test]
fn an_address_that_waits_as_told_gets_through() {
    story(async |world| {
        let mut terms = draw(&[1], world.after(600));
        terms.limits.address_per_minute = 5;
        let site = open(&world, &terms).await;
        let enter = async |number| {
            Buyer { address: site.buyer(0).address, ..site.buyer(number) }.enter().await
        };
        let answers = join_all((0..20).map(enter)).await;
        assert_eq!((count(&answers, 200), count(&answers, 429)), (5, 15));
        tokio::time::sleep(answers.iter().find_map(Answer::retry_after).unwrap()).await;
        assert_eq!(count(&join_all((20..40).map(enter)).await, 200), 5);
    });
}

#[test]
fn a_buyer_who_waits_as_told_is_not_limited_again_whatever_sent_them_away() {
    for fault in [Fault::Conflict, Fault::LoseAnswer] {
        story(async |world| {
            let buyer = open(&world, &draw(&[5], world.now())).await.entered(1).await;
            let url = buyer.order_url("a").await;
            strike(&world, fault, u32::MAX, Call::is_accept);
            let busy = buyer.post(&url, 1).await;
            assert_eq!(busy.status, 503);
            world.interfere(|_| None);
            tokio::time::sleep(busy.retry_after().unwrap()).await;
            assert!(buyer.post(&url, 1).await.is_order());
        });
    }
}

#[tokio::test]
async fn the_limits_hold_across_the_instances_of_dev() {
    let _machine = MACHINE.lock().await;
    let dev = Dev::start("--no-demo --instances 4").await;
    let mut terms = draw(&[50], Timestamp::now());
    terms.limits.address_per_minute = 6;
    dev.apply(&terms).await;
    let entries = join_all((0..12).map(async |number| dev.site.buyer(number).enter().await)).await;
    assert_eq!((count(&entries, 200), count(&entries, 429)), (6, 6));

    let buyer = dev
        .site
        .entered(entries.iter().position(|entry| entry.status == 200).unwrap() as u32)
        .await;
    let url = buyer.order_url("a").await;
    let attempts = join_all((0..12).map(|_| buyer.post(&url, 1))).await;
    assert_eq!((count(&attempts, 202), count(&attempts, 429)), (1, 11));
    tokio::time::sleep(attempts.iter().filter_map(Answer::retry_after).max().unwrap()).await;
    assert_eq!(buyer.post(&url, 1).await.status, 200);
}
