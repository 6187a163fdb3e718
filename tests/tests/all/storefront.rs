//! The page as the server sends it. What it does in a browser is tested in `tests/browser`.

use domain::page::{Page, Review};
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
            policy.starts_with("default-src 'none'; script-src 'self';")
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
        assert_eq!(site.get("/assets/000000000000/page.js").await.status, 404);
    });
}
