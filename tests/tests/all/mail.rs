//! What buyers are told by mail.

use domain::terms::Terms;

use crate::support::*;

fn subjects(world: &World) -> Vec<String> {
    world.mails().into_iter().map(|mail| mail.subject).collect()
}

#[test]
fn a_buyer_hears_of_each_step_in_their_language_with_a_link_that_needs_no_login() {
    story_with_services(async |world| {
        let timezone = Some("Europe/Berlin".into());
        let terms = Terms {
            title: "<b>Rare</b>".into(),
            timezone,
            ..paying_within(600, race(&[3], world.now()))
        };
        let site = open(&world, &terms).await;
        let (buyer, order) = winner_with_mail(&site, 1, "de-AT,en;q=0.5").await;
        winner(&site, 2).await;
        seconds(3).await;
        let [mail] = &world.mails()[..] else { panic!("{:?}", world.mails()) };
        assert_eq!(mail.to, "buyer1@example.com");
        assert!(
            mail.text.contains("01.08.2027, 16:10 (Europe/Berlin)")
                && mail.text.contains("1499,00 CNY"),
            "{}",
            mail.text
        );
        assert!(mail.html.contains("lang=\"de\"") && !mail.html.contains("<b>"));
        let (_, rest) = mail.text.split_once("https://sale.example/s/sale#ticket=").unwrap();
        let elsewhere = Buyer { entry: json!({"ticket": rest.lines().next()}), ..site.buyer(9) };
        assert_eq!(elsewhere.order().await.body["id"], order.body["id"]);

        site.pay(&order, "p").await;
        seconds(3).await;
        site.callback(&refund(&order, "p", "r", None)).await;
        winner_with_mail(&site, 3, "it").await.0.until_order("unpaid").await;
        seconds(610).await;
        let mails = world.mails();
        assert_eq!(mails.iter().filter(|mail| mail.to == buyer.claims()["email"]).count(), 3);
        assert_eq!(mails.last().unwrap().subject, "Your order has expired: <b>Rare</b>");
    });
}

#[test]
fn an_address_is_kept_only_if_it_is_verified_and_the_stack_sends_mail() {
    let is_kept = async |world: std::sync::Arc<World>, is_verified: bool| {
        let (site, calls) = (open(&world, &race(&[1], world.now())).await, record(&world));
        claiming(&site, 1, json!({"email": "jo@example.com", "email_verified": is_verified}))
            .enter()
            .await;
        lock(&calls).iter().any(|call| call.body.to_string().contains("jo@example.com"))
    };
    assert!(story_with_services(async |world| is_kept(world, true).await));
    assert!(!story_with_services(async |world| is_kept(world, false).await));
    assert!(!story(async |world| is_kept(world, true).await));
}

#[test]
fn repeats_and_refusals_end_in_one_mail_and_no_address_in_the_log() {
    let (log, ()) = logged(|| {
        story_with_services(async |world| {
            let site = open(&world, &race(&[3], world.now())).await;
            strike(&world, Fault::Repeat, u32::MAX, |call| call.caller == "publish-events");
            for (number, ses) in
                (1..).zip([Endpoint::Answers(400), Endpoint::Hangs, Endpoint::Works])
            {
                world.set_ses(ses);
                winner_with_mail(&site, number, "en").await;
                seconds(20).await;
            }
            seconds(200).await;
            assert_eq!(world.mails().len(), 3);
        });
    });
    assert!(log.contains("SES refused it") && !log.contains("@example.com"), "{log}");
}

#[test]
fn winners_mail_goes_before_any_other() {
    story_with_services(async |world| {
        let site = open(&world, &race(&[201], world.now())).await;
        let (_, early) = winner_with_mail(&site, 200, "en").await;
        join_all((0..200).map(|number| winner_with_mail(&site, number, "en"))).await;
        seconds(1).await;
        site.pay(&early, "p").await;
        let all = until("all mail", async || subjects(&world), |all| all.len() == 202).await;
        // Those that are being sent just then no longer count as waiting.
        assert!(all.iter().position(|subject| subject.starts_with("Paid")) > Some(170));
    });
}
