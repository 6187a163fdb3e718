//! `flashsale dev`.

use anyhow::Result;
use console::style;
use domain::{ids::SaleId, sale::Phase};
use jiff::{SignedDuration, Timestamp};
use local::{Options, Stack};
use runtime::{Settings, settings};

use crate::{
    arguments::Dev,
    connection::Connection,
    operator::{Operator, new_key},
    sale_file::SaleFile,
    terminal,
};

/// Long enough to open the page and see it count down.
const DEMO_OPENS_IN: SignedDuration = SignedDuration::from_secs(10);

pub async fn run(options: Dev) -> Result<()> {
    terminal::show_warnings();
    let stack = Stack::start(Options {
        port: options.port,
        instances: options.instances.into(),
        dynamodb_endpoint: options.dynamodb_endpoint,
        sqs_endpoint: options.sqs_endpoint,
        settings: Settings::from_process(),
        ..Options::in_folder(options.data.clone())
    })
    .await?;
    let connection = Connection::local(&stack.description)?;
    let next_step = if options.no_demo {
        "Add a sale with `flashsale sale apply FILE`.".into()
    } else {
        // The shop sends buyers back only to the public URL, which under `sam local` is not ours.
        let origin = stack.environment.settings.url(settings::PUBLIC_URL)?;
        let page = origin.join(&format!("/s/{}", open_demo(&connection.operator).await?))?;
        format!("Open the demo sale: {}", style(page).bold().underlined())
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

pub fn demo_sale() -> SaleFile {
    SaleFile::parse("demo.toml", include_str!("demo.toml")).expect("the demo sale is valid")
}

/// Goes on with the demo sale of an earlier run, or takes a new id if that has ended.
async fn open_demo(operator: &Operator) -> Result<SaleId> {
    let SaleFile { mut terms, page, .. } = demo_sale();
    let (now, mut number) = (operator.clock.now(), 1);
    while let Some(earlier) = operator.store.sale(&terms.id).await? {
        if earlier.phase(now) != Phase::Ended {
            return Ok(terms.id);
        }
        number += 1;
        terms.id = format!("demo-{number}").parse()?;
    }
    let length = terms.ends_at.duration_since(terms.starts_at);
    terms.starts_at = Timestamp::from_second(now.as_second())? + DEMO_OPENS_IN;
    terms.ends_at = terms.starts_at + length;
    operator.apply(&terms, &page, &new_key()).await?;
    Ok(terms.id)
}
