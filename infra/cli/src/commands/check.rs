//! `flashsale sale check`.

use anyhow::Result;
use console::style;
use domain::{
    money::major_units,
    terms::{Admission, Terms},
};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::json;

use super::apply::OPENS_AT_ONCE;
use crate::{
    forecast::{Audience, Forecast, METHOD, Mailing, Need, Rounds},
    sale_file::SaleFile,
    terminal::{self, Terminal, count, facts, table, time_in, utc, word},
};

pub fn run(
    file: &SaleFile,
    audience: Option<Audience>,
    mail_rate: u32,
    terminal: Terminal,
) -> Result<()> {
    let forecast = audience.map(|audience| Forecast::new(&file.terms, audience));
    let buyers = audience.map(|audience| audience.buyers);
    let now = Timestamp::now();
    if file.terms.ends_at <= now {
        terminal::warn("ends_at is in the past, so this sale cannot be created");
    } else if file.terms.starts_at <= now {
        terminal::warn(OPENS_AT_ONCE);
    }
    let rounds = (file.terms.admission == Admission::Draw).then(|| Rounds::new(&file.terms));
    let mailing = rounds.as_ref().map(|_| Mailing::new(&file.terms, buyers, mail_rate));
    let mut sections = describe_sale(file);
    sections.extend(rounds.iter().map(describe_rounds));
    sections.extend(mailing.iter().map(describe_mailing));
    sections.extend(forecast.iter().flat_map(describe_forecast));
    let data = json!({"sale": file.terms, "page": file.page, "rounds": rounds, "mail": mailing, "forecast": forecast});
    terminal.report(&data, sections.join("\n\n"))
}

fn describe_sale(SaleFile { terms, zone, .. }: &SaleFile) -> Vec<String> {
    let both = |time| format!("{}  =  {}", time_in(zone, time), utc(time));
    let items = terms.items.iter().map(|item| {
        let price =
            format!("{} {}", major_units(item.price, terms.currency), terms.currency.code());
        [item.id.to_string(), item.name.clone(), price, item.stock.to_string()]
    });
    let summary = facts([
        ("Sale", terms.id.to_string()),
        ("Title", terms.title.clone()),
        ("Starts", both(terms.starts_at)),
        ("Ends", both(terms.ends_at)),
        ("Admission", word(terms.admission)),
        ("Who may buy", who_may_buy(terms, zone)),
        ("Each buyer", format!("one order of at most {}", terms.max_per_buyer)),
        ("Time to pay", format!("{:#}, and {:#} of grace", terms.pay_within, terms.pay_grace)),
    ]);
    vec![summary, table(["item", "name", "price", "stock"], items)]
}

fn who_may_buy(terms: &Terms, zone: &TimeZone) -> String {
    let rules = &terms.eligibility;
    let mut parts = vec![format!("one buyer for each {}", terms.identity.name())];
    parts.extend(terms.entries_open_at.map(|time| format!("from {}", time_in(zone, time))));
    parts.extend(
        rules.claims.iter().map(|(name, values)| format!("with {name} = {}", values.join(" or "))),
    );
    parts.extend(rules.not_winners_of.iter().map(|sale| format!("no winner of {sale}")));
    parts.extend(rules.chances_claim.iter().map(|name| format!("chances from the claim {name}")));
    parts.extend(rules.challenge.then(|| "after a challenge".into()));
    parts.join("; ")
}

fn describe_rounds(rounds: &Rounds) -> String {
    let heading = format!(
        "{}\nUnpaid units go to the next in line when their time is up. Rounds before the end: {}.",
        style("Absent winners").bold(),
        rounds.count
    );
    let rows = rounds.unsold.iter().map(|unsold| {
        [format!("{}%", unsold.absent_percent), format!("{} of {}", unsold.units, rounds.stock)]
    });
    let unsold = table(["winners who do not pay", "units unsold at the end"], rows);
    [vec![heading, unsold], rounds.advice.clone()].concat().join("\n")
}

fn describe_mailing(Mailing { winners, per_second, seconds, advice }: &Mailing) -> String {
    let heading = format!(
        "{}\nAt {per_second} mails a second (--mail-rate), the last of {winners} winners is told after {:#}.",
        style("Winners' mail").bold(),
        SignedDuration::from_secs((*seconds).into())
    );
    [vec![heading], advice.clone()].concat().join("\n")
}

fn describe_forecast(forecast: &Forecast) -> [String; 5] {
    let titled = |title: &str, body: String| format!("{}\n{body}", style(title).bold());
    let needs = |needs: &[Need], heading| {
        let row = |need: &Need| {
            let advice = if need.needed > need.default { "raise it" } else { "" };
            [need.name.to_owned(), count(need.needed), count(need.default), advice.to_owned()]
        };
        table([heading, "needed", "default", ""], needs.iter().map(row))
    };
    let raised = forecast.parameters.iter().filter(|need| need.needed > need.default);
    let overrides: Vec<_> = raised.map(|need| format!("{}={}", need.name, need.needed)).collect();
    let deploy = match overrides.join(" ") {
        none if none.is_empty() => "The template's defaults will do.".into(),
        overrides => format!("Add to your parameter overrides: {overrides}"),
    };
    let load = forecast.load.iter().map(|(&name, &number)| (name, count(number)));
    let costs = (forecast.costs.iter())
        .map(|cost| [cost.name.to_owned(), count(cost.count), format!("{:.2}", cost.usd)])
        .chain([["Total".into(), String::new(), format!("{:.2}", forecast.total_usd)]]);
    [
        titled(&format!("Load from {} buyers", count(forecast.buyers)), facts(load)),
        [vec![needs(&forecast.quotas, "AWS quota")], forecast.advice.clone()].concat().join("\n"),
        format!("{}\n{deploy}", needs(&forecast.parameters, "template parameter")),
        table(["cost", "count", "USD"], costs),
        titled("Method", METHOD.into()),
    ]
}
