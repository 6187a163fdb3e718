//! Who counts as one buyer, and what a login's token has to say.

use domain::{contact::Identity, terms::Terms};

use crate::support::*;

async fn going_by(world: &std::sync::Arc<World>, identity: Identity) -> Site {
    open(world, &Terms { identity, ..draw(&[5], world.after(5)) }).await
}

#[test]
fn spellings_of_a_number_that_reach_one_phone_are_one_buyer() {
    story(async |world| {
        let site = open(&world, &draw(&[1], world.after(60))).await;
        let pairs = [
            ["+541166773399", "+5491166773399"],
            ["+5215562000000", "+525562000000"],
            ["+551187654321", "+5511987654321"],
            ["+1 (604) 555-1234;ext=5678", "+16045551234"],
            // No table has this range.
            ["+8615400000000", "154 0000 0000"],
        ];
        for (number, spellings) in (0..).step_by(2).zip(pairs) {
            let [mut one, mut other] = [0, 1].map(|index| Buyer {
                phone: spellings[index as usize].into(),
                ..site.buyer(number + index)
            });
            assert_eq!(
                [one.enter().await.status, other.enter().await.status],
                [200; 2],
                "{spellings:?}"
            );
            assert_eq!(one.entry_id(), other.entry_id(), "{spellings:?}");
        }
    });
}

#[test]
fn a_numeric_sub_and_a_flag_in_quotes_are_accepted() {
    story(async |world| {
        let site = open(&world, &draw(&[1], world.after(60))).await;
        let mut number = claiming(&site, 1, json!({"sub": 42, "phone_number_verified": "true"}));
        let mut text = claiming(&site, 2, json!({"sub": "42"}));
        assert_eq!([number.enter().await.status, text.enter().await.status], [200; 2]);
        assert_eq!(number.entry_id(), text.entry_id());
    });
}

#[test]
fn each_refusal_of_a_token_names_its_cause() {
    story(async |world| {
        let site = open(&world, &Terms { phone_region: None, ..draw(&[1], world.after(60)) }).await;
        for (claims, status, cause) in [
            (json!({"aud": "other"}), 401, "aud"),
            (json!({"iss": "other"}), 401, "iss"),
            (json!({"exp": 1}), 401, "expired"),
            (json!({"phone_number_verified": null}), 403, "no phone_number_verified"),
            (json!({"phone_number": "13800138000"}), 403, "no phone_region"),
        ] {
            let answer = claiming(&site, 1, claims).enter().await;
            assert!(answer.status == status && answer.text("detail").contains(cause), "{answer:?}");
        }
    });
}

#[test]
fn spellings_of_an_address_are_one_buyer_and_the_order_has_it_as_given() {
    story(async |world| {
        let site = going_by(&world, Identity::Email).await;
        let enter = async |number, email: &str| {
            let claims = json!({"email": email, "email_verified": true, "phone_number": null});
            claiming(&site, number, claims).enter_for("a", 1).await.text("entry_id").to_owned()
        };
        let jo = enter(1, "jo+2@example.com").await;
        assert_eq!(enter(2, "Jo@Example.com").await, jo);
        assert_ne!(enter(3, "j.o@example.com").await, jo);
        assert_eq!(enter(4, "j.o@gmail.com").await, enter(5, "jo@googlemail.com").await);

        let mut unverified =
            claiming(&site, 6, json!({"email": "al@example.com", "email_verified": false}));
        assert_eq!(unverified.enter().await.brief(), (403, "email_not_verified"));
        assert_eq!(site.buyer(7).enter().await.brief(), (403, "email_not_verified"));

        until_drawn(&site).await;
        seconds(5).await;
        let events = world.events();
        let mut addresses: Vec<_> =
            events.iter().filter_map(|event| event["data"]["email"].as_str()).collect();
        addresses.sort_unstable();
        assert_eq!(addresses, ["Jo@Example.com", "j.o@example.com", "jo@googlemail.com"]);
        assert!(events.iter().all(|event| event["data"]["phone"].is_null()));

        let operator = world.operator();
        let sale = operator.sale(&SALE.parse().unwrap()).await.unwrap();
        assert_eq!(
            operator.order(&sale, "JO+x@example.com").await.unwrap().contact.unwrap().sub,
            "user-2"
        );
    });
}

#[test]
fn a_sale_by_account_needs_no_contact_and_keeps_none() {
    story(async |world| {
        let site = going_by(&world, Identity::Account).await;
        let mut buyers = [
            claiming(&site, 1, json!({"phone_number": null})),
            Buyer { phone: phone(9), ..site.buyer(2) },
            site.buyer(9),
        ];
        for buyer in &mut buyers {
            assert_eq!(buyer.enter_for("a", 1).await.status, 200);
        }
        until_drawn(&site).await;
        assert_eq!(ordered(&buyers).await, [1; 3]);
        let events = world.events();
        assert_eq!(events.iter().filter(|event| event["type"] == "order.placed").count(), 3);
        assert!(!json!(events).to_string().contains("+86"));
    });
}

#[tokio::test]
async fn a_trusted_login_needs_no_flag_but_one_that_says_no_still_counts() {
    let settings = [(runtime::settings::TRUST_CONTACT, "true".to_owned())].into();
    let dev = Dev::start_in(tempfile::TempDir::new().unwrap(), "--no-demo", &settings).await;
    dev.apply(&race(&[1], Timestamp::now())).await;
    for (flag, status) in [(Value::Null, 200), (json!(false), 403)] {
        let mut buyer = claiming(&dev.site, 1, json!({"phone_number_verified": flag}));
        assert_eq!(buyer.enter().await.status, status);
    }
}
