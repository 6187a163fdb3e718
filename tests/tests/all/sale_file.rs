//! Sale files as people really type and save them.

use flashsale::sale_file::SaleFile;

use crate::support::*;

const SAMPLE: &str = include_str!("../../fixtures/sale.toml");
const START: &str = "starts_at = 2099-08-01T22:10:00+08:00";

fn read(from: &str, to: &str) -> anyhow::Result<SaleFile> {
    assert!(SAMPLE.contains(from), "{from}");
    SaleFile::parse("sale.toml", &SAMPLE.replace(from, to))
}

#[test]
fn the_sample_means_what_it_says() {
    let SaleFile { terms, page, .. } = read("", "").unwrap();
    assert_eq!(terms.starts_at.to_string(), "2099-08-01T14:10:00Z");
    assert_eq!(
        (terms.items[0].price, terms.items[0].stock, terms.max_per_buyer),
        (149_900, 1000, 2)
    );
    assert_eq!((terms.pay_within.as_secs(), terms.pay_grace.as_secs()), (900, 30));
    assert_eq!((terms.limits.orders_per_second, terms.limits.address_per_minute), (400, 3000));
    assert_eq!(
        (page.description.as_str(), page.reviews[0].author.as_str()),
        ("Two lines\nof Markdown.", "王先生")
    );
}

#[test]
fn other_spellings_give_the_same_sale() {
    let sample = read("", "").unwrap();
    for (from, to) in [
        ("id = \"moutai", "\u{feff}id = \"moutai"),
        ("\n", "\r\n"),
        ("\"CNY\"", "\"cny\""),
        ("\"CN\"", "' cn '"),
        ("\"first_come\"", "\"First-Come\""),
        ("stock = 1000", "stock = \"1000\""),
        ("stock = 1000", "stock = 1_000"),
        ("\"1499.00\"", "1499"),
        ("\"1499.00\"", "1499.0"),
        ("\"15m\"", "\"15 minutes\""),
        ("\"15m\"", "\"900s\""),
        (START, "starts_at = 2099-08-01T14:10:00Z"),
        (START, "starts_at = \"2099-08-01 22:10+08:00\""),
        (START, "starts_at = \"2099-08-01 22:10\"\ntimezone = \"Asia/Shanghai\""),
        (START, "starts_at = 2099-08-01 22:10:00\ntimezone = \"asia/shanghai\""),
    ] {
        let mut other = read(from, to).unwrap_or_else(|error| panic!("{to}: {error}"));
        let zone = other.terms.timezone.take();
        assert_eq!(zone.as_deref(), to.contains("timezone").then_some("Asia/Shanghai"));
        assert_eq!((&other.terms, &other.page), (&sample.terms, &sample.page), "{to}");
    }
}

#[test]
fn rules_on_who_may_buy_are_read_as_typed_and_a_doubtful_one_is_refused() {
    let with = |rules: &str| read("[[items]]", &format!("[eligibility]\n{rules}\n[[items]]"));
    let rules = "claims = { member = true, tier = [\"gold\", 3] }\nnot_winners_of = \"monday\"\nchallenge = true";
    assert_eq!(
        json!(with(rules).unwrap().terms.eligibility),
        json!({
            "claims": {"member": ["true"], "tier": ["gold", "3"]},
            "not_winners_of": ["monday"], "chances_claim": null, "challenge": true,
        })
    );
    for (rules, cause) in [
        ("not_winners_of = [\"moutai-0801\"]", "this sale itself"),
        ("claims = { tier = [] }", "nobody could enter"),
        ("chalenge = true", "did you mean challenge?"),
    ] {
        let message = with(rules).expect_err(rules).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn prices_follow_the_currency_and_are_never_rounded() {
    for (currency, price, minor) in
        [("CNY", "19.99", 1999), ("JPY", "1500", 1500), ("KWD", "1.250", 1250)]
    {
        let text = SAMPLE.replace("CNY", currency).replace("\"1499.00\"", price);
        assert_eq!(SaleFile::parse("sale.toml", &text).unwrap().terms.items[0].price, minor);
    }
}

#[test]
fn what_is_wrong_or_doubtful_is_refused_with_its_line_and_a_remedy() {
    let in_new_york = |time| format!("starts_at = \"{time}\"\ntimezone = \"America/New_York\"");
    let second_item = "[[items]]\nid = \"500ml\"\nname = \"x\"\nprice = 1\nstock = 1\n[[reviews]]";
    for (from, to, line, cause) in [
        (START, "starts_at = \"2099-08-01 22:10\"", 6, "no timezone"),
        (START, &in_new_york("2027-03-14 02:30"), 6, "skips"),
        (START, &in_new_york("2027-11-07 01:30"), 6, "repeats"),
        (START, "starts_at = \"01/08/2099 22:10\"", 6, "year first"),
        (START, "starts_at = 2099-08-01", 6, "no time of day"),
        (START, "starts_at = 2099-08-02T00:00:00Z", 7, "not after starts_at"),
        (START, &format!("timezone = \"Beijing\"\n{START}"), 6, "no such time zone"),
        ("\"1499.00\"", "\"1,499\"", 17, "comma"),
        ("\"1499.00\"", "\"1.500\"", 17, "thousands separator"),
        ("\"1499.00\"", "19.999", 17, "finer"),
        ("\"1499.00\"", "\"¥1499\"", 17, "not a plain decimal"),
        ("stock = 1000", "stock = 1.000", 18, "whole number"),
        ("stock = 1000", "stock = 0", 18, "whole number"),
        ("stock = 1000", "", 14, "stock: this key is missing"),
        ("stock = 1000", "stok = 1000", 18, "did you mean stock?"),
        ("orders_per_second = 400", "pay_grace = \"1m\"", 26, "above the first [section]"),
        ("max_per_buyer = 2", "max_per_buyer = 21", 10, "from 1 to 20"),
        ("\"15m\"", "15", 9, "no unit"),
        ("\"15m\"", "\"15M\"", 9, "not from 1s"),
        ("\"CNY\"", "\"RMB\"", 8, "ISO 4217"),
        ("\"CNY\"", "“CNY”", 8, "straight"),
        ("\"moutai-0801\"", "\"Moutai 0801\"", 1, "a-z"),
        ("https://shop", "javascript://shop", 19, "https"),
        ("stock = 1000", "stock\u{a0}= 1000", 18, "\\u{a0}"),
        ("stock = 1000", "stock =\u{a0}1000", 18, "only looks like a space"),
        ("\"CNY\"", "\u{a0}\"CNY\"", 8, "only looks like a space"),
        ("= \"CNY\"", "=\u{3000}\"CNY\"", 8, "only looks like a space"),
        ("title = ", "title = \"\" # ", 2, "title: it is empty"),
        ("\"1499.00\"", "0", 17, "write a price from 0.01 to"),
        ("[[items]]", "[items]", 14, "double brackets"),
        ("[[reviews]]", second_item, 22, "earlier item"),
    ] {
        let message = read(from, to).expect_err(to).to_string();
        let named = message.starts_with(&format!("sale.toml, line {line}: "));
        assert!(named && message.contains(cause) && message.contains("help: "), "{to}: {message}");
    }
}

#[tokio::test]
async fn a_file_that_is_too_large_or_not_utf8_is_refused_by_that_name() {
    let folder = tempfile::TempDir::new().unwrap();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (utf16(&format!("\u{feff}{SAMPLE}")), "save it as UTF-8"),
        (utf16("id = 'plain'"), "save it as UTF-8"),
        (b"title = '\xc3\xa9\xcc\xa8\xb7\xc9'".to_vec(), "save it as UTF-8"),
        (vec![b'#'; 4 * 1024 * 1024 + 1], "4 MiB"),
        (Vec::new(), "id: this key is missing"),
    ] {
        std::fs::write(folder.path().join("s.toml"), bytes).unwrap();
        Ran::of(&mut flashsale(folder.path(), "sale check s.toml")).await.refused(cause);
    }
    Ran::of(&mut flashsale(folder.path(), "sale check /dev/zero")).await.refused("4 MiB");
}

#[tokio::test]
async fn a_file_that_reaches_every_limit_on_text_at_once_is_applied_and_served() {
    // The longest kind of character, at four bytes.
    let text = |length: usize| format!("'{}'", "𠮷".repeat(length));
    let url = format!("'https://shop.example/{}'", "a".repeat(2000 - 21));
    let each =
        |count: usize, part: &dyn Fn(usize) -> String| (0..count).map(part).collect::<String>();
    let words = format!("title = {}\ndescription = {}\n", text(200), text(20_000));
    let languages = ["ar", "de", "en", "es", "fr", "it", "ja", "ko", "nl", "pt", "ru", "zh"];
    let file = [
        format!("id = 'sale'\n{words}{START}\nends_at = 2099-09-01T00:00:00Z\ncurrency = 'CNY'\n"),
        format!("[page]\nlogo = {url}\nnotice = {}\n", text(300)),
        each(20, &|id| {
            format!(
                "[[items]]\nid = '{id}'\nname = {}\nprice = 1\nstock = 1\nimage = {url}\n",
                text(80)
            )
        }),
        each(100, &|_| format!("[[reviews]]\nauthor = {}\ntext = {}\n", text(80), text(2000))),
        each(12, &|language| {
            let names = each(20, &|id| format!("items.{id} = {}\n", text(80)));
            format!(
                "[translations.{}]\n{words}notice = {}\n{names}",
                languages[language],
                text(300)
            )
        }),
        format!(
            "[eligibility.claims]\n{}",
            each(10, &|name| format!("c{name} = [{}]\n", each(20, &|_| text(100) + ",")))
        ),
    ];
    let dev = Dev::start("--no-demo").await;
    std::fs::write(dev.file("s.toml"), file.concat()).unwrap();
    dev.run("sale apply s.toml").await.done();
    assert!(dev.run("sale apply s.toml").await.done().contains("up to date"));
    let page = persist(|| dev.site.get("/s/sale")).await;
    assert!(page.body.as_str().unwrap().matches(&"𠮷".repeat(2000)).count() >= 100);
}
