//! `flashsale orders export`.

use std::{fs, io::Read};

use aws_sdk_dynamodb::types::AttributeValue;
use domain::{order::Order, refund::Payment};

use crate::support::*;

const LONG_NUMBER: &str = "4200001234202708011234567890";

/// One paid order that also has a refund due, and one unpaid.
async fn sold() -> Dev {
    let dev = Dev::start("--no-demo").await;
    let mut terms = race(&[5], Timestamp::now());
    terms.items[0].name = "=茅台, \"飞天\"".into();
    dev.apply(&terms).await;
    let (_, order) = winner(&dev.site, 138_000).await;
    dev.site.pay(&order, LONG_NUMBER).await;
    dev.site.pay(&order, "=HYPERLINK(\"https://evil.example\")").await;
    winner(&dev.site, 2).await;
    dev
}

pub fn rows(csv: &str) -> Vec<Value> {
    let mut reader = csv::Reader::from_reader(
        csv.strip_prefix('\u{feff}').expect("Excel needs the mark").as_bytes(),
    );
    reader
        .deserialize::<std::collections::BTreeMap<String, String>>()
        .map(|row| json!(row.unwrap()))
        .collect()
}

#[tokio::test]
async fn jsonl_has_each_order_as_its_buyer_sees_it_with_sub_and_phone() {
    let dev = sold().await;
    assert_eq!(dev.run("orders export sale --format jsonl").await.done().lines().count(), 2);
    let buyer = dev.site.entered(2).await;
    let mut expected = buyer.order().await.body;
    (expected["sub"], expected["phone"], expected["version"]) =
        (buyer.claims()["sub"].clone(), phone(2).into(), 1.into());
    (expected["email"], expected["delivery"]) = (Value::Null, Value::Null);
    assert_eq!(dev.run("orders export sale --format jsonl --state unpaid").await.json(), expected);
    assert_eq!(
        dev.run("orders export sale --format jsonl --refunds").await.json()["payment_id"],
        LONG_NUMBER
    );
}

#[tokio::test]
async fn in_csv_text_stays_text_and_no_digit_is_lost() {
    let dev = sold().await;
    let paid = rows(&dev.run("orders export sale --state paid").await.done());
    assert_eq!(
        Vec::from_iter(
            paid.iter()
                .map(|row| ["phone", "item_name", "payment_id", "amount"].map(|name| &row[name]))
        ),
        [["'+8613800138000", "'=茅台, \"飞天\"", &format!("'{LONG_NUMBER}"), "1499.00"]]
    );
    let refunds = rows(&dev.run("orders export sale --refunds").await.done());
    assert_eq!(
        Vec::from_iter(refunds.iter().map(|row| [&row["payment_id"], &row["reason"]])),
        [["'=HYPERLINK(\"https://evil.example\")", "already_paid"]]
    );
}

#[tokio::test]
async fn in_xlsx_text_is_exactly_itself_and_amounts_are_numbers() {
    let dev = sold().await;
    dev.run("orders export sale --output orders.xlsx").await.done();
    let mut sheet = String::new();
    let mut archive =
        zip::ZipArchive::new(fs::File::open(dev.file("orders.xlsx")).unwrap()).unwrap();
    archive.by_name("xl/worksheets/sheet1.xml").unwrap().read_to_string(&mut sheet).unwrap();
    for text in ["+8613800138000", "=茅台, \"飞天\"", LONG_NUMBER] {
        assert!(sheet.contains(&format!("<t>{text}</t>")), "{text} in {sheet}");
    }
    assert!(sheet.contains("<v>1499</v>") && !sheet.contains("<f>"));
    assert_eq!(sheet.matches("<row ").count(), 3);
}

#[tokio::test]
async fn a_failed_export_leaves_the_earlier_file_and_nothing_else() {
    let dev = sold().await;
    dev.run("orders export sale --output nowhere/orders.csv").await.refused("no such folder");
    dev.run("orders export sale --output orders.xls").await.refused("no format .xls");
    dev.run("orders export sale --output .flashsale").await.refused("not a plain file");
    dev.run("orders export sale --output orders.csv").await.done();
    let whole = fs::read(dev.file("orders.csv")).unwrap();

    let broken = dev.environment.dynamodb().unwrap().put_item().table_name("OrdersTable");
    let text = |text: &str| AttributeValue::S(text.into());
    broken.item("pk", text("sale#orders#ff")).item("sk", text("x")).send().await.unwrap();
    for name in ["orders.csv", "orders.xlsx"] {
        dev.run(&format!("orders export sale --output {name}")).await.refused("cannot be read");
    }
    assert_eq!(fs::read(dev.file("orders.csv")).unwrap(), whole);
    assert_eq!(fs::read_dir(dev.folder.path()).unwrap().count(), 2);
}

#[tokio::test]
async fn a_delivery_address_reaches_the_warehouse_until_the_purge() {
    let dev = Dev::start("--no-demo").await;
    dev.apply(&race(&[1], Timestamp::now())).await;
    let (buyer, _) = winner(&dev.site, 1).await;
    let operator = dev.operator();
    let order =
        operator.order(&operator.sale(&SALE.parse().unwrap()).await.unwrap(), &buyer.phone).await;
    let payment = Payment { payment_id: "p".into(), amount: PRICE, currency: "CNY".into() };
    let address =
        json!({"name": "=Jo", "line1": "1 High St", "postal_code": "01234", "country": "US"});
    let address = serde_json::from_value(address).unwrap();
    let pay = |order: &Order| order.with_payment(&payment, Some(&address), Timestamp::now());
    operator.store.change_order(order.unwrap(), pay).await.unwrap();

    let columns = ["name", "line1", "line2", "postal_code", "country"];
    let exported = async || {
        let row = rows(&dev.run("orders export sale").await.done()).remove(0);
        columns.map(|name| row[format!("delivery_{name}")].clone())
    };
    assert_eq!(exported().await, ["'=Jo", "1 High St", "", "'01234", "US"]);
    assert!(dev.run("orders show sale p").await.done().contains("=Jo, 1 High St, 01234, US"));
    dev.run("sale end sale --yes").await.done();
    dev.run("sale purge sale --yes").await.done();
    assert_eq!(exported().await, [""; 5]);
}
