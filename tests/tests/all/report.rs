//! Money in `sale report`, `audit`, the exports and a purge, and the report as a page.

use std::fs;

use domain::terms::Terms;

use crate::{export::rows, support::*};

async fn refund(dev: &Dev, order: &Answer, payment_id: &str, amount: Option<u64>) {
    let refund_id = format!("re-{payment_id}-{}", amount.unwrap_or(0));
    let data = json!({"order_id": order.text("id"), "payment_id": payment_id, "refund_id": refund_id, "amount": amount});
    assert_eq!(
        dev.site.callback(&json!({"type": "refund.succeeded", "data": data})).await.status,
        200
    );
}

/// One order that keeps `pay-kept` less 100, has refunded `pay-back`, and owes `pay-due` less 900
/// and a payment in dollars.
async fn with_refunds() -> (Dev, Answer) {
    let dev = Dev::start("--no-demo").await;
    dev.apply(&Terms { title: "<script>".into(), ..race(&[5], Timestamp::now()) }).await;
    let (_, order) = winner(&dev.site, 138_000).await;
    for payment_id in ["pay-kept", "pay-back", "pay-due"] {
        dev.site.pay(&order, payment_id).await;
    }
    let mut dollars = payment(&order, "pay-dollars");
    (dollars["data"]["currency"], dollars["data"]["amount"]) = ("usd".into(), 500.into());
    dev.site.callback(&dollars).await;
    for (payment_id, amount) in
        [("pay-kept", Some(100)), ("pay-back", None), ("pay-due", Some(900))]
    {
        refund(&dev, &order, payment_id, amount).await;
    }
    (dev, order)
}

#[tokio::test]
async fn the_report_and_the_audit_balance_each_currency_by_itself() {
    let (dev, _) = with_refunds().await;
    let report = dev.run("sale report sale --json").await.json()["sales"][0].take();
    let audit = dev.run("audit sale --json").await.json();
    for figures in [&report, &audit] {
        assert_eq!(
            figures["money"],
            json!({"received": 3 * PRICE, "kept": PRICE - 100, "refunded": PRICE + 1000, "refunds_due": PRICE - 900})
        );
        assert_eq!(
            figures["other_currencies"],
            json!({"USD": {"received": 500, "kept": 0, "refunded": 0, "refunds_due": 500}})
        );
    }
    assert_eq!(audit["refunds_due"], 2);

    dev.site.pay(&winner(&dev.site, 2).await.1, "pay-kept").await;
    assert!(
        dev.run("audit sale").await.done().contains("Several orders have the payment pay-kept")
    );
}

#[tokio::test]
async fn only_what_is_still_due_is_listed_and_holds_up_a_purge() {
    let (dev, order) = with_refunds().await;
    let due = rows(&dev.run("orders export sale --refunds").await.done());
    assert_eq!(
        Vec::from_iter(
            due.iter().map(|row| ["payment_id", "amount", "refunded"].map(|name| &row[name]))
        ),
        [["pay-due", "1490.00", "9.00"], ["pay-dollars", "5.00", "0.00"]]
    );
    let all = rows(&dev.run("orders export sale").await.done());
    assert_eq!([&all[0]["refunds_due"], &all[0]["refunded"]], ["2", "1509.00"]);
    let shown = dev.run("orders show sale pay-due").await.done();
    for line in [
        "1.00 CNY of pay-kept as re-pay-kept-100, on ",
        "1499.00 CNY for pay-back (already_paid) as re-pay-back-0, on ",
        "Refund due     1490.00 CNY for pay-due (already_paid)\n",
    ] {
        assert!(shown.contains(line), "{line} in {shown}");
    }

    dev.run("sale end sale --yes").await.done();
    dev.run("sale purge sale --yes").await.refused("still due: 2");
    refund(&dev, &order, "pay-due", None).await;
    dev.run("sale purge sale --yes").await.refused("still due: 1");
    assert_eq!(
        dev.run("buyers export sale --refunds --json").await.json()["phone"],
        phone(138_000)
    );
    assert_eq!(dev.run("sale purge sale --yes --refunds-settled --json").await.json()["erased"], 1);
    refund(&dev, &order, "pay-dollars", None).await;
    for export in ["orders", "buyers"] {
        assert_eq!(dev.run(&format!("{export} export sale --refunds --json")).await.done(), "");
    }
}

#[tokio::test]
async fn a_weeks_report_is_one_page_with_nothing_personal_and_nothing_that_runs() {
    let (dev, order) = with_refunds().await;
    let start = Timestamp::now() + SignedDuration::from_hours(1);
    dev.apply(&Terms { id: "next".parse().unwrap(), ..draw(&[7], start) }).await;
    let entrant = dev.site.about("next").entered_for(1, "a", 1).await;
    dev.run("sale report sale typo --output week.html").await.refused("there is no sale typo");
    assert_eq!(dev.run("sale report sale --output sale.toml").await.code, Some(2));
    assert!(!dev.file("week.html").exists());

    let summary = dev.run("sale report next sale sale --output week.html").await.done();
    let json = dev.run("sale report next sale --json").await.json();
    let page = fs::read_to_string(dev.file("week.html")).unwrap();
    for text in [&summary, &page] {
        for part in ["2 sales", "1 of 12", "1,498.00 CNY", "The funnel", "It has not been drawn."] {
            assert!(text.contains(part), "{part} in {text}");
        }
    }
    assert_eq!([&json["sales"][0]["id"], &json["sales"][1]["id"]], ["sale", "next"]);
    assert_eq!(json["sales"][1]["draw"]["secret"], Value::Null);
    for personal in ["13800138000", "user-", "pay-", order.text("id"), entrant.entry_id()] {
        assert!(![&summary, &page, &json.to_string()].iter().any(|text| text.contains(personal)));
    }
    assert!(!["<script", "src=", "href=", "url("].iter().any(|part| page.contains(part)));
}
