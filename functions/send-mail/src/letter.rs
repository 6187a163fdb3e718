//! The mail for one event.

use askama::Template;
use domain::{
    contact::{Contact, Recipient},
    key::Ticket,
    money::{Currency, major_units},
    order::Order,
    page::Page,
    refund::Payment,
    sale::Sale,
};
use jiff::{Timestamp, tz::TimeZone};

use crate::words::Words;

pub enum Occasion {
    MustPay,
    Paid,
    Expired,
    Refunded(Payment),
}

pub struct Letter {
    pub subject: String,
    pub text: String,
    pub html: String,
}

pub struct Circumstances<'a> {
    pub sale: &'a Sale,
    pub page: &'a Page,
    pub order: &'a Order,
    pub contact: &'a Contact,
    pub recipient: &'a Recipient,
    pub origin: &'a str,
}

struct Body<'a> {
    language: &'a str,
    subject: &'a str,
    text: &'a str,
    facts: [(&'a str, String); 3],
    button: &'a str,
    link: String,
    private_link: &'a str,
    logo: Option<&'a str>,
}

#[derive(Template)]
enum Form<'a> {
    #[template(path = "letter.txt")]
    Text { body: &'a Body<'a> },
    #[template(path = "letter.html")]
    Html { body: &'a Body<'a> },
}

impl Letter {
    pub fn new(occasion: &Occasion, circumstances: &Circumstances) -> Self {
        let &Circumstances { sale, page, order, contact, recipient, origin } = circumstances;
        let (reader, terms) = (&recipient.language, &sale.terms);
        let (language, words) = Words::for_reader(reader);
        let (message, value) = match occasion {
            Occasion::MustPay => {
                let pay_by = order.clone().with_deadline_after_resume(sale).pay_by;
                let message = if sale.is_draw() { &words.won } else { &words.reserved };
                (message, time(pay_by.unwrap_or_default(), sale, &words))
            }
            Occasion::Paid => (&words.paid, String::new()),
            Occasion::Expired => (&words.expired, String::new()),
            Occasion::Refunded(it) => (&words.refunded, money(it.amount, &it.currency, &words)),
        };
        let subject = message.subject.replace("{title}", page.title_for(reader, terms));
        let name = page.name_for(reader, terms, &order.item);
        // A ticket needs no login, and a fragment is sent to no server.
        let ticket = sale.key.sign_ticket(&Ticket { contact: contact.clone() });
        let body = &Body {
            language,
            subject: &subject,
            text: &message.text.replace("{pay_by}", &value).replace("{amount}", &value),
            facts: [
                (&words.order, format!("{name} × {}", order.quantity())),
                (&words.total, money(order.amount, order.currency.code(), &words)),
                (&words.order_id, order.id.to_string()),
            ],
            button: &message.button,
            link: format!("{origin}/s/{}#ticket={ticket}", sale.id()),
            private_link: &words.private_link,
            logo: page.brand.logo.as_deref(),
        };
        let [text, html] = [Form::Text { body }, Form::Html { body }]
            .map(|form| form.render().expect("a template only prints text"));
        Self { subject, text, html }
    }
}

/// In the sale's zone, since the buyer's is not known. The seconds are dropped, so it is never late.
fn time(time: Timestamp, sale: &Sale, words: &Words) -> String {
    let name = sale.terms.timezone.as_deref().unwrap_or("UTC");
    let zoned = time.to_zoned_datetime(TimeZone::get(name).unwrap_or(TimeZone::UTC));
    format!("{} ({name})", zoned.strftime(&words.time))
}

/// A refund's currency is whatever the shop called it.
fn money(amount: u64, currency: &str, words: &Words) -> String {
    let code = currency.to_uppercase();
    let major =
        Currency::from_code(&code).map_or(amount.into(), |known| major_units(amount, known));
    format!("{} {code}", major.to_string().replace('.', &words.decimal_mark))
}
