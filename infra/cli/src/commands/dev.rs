//! `flashsale dev`.

use anyhow::Result;
use console::style;
use domain::{ids::SaleId, sale::Phase};
use jiff::{SignedDuration, Timestamp};
use local::{Options, Stack};
use operator::{Operator, new_key};
use runtime::{Settings, settings};

use crate::{arguments::Dev, connection::Connection, demo, sale_file::SaleFile, terminal};

/// Long enough to open the page and see it count down.
const DEMO_OPENS_IN: SignedDuration = SignedDuration::from_secs(10);

pub async fn run(options: Dev) -> Result<()> {
    terminal::show_warnings();
    let stack = Stack::start(Options {
        port: options.port,
        instances: options.instances.into(),
        dynamodb_endpoint: options.dynamodb_endpoint,
        sqs_endpoint: options.sqs_endpoint,
        settings: settings(!options.no_demo),
        ..Options::in_folder(options.data.clone())
    })
    .await?;
    let connection = Connection::local(&stack.description)?;
    let next_step = if options.no_demo {
        "Add a sale with `flashsale sale apply FILE`.".into()
    } else {
        // The shop sends buyers back only to the public URL, which under `sam local` is not ours.
        let origin = stack.environment.settings.url(settings::PUBLIC_URL)?;
        let mut links = Vec::new();
        for (label, file) in
            [("Open the demo draw:", demo::draw()), ("Or the demo race:  ", demo::first_come())]
        {
            let page =
                origin.join(&format!("/s/{}", open_demo(&connection.operator, file).await?))?;
            links.push(format!("{label} {}", style(page).bold().underlined()));
        }
        links.push(format!("Buyers' mail is at: {}/shop/mail", stack.url));
        links.join("\n")
    };
    stack.publish()?;
    // The stack goes on serving even if nobody reads this.
    let _ = terminal::print(format_args!(
        "Serving at {}, with its data in {}. Ctrl-C stops it.\n{next_step}",
        stack.url,
        options.data.display()
    ));
    std::future::pending().await
}

/// The demo also shows the mail, unless a sender is set or is set to nothing.
fn settings(has_demo: bool) -> Settings {
    Settings::new(move |name| {
        let demo_sender =
            (has_demo && name == settings::MAIL_FROM).then(|| "sale@shop.example".into());
        std::env::var(name).ok().or(demo_sender)
    })
}

/// Goes on with the demo sale of an earlier run, or takes a new id if that has ended.
async fn open_demo(operator: &Operator, file: SaleFile) -> Result<SaleId> {
    let SaleFile { mut terms, page, .. } = file;
    let (first_id, now, mut number) = (terms.id.clone(), operator.clock.now(), 1);
    while let Some(earlier) = operator.store.sale(&terms.id).await? {
        if earlier.phase(now) != Phase::Ended {
            return Ok(terms.id);
        }
        number += 1;
        terms.id = format!("{first_id}-{number}").parse()?;
    }
    let length = terms.ends_at.duration_since(terms.starts_at);
    terms.starts_at = Timestamp::from_second(now.as_second())? + DEMO_OPENS_IN;
    terms.ends_at = terms.starts_at + length;
    operator.apply(&terms, &page, &new_key()).await?;
    Ok(terms.id)
}
