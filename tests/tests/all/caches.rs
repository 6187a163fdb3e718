//! What the crowd does most costs the database next to nothing.

use flashsale_tests::simulation::pause;

use crate::support::*;

/// Sends 500 requests in a row through four instances, and gives the calls that they cost.
fn calls_for(wanted: u16, send: impl AsyncFn(&[Buyer; 2], &str, u32) -> Answer) -> usize {
    simulate(7, Model { schedule: false, spread: 4, ..Model::default() }, async move |world| {
        let mut terms = draw(&[1, 1], world.after(2));
        terms.limits.address_per_minute = 1;
        let site = open(&world, &terms).await;
        let first = site.entered(0).await;
        site.entered_for(41, "b", 1).await;
        world.fire("draw-sale").await;
        let url = first.order_url("a").await;
        first.post(&url, 1).await;
        crowd(&site, 1..40).await;
        let buyers = [first, site.entered(40).await];
        seconds(1).await;

        let calls = record(&world);
        for number in 0..500 {
            assert_eq!(send(&buyers, &url, number).await.status, wanted);
        }
        lock(&calls).len()
    })
}

/// Four instances each read the sale and its snapshot once a second, and one renews it. Fifty
/// requests take that long, so this is far short of a call for each.
const REFRESHING: usize = 150;

#[test]
fn status_reads_come_from_memory() {
    assert!(calls_for(200, async |[buyer, _], _, _| buyer.site.status().await) < REFRESHING);
}

#[test]
fn the_draws_documents_come_from_memory() {
    for document in ["", "/0", "/passed/0"] {
        assert!(
            calls_for(200, async |[buyer, _], _, _| buyer.site.draw(document).await) < REFRESHING
        );
    }
}

#[test]
fn early_turns_come_from_memory() {
    let early = async |[_, last]: &[Buyer; 2], _: &str, _| {
        let turn = last.turn("a").await;
        assert!(turn.body["order_url"].is_null());
        turn
    };
    assert!(calls_for(200, early) < REFRESHING);
}

#[test]
fn a_hammering_buyer_is_refused_from_memory() {
    assert!(calls_for(429, async |[buyer, _], url, _| buyer.post(url, 1).await) < REFRESHING);
}

#[test]
fn a_hammering_address_is_refused_from_memory() {
    let one_more = async |[buyer, _]: &[Buyer; 2], _: &str, _| {
        Buyer { address: buyer.address, ..buyer.site.buyer(99) }.enter().await
    };
    assert!(calls_for(429, one_more) < REFRESHING);
}

#[test]
fn forged_tickets_and_order_urls_cost_no_call() {
    let ticket = async |[buyer, _]: &[Buyer; 2], url: &str, number| {
        buyer.call("POST", url, &format!("{}{number}", buyer.ticket()), "{}".into()).await
    };
    assert!(calls_for(401, ticket) < REFRESHING);
    assert!(calls_for(403, async |[_, other], url, _| other.post(url, 1).await) < REFRESHING);
}

#[test]
fn an_unknown_sale_is_remembered_too() {
    assert!(
        calls_for(404, async |[buyer, _], _, _| buyer.site.about("none").status().await)
            < REFRESHING
    );
}

/// Lambda gives each request to the instance that was free last.
#[test]
fn an_instance_that_cannot_read_the_sale_does_not_draw_the_others_requests() {
    unscheduled(async |world| {
        let site = open(&world, &race(&[5], world.now())).await;
        let steady_second = || {
            let site = &site;
            join_all((0..500).map(move |number| async move {
                pause(2 * number..=2 * number).await;
                site.status().await
            }))
        };
        steady_second().await;
        seconds(2).await;
        let attempts_of_the_sdk = 3;
        strike(&world, Fault::Throttle, attempts_of_the_sdk, |call| call.subject() == "sale");
        assert_eq!(site.status().await.status, 503);
        let refused = count(&steady_second().await, 503);
        assert!(refused < 50, "{refused} of 500");
    });
}

#[test]
fn an_instance_goes_on_with_its_last_snapshot_while_it_cannot_read_the_next_but_not_for_long() {
    // With so many partitions, the snapshot shares its own with nothing that is read here.
    let model = Model { schedule: false, warm_write_units: 1e6, ..Model::default() };
    simulate(7, model, async |world| {
        let site = open(&world, &race(&[5], world.now())).await;
        let as_of = site.status().await.body["line"]["as_of"].clone();
        world.exhaust_partition_of("sale#snapshot");
        seconds(1).await;
        let operator = world.operator();
        let sale = operator.sale(&SALE.parse().unwrap()).await.unwrap();
        operator.store.change_sale(sale, |sale| Some(sale.paused())).await.unwrap();
        let status = site.status().await;
        assert_eq!((status.brief(), &status.body["line"]["as_of"]), ((200, "paused"), &as_of));
        seconds(2).await;
        assert_eq!(site.status().await.status, 503);
    });
}

#[test]
fn a_renewal_that_is_throttled_is_tried_again() {
    unscheduled(async |world| {
        let site = open(&world, &race(&[5], world.now())).await;
        winner(&site, 1).await;
        seconds(5).await;
        strike(&world, Fault::Throttle, 7, |call| call.subject() == "stock");
        assert_eq!(site.status().await.body["items"][0]["left"], 4);
    });
}

#[test]
fn a_table_that_keeps_failing_is_not_asked_by_every_request() {
    unscheduled(async |world| {
        let site = open(&world, &race(&[5], world.now())).await;
        strike(&world, Fault::Throttle, u32::MAX, |_| true);
        for _ in 0..500 {
            assert_eq!(site.status().await.status, 503);
        }
        assert!(world.usage().injected_faults < REFRESHING as u64);
        world.interfere(|_| None);
        seconds(1).await;
        assert_eq!(site.status().await.status, 200);
    });
}

#[test]
fn no_stale_status_is_served_after_an_idle_spell() {
    unscheduled(async |world| {
        let site = open(&world, &race(&[5], world.now())).await;
        assert_eq!(site.status().await.body["items"][0]["left"], 5);
        winner(&site, 1).await;
        seconds(600).await;
        assert_eq!(site.status().await.body["items"][0]["left"], 4);
    });
}
