//! Never oversold, and no order lost.

use crate::support::*;

async fn rush(buyers: &[Buyer], quantity: u32) -> Vec<Answer> {
    let urls = join_all(buyers.iter().map(|buyer| buyer.order_url("a"))).await;
    join_all(
        buyers.iter().zip(&urls).map(|(buyer, url)| persist(move || buyer.post(url, quantity))),
    )
    .await
}

#[test]
fn a_crowd_at_once_gets_exactly_the_stock() {
    story(async |world| {
        let site = open(&world, &race(&[4], world.now())).await;
        let answers = rush(&crowd(&site, 0..120).await, 1).await;
        assert_eq!(count(&answers, 202), 4);
        assert_eq!(
            answers.iter().filter(|answer| answer.brief() == (409, "all_held")).count(),
            116
        );
        until("the orders", || books(&world), |books| *books == [0, 0, 4, 0]).await;
    });
}

#[test]
fn one_order_sent_fifty_times_at_once_is_one_order() {
    story(async |world| {
        let site = open(&world, &race(&[100], world.now())).await;
        let answers = rush(&vec![site.entered(1).await; 50], 2).await;
        assert_eq!((count(&answers, 202), count(&answers, 200)), (1, 49));
        assert!(answers.iter().all(|answer| answer.body["id"] == answers[0].body["id"]));
        assert_eq!(books(&world).await[0], 98);
    });
}

#[test]
fn of_two_orders_that_do_not_both_fit_one_wins_and_the_rest_still_sells() {
    let left_over = (0..8).map(|seed| {
        simulate(seed, Model::default(), async |world| {
            let site = open(&world, &race(&[3], world.now())).await;
            let buyers = crowd(&site, 0..3).await;
            let answers = join_all([rush(&buyers[..1], 3), rush(&buyers[1..2], 2)]).await.concat();
            assert_eq!((count(&answers, 202), count(&answers, 409)), (1, 1));
            let left = books(&world).await[0];
            assert!(left == 0 || buyers[2].buy("a", 1).await.status == 202);
            assert_eq!(books(&world).await[0], 0);
            left
        })
    });
    assert_eq!(left_over.collect::<std::collections::BTreeSet<_>>(), [0, 1].into());
}

#[test]
fn the_last_units_are_gathered_from_many_shards() {
    story(async |world| {
        let mut terms = race(&[410], world.now());
        terms.max_per_buyer = 20;
        let site = open(&world, &terms).await;
        // Ten shards of 41, and orders of 13 leave two in each.
        assert_eq!(count(&rush(&crowd(&site, 0..30).await, 13).await, 202), 30);
        let calls = record(&world);
        assert_eq!(rush(&crowd(&site, 30..31).await, 20).await[0].status, 202);
        assert!(lock(&calls).iter().any(|call| call.is_accept() && call.writes().len() == 11));
        assert_eq!(books(&world).await[0], 0);
    });
}

#[test]
fn items_sell_out_apart() {
    story(async |world| {
        let site = open(&world, &race(&[1, 5], world.now())).await;
        let (buyer, order) = winner(&site, 1).await;
        site.pay(&order, "p").await;
        let other = site.entered(2).await;
        until("sold_out", || other.turn("a"), |turn| turn.brief() == (409, "sold_out")).await;
        assert_eq!(site.status().await.brief(), (200, "open"));
        assert_eq!(other.buy("b", 1).await.status, 202);
        assert_eq!(buyer.buy("b", 1).await.body["item"], "a");
    });
}

#[test]
fn a_lost_answer_to_a_committed_transaction_takes_units_once() {
    for (lost, statuses) in [(1, [202, 200]), (3, [503, 200])] {
        story(async |world| {
            let buyer = open(&world, &race(&[9], world.now())).await.entered(1).await;
            strike(&world, Fault::LoseAnswer, lost, Call::is_accept);
            assert_eq!([buyer.buy("a", 2).await.status, buyer.buy("a", 2).await.status], statuses);
            buyer.until_order("unpaid").await;
            assert_eq!(books(&world).await, [7, 0, 2, 0]);
        });
    }
}

#[test]
fn trouble_with_the_table_is_a_prompt_busy_and_never_sold_out() {
    for fault in [Fault::Conflict, Fault::Throttle, Fault::Fail] {
        story(async |world| {
            let buyer = open(&world, &race(&[9], world.now())).await.entered(1).await;
            let url = buyer.order_url("a").await;
            strike(&world, fault, u32::MAX, Call::is_accept);
            let limit = world.after(2);
            assert_eq!(buyer.post(&url, 1).await.brief(), (503, "busy"));
            assert!(world.now() < limit, "in virtual time");
            world.interfere(|_| None);
            assert_eq!(books(&world).await, [9, 0, 0, 0]);
            assert_eq!(buyer.post(&url, 1).await.status, 202);
        });
    }
}

#[test]
fn a_table_that_hangs_gets_our_answer_and_not_the_gateways() {
    story(async |world| {
        let site = open(&world, &race(&[9], world.now())).await;
        let (buyer, order) = winner(&site, 1).await;
        let url = buyer.order_url("a").await;
        world.interfere(|_| Some(Fault::Slow));
        seconds(2).await;
        let answers = [
            site.status().await,
            buyer.post(&url, 1).await,
            buyer.order().await,
            site.pay(&order, "p").await,
        ];
        assert_eq!(answers.each_ref().map(Answer::brief), [(503, "busy"); 4]);
    });
}

#[test]
fn an_order_is_written_though_its_message_never_arrives_and_its_buyer_never_returns() {
    for (fault, status) in [(Fault::KillBefore, 500), (Fault::Fail, 202), (Fault::Drop, 202)] {
        story(async |world| {
            let buyer = open(&world, &race(&[9], world.now())).await.entered(1).await;
            strike(&world, fault, u32::MAX, |call| call.operation == "SendMessage");
            assert_eq!(buyer.buy("a", 1).await.status, status);
            seconds(8).await;
            assert_eq!(books(&world).await, [8, 0, 1, 0]);
        });
    }
}

#[test]
fn a_message_that_comes_again_changes_nothing() {
    story(async |world| {
        let site = open(&world, &race(&[9], world.now())).await;
        let (buyer, order) = winner(&site, 1).await;
        let paid = site.pay(&order, "p").await;
        (0..3).for_each(|_| world.enqueue(order.text("id")));
        seconds(400).await;
        assert_eq!(buyer.order().await.body, paid.body);
        assert_eq!(world.dead_letters(), [""; 0]);
    });
}

#[test]
fn each_order_takes_two_plain_writes_and_an_unreadable_message_fails_alone() {
    unscheduled(async |world| {
        let site = open(&world, &race(&[9], world.now())).await;
        strike(&world, Fault::Drop, 3, Call::is_sqs);
        let orders = rush(&crowd(&site, 0..3).await, 1).await;
        let bad = ["{broken", "sale_000000000000000000000000"];
        let calls = record(&world);
        for body in orders.iter().chain(&orders[..1]).map(|order| order.text("id")).chain(bad) {
            world.enqueue(body);
        }
        seconds(400).await;
        let writes = lock(&calls)
            .iter()
            .map(|call| call.writes().len())
            .filter(|&writes| writes > 0)
            .collect::<Vec<_>>();
        assert_eq!(writes, [1; 6]);
        assert_eq!(books(&world).await, [6, 0, 3, 0]);
        assert_eq!(world.dead_letters(), bad);
    });
}

#[test]
fn nothing_that_a_buyer_does_moves_the_deadline() {
    story(async |world| {
        let site = open(&world, &paying_within(10, race(&[9], world.now()))).await;
        let (mut buyer, order) = winner(&site, 1).await;
        seconds(8).await;
        buyer.enter().await;
        for again in [buyer.buy("a", 3).await, buyer.order().await] {
            assert_eq!((again.status, &again.body), (200, &order.body));
        }
        assert_eq!(buyer.until_order("expired").await.body["pay_by"], order.body["pay_by"]);
        assert_eq!(buyer.buy("a", 1).await.brief(), (200, "expired"));
    });
}

#[test]
fn an_expired_unit_is_on_sale_again_within_five_seconds_on_every_instance() {
    story(async |world| {
        let site = open(&world, &paying_within(20, race(&[1], world.now()))).await;
        let next = site.entered(2).await;
        let url = next.order_url("a").await;
        let (_, order) = winner(&site, 1).await;
        let pay_by: Timestamp = order.text("pay_by").parse().unwrap();
        seconds(5).await;
        while world.after(1) < pay_by {
            assert_eq!(site.status().await.brief(), (200, "all_held"));
            assert_eq!(next.post(&url, 1).await.brief(), (409, "all_held"));
        }
        tokio::time::sleep(
            (pay_by.duration_since(world.now()) + SignedDuration::from_secs(5)).unsigned_abs(),
        )
        .await;
        for _ in 0..4 {
            assert_eq!(site.status().await.brief(), (200, "open"));
        }
        assert_eq!(next.post(&url, 1).await.status, 202);
    });
}

#[test]
fn two_reclaim_runs_and_a_cancel_return_units_once() {
    for head_start in (0..240).step_by(20) {
        unscheduled(async |world| {
            let site = open(&world, &paying_within(1, race(&[2], world.now()))).await;
            let (buyer, _) = winner(&site, 1).await;
            seconds(3).await;
            for world in [world.clone(), world.clone()] {
                tokio::spawn(async move { world.fire("sweep-sales").await });
            }
            tokio::time::sleep(std::time::Duration::from_millis(head_start)).await;
            let cancel = persist(|| buyer.cancel()).await;
            let expected = if cancel.status == 200 { "cancelled" } else { "expired" };
            seconds(2).await;
            assert_eq!(buyer.order().await.text("state"), expected);
            assert_eq!(books(&world).await, [2, 0, 0, 0]);
        });
    }
}

#[test]
fn more_orders_than_a_page_holds_are_all_rescued_expired_and_listed() {
    use futures::TryStreamExt;

    unscheduled(async |world| {
        let mut terms = paying_within(2, race(&[130], world.now()));
        terms.limits.orders_per_second = 100;
        let site = open(&world, &terms).await;
        world.interfere(|call| match call.operation.as_str() {
            "SendMessage" => Some(Fault::Drop),
            "Query" if fastrand::bool() => Some(Fault::Partial),
            _ => None,
        });
        assert_eq!(count(&rush(&crowd(&site, 0..130).await, 1).await, 202), 130);
        assert_eq!(books(&world).await, [0, 130, 0, 0]);
        world.fire("sweep-sales").await;
        assert_eq!(books(&world).await, [130, 0, 0, 0]);
        let pages: Vec<_> = world.operator().store.orders(&terms.id).try_collect().await.unwrap();
        assert_eq!(pages.iter().map(|(orders, _)| orders.len()).sum::<usize>(), 130);
    });
}

#[test]
fn a_shards_orders_expire_together_and_spare_one_that_is_paid_meanwhile() {
    unscheduled(async |world| {
        let mut terms = paying_within(2, race(&[120], world.now()));
        terms.limits.orders_per_second = 10;
        let site = open(&world, &terms).await;
        let mut orders = Vec::new();
        for number in 0..120 {
            orders.push(winner(&site, number).await.1);
        }
        seconds(3).await;

        // The first transaction is held up until the payment has come in.
        let (sent, mut transactions) = tokio::sync::mpsc::unbounded_channel();
        let mut delay = Some(Fault::Slow);
        world.interfere(move |call| {
            call.is_transaction().then(|| sent.send(()).unwrap())?;
            delay.take()
        });
        let payment = async {
            transactions.recv().await;
            site.pay(&orders[0], "p").await
        };
        let (_, paid) = tokio::join!(world.fire("sweep-sales"), payment);
        assert_eq!(paid.brief(), (200, "paid"));
        assert_eq!(books(&world).await, [119, 0, 0, 1]);
        assert!(transactions.len() < 10, "{} transactions", transactions.len());
    });
}

#[test]
fn of_two_runs_that_meet_a_backlog_one_works_and_the_other_takes_over_if_it_dies() {
    for fault in [None, Some(Fault::KillBefore)] {
        unscheduled(async |world| {
            let mut terms = paying_within(2, race(&[100], world.now()));
            terms.limits.orders_per_second = 10;
            let site = open(&world, &terms).await;
            for number in 0..100 {
                winner(&site, number).await;
            }
            seconds(3).await;
            let before = world.usage().write_units["orders"];
            fault.inspect(|&fault| strike(&world, fault, 1, Call::is_transaction));
            tokio::join!(world.fire("sweep-sales"), world.fire("sweep-sales"));
            assert_eq!(books(&world).await, [100, 0, 0, 0]);
            // An order takes two units in the table and one in the index.
            assert!(world.usage().write_units["orders"] - before < 320.0);
        });
    }
}

#[test]
fn a_finished_sale_costs_the_schedule_nothing() {
    unscheduled(async |world| {
        let mut terms = paying_within(2, race(&[1], world.now()));
        terms.ends_at = world.after(5);
        winner(&open(&world, &terms).await, 1).await;
        world.fire("sweep-sales").await;
        let calls = record(&world);
        world.fire("sweep-sales").await;
        assert_eq!(lock(&calls).len(), 2, "each run looks for sales, and for overdue refunds");
        assert_eq!(books(&world).await, [1, 0, 0, 0]);
    });
}
