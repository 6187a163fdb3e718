//! 3,000 buyers over HTTP, in a draw and in a race.

use std::fs;

use crate::support::*;

async fn rehearse(admission: &str) -> (Value, String) {
    let _machine = MACHINE.lock().await;
    let folder = tempfile::TempDir::new().unwrap();
    let sale =
        include_str!("../../fixtures/crowd.toml").replace("\"draw\"", &format!("\"{admission}\""));
    fs::write(folder.path().join("s.toml"), sale.replace("A scarce", "<script>")).unwrap();
    let arguments =
        "rehearse s.toml --buyers 3000 --item scarce --seconds 120 --report r.html --json";
    let outcome = Ran::of(&mut flashsale(folder.path(), arguments)).await.json();
    assert_eq!(
        (&outcome["audit"]["ok"], &outcome["audit"]["items"][0]["paid"]),
        (&json!(true), &json!(150))
    );
    (outcome, fs::read_to_string(folder.path().join("r.html")).unwrap())
}

fn scripts_share(outcome: &Value) -> f64 {
    let [scripts, people, absent] =
        ["scripts", "people", "absent"].map(|group| outcome[group]["won"].as_f64().unwrap());
    scripts / (scripts + people + absent)
}

#[tokio::test]
async fn in_a_draw_scripts_win_about_their_share() {
    let (outcome, report) = rehearse("draw").await;
    // Their share is 10%, and the luck of the draw moves it by 2 points.
    assert!((0.01..0.21).contains(&scripts_share(&outcome)), "{outcome}");
    assert!(
        outcome["absent"]["won"].as_u64().unwrap() > 10 && outcome["order_attempts"] == 0,
        "{outcome}"
    );
    for part in ["The funnel", "<polyline", "Who won", "Latency"] {
        assert!(report.contains(part));
    }
    assert!(!report.contains("<script") && !report.contains("http"));
}

#[tokio::test]
async fn in_a_race_scripts_win_most() {
    let (outcome, _) = rehearse("first_come").await;
    assert!(scripts_share(&outcome) > 0.5, "{outcome}");
}

/// A draw with one item, of this stock.
async fn small(stock: u32, arguments: &str) -> (Value, String) {
    let _machine = MACHINE.lock().await;
    let folder = tempfile::TempDir::new().unwrap();
    let sale = format!(
        "id = 's'\ntitle = 'S'\nstarts_at = 2099-01-01T00:00:00Z\nends_at = 2099-01-02T00:00:00Z\n\
         currency = 'CNY'\nitems = [{{id = 'a', name = 'A', price = 1, stock = {stock}}}]"
    );
    fs::write(folder.path().join("s.toml"), sale).unwrap();
    let arguments = format!("rehearse s.toml --json {arguments}");
    let outcome = Ran::of(&mut flashsale(folder.path(), &arguments)).await.json();
    (outcome, fs::read_to_string(folder.path().join("rehearsal.html")).unwrap())
}

#[tokio::test]
async fn one_that_is_cut_off_says_so_and_its_figures_agree() {
    let (outcome, report) = small(60, "--buyers 200 --seconds 1").await;
    let sale = &outcome["sales"][0];
    let won: u64 = ["scripts", "people", "absent"]
        .map(|group| outcome[group]["won"].as_u64().unwrap())
        .iter()
        .sum();
    assert_eq!([&sale["orders"], &outcome["audit"]["orders"]], [won; 2]);
    let paid = [
        &outcome["orders_paid"],
        &outcome["timeline"].as_array().unwrap().last().unwrap()["paid"],
        &outcome["audit"]["items"][0]["paid"],
        &sale["items"][0]["units_paid"],
    ];
    assert_eq!(paid, [sale["money"]["kept"].as_u64().unwrap() / 100; 4]);
    assert!(report.contains("raise --seconds") && !report.contains("raise --buyers"));
}

#[tokio::test]
async fn a_crowd_that_is_smaller_than_the_stock_is_pointed_out() {
    let (_, report) = small(100, "--buyers 20").await;
    for part in [
        "it wanted 20 of its 100 units",
        "raise --buyers to about 150",
        "At no time was every unit",
    ] {
        assert!(report.contains(part), "{part}");
    }
}
