//! The page as the server sends it. What it does in a browser is tested in `tests/browser`.

use domain::{
    entry_counts::CROWD,
    page::{Page, Review},
    terms::Terms,
};
use operator::new_key;

use crate::support::*;

#[test]
fn the_operators_text_stays_text_under_a_strict_policy() {
    story(async |world| {
        let hostile = "\"><script>alert(1)</script>";
        let mut terms = race(&[5, 5], world.now());
        (terms.title, terms.items[0].name) = (hostile.into(), hostile.into());
        let page = Page {
            description: format!("{hostile}\n\n**bold** [link](javascript:alert(1))"),
            reviews: vec![Review { author: hostile.into(), text: hostile.into() }],
            images: [(terms.items[0].id.clone(), format!("https://shop.example/{hostile}"))].into(),
            ..Page::default()
        };
        world.operator().apply(&terms, &page, &new_key()).await.unwrap();
        let answer = world.site().watched(crate::openapi::check).get("/s/sale").await;
        let html = answer.body.as_str().unwrap();
        assert!(html.contains("<strong>bold</strong> link") && html.contains("alert(1)"));
        assert!(!html.contains("<script>") && !html.contains("javascript:"), "{html}");
        let policy = answer.headers["content-security-policy"].to_str().unwrap();
        assert!(
            policy.starts_with("default-src 'none'; script-src 'self' 'sha256-")
                && !policy.contains("unsafe")
        );
    });
}

#[test]
fn the_page_is_cacheable_and_its_assets_are_immutable() {
    story(async |world| {
        let site = open(&world, &race(&[5], world.now())).await;
        winner(&site, 1).await;
        seconds(3).await;
        let page = site.get("/s/sale").await;
        assert_eq!(page.headers["cache-control"], "public, max-age=10");
        let html = page.body.as_str().unwrap();
        assert!(html.contains("1 ordered") && html.contains("1499.00 CNY"));

        let assets: Vec<_> = html.split('"').filter(|part| part.starts_with("/assets/")).collect();
        assert!(assets.len() > 3);
        for asset in assets {
            assert_eq!(
                site.get(asset).await.headers["cache-control"],
                "public, max-age=31536000, immutable"
            );
        }
        assert_eq!(site.get("/assets/000000000000/page-en.js").await.status, 404);
    });
}

#[test]
fn the_list_of_sales_shows_fifty_that_are_listed() {
    unscheduled(async |world| {
        for number in 0..60 {
            let id = format!("sale-{number}").parse().unwrap();
            let terms = Terms { id, ..race(&[5], world.after(600 + number)) };
            let page = Page { is_unlisted: number < 5, ..Page::default() };
            world.operator().apply(&terms, &page, &new_key()).await.unwrap();
        }
        let list = world.site().get("/").await;
        let html = list.body.as_str().unwrap();
        assert_eq!(html.matches("href=\"/s/").count(), 50);
        assert!(html.contains("/s/sale-5\"") && !html.contains("/s/sale-4\""));
    });
}

#[test]
fn a_failing_or_hanging_table_gives_a_page_that_tries_again() {
    story(async |world| {
        let site = open(&world, &race(&[5], world.now())).await;
        for fault in [Fault::Throttle, Fault::Slow] {
            strike(&world, fault, u32::MAX, |call| call.caller == "storefront");
            let page = site.get("/s/sale").await;
            assert!(page.status == 503 && page.headers.contains_key("refresh"));
            assert!(page.body.as_str().unwrap().contains("This page is very busy"));
            seconds(2).await;
        }
    });
}

#[test]
fn once_a_sale_has_settled_its_page_brings_the_status() {
    story(async |world| {
        let terms = Terms { ends_at: world.after(10), ..race(&[5], world.now()) };
        let site = open(&world, &terms).await;
        let has_status = |page: &Answer| page.body.as_str().unwrap().contains("data-status=");
        assert!(!has_status(&site.get("/s/sale").await));
        until("the status", || site.get("/s/sale"), has_status).await;
    });
}

#[test]
fn a_crowds_page_brings_the_status_and_after_the_draw_the_record() {
    story(async |world| {
        let site = open(&world, &draw(&[1], world.after(30))).await;
        let brings = |page: &Answer| {
            ["data-status=", "data-record="].map(|it| page.body.as_str().unwrap().contains(it))
        };
        // Slowly enough that each is counted.
        for first in (1..CROWD).step_by(100) {
            wishing(&site, first..CROWD.min(first + 100), 1).await;
            seconds(1).await;
        }
        seconds(3).await;
        assert_eq!(brings(&site.get("/s/sale").await), [false, false]);
        wishing(&site, 0..1, 1).await;
        until("the status", || site.get("/s/sale"), |page| brings(page) == [true, false]).await;

        site.until_state("all_held").await;
        let page = until("the record", || site.get("/s/sale"), |it| brings(it) == [true; 2]).await;
        let seed = site.get("/api/sales/sale/draw").await.text("seed").to_owned();
        assert!(page.body.as_str().unwrap().contains(&seed));
    });
}

#[test]
fn apply_counts_the_entrants_whose_choice_an_edit_touches() {
    story(async |world| {
        let terms = draw_of_pairs(&[5, 5], world.after(600));
        let site = open(&world, &terms).await;
        wishing(&site, 0..3, 1).await;
        site.entered_for(3, "b", 2).await;
        let touched = async |edit: fn(&mut Terms)| {
            let mut edited = terms.clone();
            edit(&mut edited);
            world.operator().entrants_touched_by(&edited).await.unwrap()
        };
        assert_eq!(touched(|terms| terms.items[0].price += 1).await, 3);
        assert_eq!(touched(|terms| terms.items[1].name.push('!')).await, 1);
        assert_eq!(touched(|terms| terms.max_per_buyer = 1).await, 1);
        assert_eq!(touched(|terms| terms.currency = domain::money::Currency::JPY).await, 4);
        assert_eq!(touched(|terms| terms.items[0].stock += 1).await, 0);
    });
}
