//! `flashsale buyers show`, and the report of the same entrants.

use std::fs;

use domain::terms::Terms;

use crate::support::*;

async fn show(dev: &Dev, sale: &str, who: &str) -> Value {
    let ran = dev.run(&format!("buyers show {sale} {who} --json")).await;
    let case: Value = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"));
    assert_eq!(ran.code, Some((case["outcome"] == "never_entered").into()), "{ran:?}");
    case
}

/// Each row is who is looked up, their outcome, and a part of the sentence for them.
async fn expect(dev: &Dev, sale: &str, rows: &[(&str, &str, &str)]) {
    for (who, outcome, words) in rows {
        let case = show(dev, sale, who).await;
        assert!(
            case["outcome"] == *outcome && case["reason"].to_string().contains(words),
            "{who}: {case}"
        );
    }
}

async fn change_blocks(dev: &Dev, action: &str, list: &[&str]) {
    fs::write(dev.file("list.txt"), list.join("\n")).unwrap();
    dev.run(&format!("buyers {action} sale list.txt")).await.done();
}

#[tokio::test]
async fn each_entrant_of_a_draw_has_their_own_reason_and_the_report_counts_them_even_when_purged() {
    let dev = Dev::start("--no-demo").await;
    let (site, now) = (&dev.site, Timestamp::now());
    let monday = Terms { id: "monday".parse().unwrap(), ..race(&[5], now) };
    let mut terms = draw(&[2, 1], now + SignedDuration::from_mins(30));
    terms.eligibility.not_winners_of = vec![monday.id.clone()];
    dev.apply(&monday).await;
    dev.apply(&terms).await;

    let hopefuls = wishing(site, 0..7, 1).await;
    site.entered(20).await;
    site.entered_for(21, "a", 1).await.withdraw().await;
    site.entered_for(22, "b", 1).await;
    let kept_out = wishing(site, 23..27, 1).await;
    change_blocks(&dev, "block", &[&phone(23), "user-24", &phone(25), &phone(27)]).await;
    for number in [26, 28] {
        site.pay(&winner(&site.about("monday"), number).await.1, &format!("m{number}")).await;
    }
    expect(&dev, "sale", &[(&phone(0), "awaiting_draw", "for Item a, and the draw has yet")]).await;

    terms.items.pop();
    terms.starts_at = Timestamp::now();
    dev.apply(&terms).await;
    let line = in_line(hopefuls).await;
    site.pay(&line[0].until_order("unpaid").await, "pay-0").await;
    line[1].until_order("unpaid").await;
    change_blocks(&dev, "block", &[&line[2].phone]).await;
    line[1].cancel().await;
    let third = line[3].until_order("unpaid").await;
    change_blocks(&dev, "unblock", &[&line[2].phone, &phone(25)]).await;
    line[6].withdraw().await;
    line[6].wish("a", 1).await;
    site.entered_for(30, "a", 1).await;
    expect(
        &dev,
        "sale",
        &[
            (&line[0].phone, "paid", "You won 1 × Item a, and paid 1499.00 CNY on"),
            (&line[1].phone, "cancelled", "cancelled before it was paid"),
            (&line[2].phone, "passed_over", "when the line reached you"),
            (&line[3].phone, "unpaid", "to pay 1499.00 CNY"),
            (
                &line[4].phone,
                "waiting",
                "number 5 of 7 in line for Item a; the line has got to number 4",
            ),
            (&line[6].phone, "latecomer", "given up or lost your place"),
            (&phone(20), "no_wish", "chose no item"),
            (&phone(21), "withdrawn", "withdrew"),
            (&phone(22), "item_removed", "taken out of the sale"),
            (&phone(23), "blocked", "excluded you"),
            (&phone(24), "blocked", "excluded you"),
            (&phone(25), "left_out", "not in the draw"),
            (&phone(26), "earlier_winner", "winner of an earlier one"),
            (&phone(27), "never_entered", "excluded you"),
            (&phone(28), "never_entered", "winner of an earlier one"),
            (&phone(29), "never_entered", "We have no entry"),
            (&phone(30), "latecomer", "too late for the draw, and it has not reached you yet"),
        ],
    )
    .await;

    site.pay(&third, "pay-3").await;
    dev.run("sale end sale --yes").await.done();
    let loser = show(&dev, "sale", &line[5].sub).await;
    assert_eq!(
        [&loser["entry"]["place"], &loser["line"], &loser["order"]],
        [&json!(5), &json!({"length": 7, "reached": 4}), &Value::Null]
    );
    let report = async || {
        let mut sale = dev.run("sale report sale --json").await.json()["sales"][0].take();
        sale["as_of"].take();
        sale
    };
    let before = report().await;
    assert_eq!(
        before["outcomes"],
        json!({
            "paid": 2, "cancelled": 1, "passed_over": 1, "not_reached": 2, "latecomer": 2,
            "no_wish": 1, "withdrawn": 1, "item_removed": 1, "blocked": 2, "left_out": 1,
            "earlier_winner": 1,
        })
    );
    assert_eq!([&before["entered"], &before["wanting"], &before["orders"]], [15, 9, 3]);
    assert_eq!(
        before["items"][0]["rounds"],
        json!([{"units_ordered": 2, "units_paid": 1}, {"units_ordered": 1, "units_paid": 1}])
    );
    assert_eq!(before["draw"]["seed"], site.draw("").await.body["seed"]);

    dev.run("sale purge sale --yes").await.done();
    assert_eq!(report().await, before);
    dev.run(&format!("buyers show sale {}", line[0].phone)).await.refused("purged");
    expect(
        &dev,
        "sale",
        &[
            (line[5].entry_id(), "not_reached", "number 6 of 7 in line for Item a, and by the end"),
            (kept_out[1].entry_id(), "blocked", "excluded you"),
        ],
    )
    .await;
    let purged = show(&dev, "sale", "pay-3").await;
    assert_eq!([&purged["entry"]["place"], &purged["entry"]["phone"]], [&json!(3), &Value::Null]);
}

#[tokio::test]
async fn a_race_and_a_draw_that_never_was_have_their_own_reasons() {
    let dev = Dev::start("--no-demo").await;
    let (site, now) = (&dev.site, Timestamp::now());
    dev.apply(&paying_within(1, race(&[5], now))).await;
    dev.apply(&Terms {
        id: "off".parse().unwrap(),
        ..draw(&[1], now + SignedDuration::from_hours(1))
    })
    .await;
    site.about("off").entered_for(1, "a", 1).await;
    let buyers = crowd(site, 1..3).await;
    buyers[0].buy("a", 2).await;
    buyers[0].until_order("expired").await;
    site.pay(&buyers[0].order().await, "late").await;
    dev.run("sale end off --yes").await.done();

    expect(&dev, "off", &[(&phone(1), "not_drawn", "ended before its draw")]).await;
    expect(
        &dev,
        "sale",
        &[
            (&phone(1), "expired", "You got an order for 2 × Item a, but the order expired"),
            (
                "late",
                "expired",
                "; 2998.00 CNY from a payment that came too late is still to be refunded.",
            ),
            (&phone(2), "no_order", "first come, first served"),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_buyer_is_found_by_each_kind_of_id_and_never_mistaken_for_another() {
    let dev = Dev::start("--no-demo").await;
    dev.apply(&race(&[5], Timestamp::now())).await;
    let (buyer, order) = winner(&dev.site, 138_000).await;
    for payment_id in ["first", "second", "user-2"] {
        dev.site.pay(&order, payment_id).await;
    }
    let other = dev.site.entered(2).await;
    for (who, by) in [
        ("138-0013-8000", "phone"),
        (&buyer.sub, "shop_id"),
        (&buyer.entry_id().to_uppercase(), "entry_id"),
        (order.text("id"), "order_id"),
        ("first", "payment_id"),
        ("second", "payment_id"),
    ] {
        let case = show(&dev, "sale", who).await;
        assert_eq!(
            [&case["found_by"], &case["entry"]["entry_id"], &case["order"]["id"]],
            [by, buyer.entry_id(), order.text("id")]
        );
    }

    let several = dev.run("buyers show sale user-2").await;
    several.refused(&format!("{} (by payment id)", order.text("id")));
    let offered = several.err.split(' ').find(|word| word.starts_with("sale_")).unwrap();
    assert_eq!(show(&dev, "sale", offered).await["entry"]["entry_id"], other.entry_id());
    dev.run("orders cancel sale user-2 --yes").await.refused("several buyers");
    dev.run("buyers show sale jo@example.com").await.refused("tells buyers apart by phone");
}
