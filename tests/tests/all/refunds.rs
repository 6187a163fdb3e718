//! Refunds, as the shop reports them.

use crate::support::*;

fn types(world: &World) -> Vec<String> {
    world.events().iter().map(|event| event["type"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_refund_closes_what_was_due_once() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let (_, order) = winner(&site, 1).await;
        let made = refund(&order, "second", "r", None);
        assert_eq!(site.callback(&made).await.brief(), (503, "busy"));
        site.pay(&order, "first").await;
        site.pay(&order, "second").await;
        let answer = site.callback(&made).await;
        let closed = &answer.body["refunds_due"][0];
        assert!(
            answer.brief() == (200, "paid")
                && closed["refund_id"] == "r"
                && closed["refunded_at"].is_string()
        );
        seconds(2).await;
        assert_eq!(site.callback(&made).await.body, answer.body);
        seconds(2).await;
        assert_eq!(types(&world), ["order.placed", "order.paid", "refund.due", "refund.made"]);
    });
}

#[test]
fn refunding_the_payment_itself_gives_the_unit_to_the_next_in_line_and_a_part_does_not() {
    story(async |world| {
        let site = open(&world, &draw(&[1], world.after(5))).await;
        let line = in_line(wishing(&site, 0..2, 1).await).await;
        let order = line[0].until_order("unpaid").await;
        site.pay(&order, "p").await;
        let part = site.callback(&refund(&order, "p", "postage", Some(500))).await;
        assert!(part.brief() == (200, "paid") && part.body["partial_refunds"][0]["amount"] == 500);
        assert_eq!(ordered(&line).await, [1, 0]);

        assert_eq!(
            site.callback(&refund(&order, "p", "r", None)).await.brief(),
            (200, "cancelled")
        );
        line[1].until_order("unpaid").await;
        let told = types(&world);
        assert!(told.contains(&"refund.made".into()) && !told.contains(&"refund.due".into()));
    });
}

#[test]
fn an_order_takes_twenty_refunds_due_and_can_still_be_paid() {
    story(async |world| {
        let site = open(&world, &race(&[1], world.now())).await;
        let (_, order) = winner(&site, 1).await;
        let mut answers = Vec::new();
        for number in 0..730 {
            let mut short = payment(&order, &format!("{number:0255}"));
            short["data"]["amount"] = 1.into();
            answers.push(site.callback(&short).await);
        }
        assert_eq!([count(&answers, 200), count(&answers, 400)], [20, 710]);
        assert_eq!(site.pay(&order, "right").await.brief(), (200, "paid"));
    });
}

#[test]
fn only_a_refund_that_stays_due_raises_the_alarm_and_none_keeps_a_sale_from_settling() {
    let alarm_after_a_day = |is_made: bool| {
        let (log, ()) = logged(|| {
            unscheduled(async |world| {
                let terms =
                    domain::terms::Terms { ends_at: world.after(30), ..race(&[1], world.now()) };
                let site = open(&world, &terms).await;
                let (_, order) = winner(&site, 1).await;
                site.pay(&order, "first").await;
                site.pay(&order, "second").await;
                seconds(100).await;
                world.fire("sweep-sales").await;
                assert!(world.operator().sale(&terms.id).await.unwrap().settled);
                if is_made {
                    site.callback(&refund(&order, "second", "r", None)).await;
                }
                seconds(86_400).await;
                world.fire("sweep-sales").await;
            });
        });
        log.matches("RefundsOverdue").count()
    };
    assert_eq!([false, true].map(alarm_after_a_day), [1, 0]);
}
