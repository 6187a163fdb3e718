//! The stack that a rehearsal plays on: a private one on this machine, or one on AWS.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Result, ensure};
use domain::{ids::SaleId, sale::Sale};
use jiff::SignedDuration;
use local::{Options, Stack, shop::Shop};
use operator::{Operator, new_key};
use runtime::{Settings, http::ORIGIN_HEADER, settings};
use tempfile::TempDir;
use tokio::time::{Instant, sleep};

use crate::{
    arguments::Target,
    connection::Connection,
    forecast::{Audience, Forecast},
    sale_file::SaleFile,
    terminal::{self, Terminal, count},
};

/// With a time in seconds after it, this is the id of a rehearsal on a deployed stack.
const ID_PREFIX: &str = "rehearsal-";

/// Orders lapse within seconds, so this is reached only if the stack has stopped working.
const REST_WITHIN: Duration = Duration::from_secs(600);

/// What would let a made-up crowd reach real people or money, or keep it from logging in.
const IN_THE_WAY: [(&str, &str); 5] = [
    (settings::STRIPE_API_URL, "takes payments at Stripe"),
    (settings::MAIL_FROM, "sends mail"),
    (settings::EVENTS_URL, "has a webhook"),
    (settings::JWKS_URL, "has a JWKS in place of JwtSecret"),
    (settings::OIDC_ISSUER, "has OpenID Connect in place of JwtSecret"),
];

#[derive(Clone, Copy)]
pub struct Pace {
    /// From the last entry to the opening.
    pub notice: SignedDuration,
    /// So short that units return within the rehearsal.
    pub pay_within: SignedDuration,
}

pub struct Host {
    pub connection: Connection,
    pub pace: Pace,
    /// Whatever the shop of that stack would be given.
    shop_settings: Settings,
    /// It runs until this is dropped.
    _private: Option<(Stack, TempDir)>,
}

impl Host {
    pub async fn private() -> Result<Self> {
        terminal::show_warnings();
        // Knowing the CDN's secret lets each buyer have an address of their own.
        let secret = String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(48));
        let folder = tempfile::tempdir()?;
        let stack = Stack::start(Options {
            instances: 4,
            settings: BTreeMap::from([(settings::ORIGIN_SECRET.to_owned(), secret.clone())]).into(),
            ..Options::in_folder(folder.path().to_owned())
        })
        .await?;
        let as_the_cdn = [(ORIGIN_HEADER.parse()?, secret.parse()?)].into_iter().collect();
        let mut connection = Connection::local(&stack.description)?;
        connection.http = local::client_builder().no_proxy().default_headers(as_the_cdn).build()?;
        let [notice, pay_within] = [1, 4].map(SignedDuration::from_secs);
        Ok(Self {
            connection,
            pace: Pace { notice, pay_within },
            shop_settings: stack.environment.settings.clone(),
            _private: Some((stack, folder)),
        })
    }

    /// Refuses a stack that is in real use, asks, and makes `file` a sale that can be played there.
    pub async fn deployed(
        target: &Target,
        file: &mut SaleFile,
        buyers: u32,
        terminal: Terminal,
    ) -> Result<Self> {
        let connection = Connection::open(target).await?;
        let unfinished = check_is_for_rehearsals(&connection).await?;
        let shop_settings = as_its_shop(&connection);
        Shop::new(&shop_settings).context(
            "the rehearsal acts as the stack's shop, and needs that shop's three secrets",
        )?;

        file.terms.id =
            format!("{ID_PREFIX}{}", connection.operator.clock.now().as_second()).parse()?;
        file.page.is_unlisted = true;
        // The whole crowd has this machine's address.
        file.terms.limits.address_per_minute = 0;
        terminal::note(format_args!(
            "AWS will bill about USD {:.2} for {} buyers, and more for the scripts among them, who \
             ask without pause until the end.",
            Forecast::new(&file.terms, Audience::of(buyers)).total_usd,
            count(buyers)
        ));
        terminal.confirm(format!("Send that crowd to {}?", connection.url)).await?;
        for id in unfinished {
            clean_up(&connection.operator, &id).await?;
        }
        // Scheduled runs can start two minutes apart, and each must be under way at the opening.
        let [notice, pay_within] = [120, 15].map(SignedDuration::from_secs);
        Ok(Self { connection, pace: Pace { notice, pay_within }, shop_settings, _private: None })
    }

    pub fn shop(&self) -> Result<Shop> {
        Shop::new(&self.shop_settings)
    }

    pub fn is_deployed(&self) -> bool {
        self.connection.deployment.is_some()
    }
}

/// Ends the sale and waits for its last orders, so that all counts are of the same orders.
pub async fn come_to_rest(operator: &Operator, id: &SaleId) -> Result<Sale> {
    operator.end(id).await?;
    let deadline = Instant::now() + REST_WITHIN;
    loop {
        let sale = operator.sale(id).await?;
        if !sale.draw.is_under_way() && !operator.store.has_outstanding_orders(&sale).await? {
            return Ok(sale);
        }
        ensure!(
            Instant::now() < deadline,
            "the draw is not finishing, or unpaid orders are not expiring"
        );
        sleep(Duration::from_millis(250)).await;
    }
}

/// Leaves the stack idle, and with none of the crowd's details.
pub async fn clean_up(operator: &Operator, id: &SaleId) -> Result<()> {
    let sale = come_to_rest(operator, id).await?;
    operator.purge(sale, &new_key(), terminal::fraction_bar("Cleaning up")).await?;
    Ok(())
}

/// Gives the earlier rehearsals that were stopped before they could clean up.
async fn check_is_for_rehearsals(connection: &Connection) -> Result<Vec<SaleId>> {
    let refusal = |reason| format!("this stack {reason}; deploy another one to rehearse on");
    for (setting, reason) in IN_THE_WAY {
        ensure!(connection.settings.optional(setting).is_none(), refusal(reason.to_owned()));
    }
    let mut unfinished = Vec::new();
    for settled in [false, true] {
        let sales = connection.operator.store.sales(settled).await?;
        ensure!(sales.unreadable.is_empty(), refusal("has a sale that cannot be read".into()));
        for sale in sales.readable {
            ensure!(is_rehearsal(sale.id()), refusal(format!("has the real sale {}", sale.id())));
            unfinished.extend((!sale.purged).then_some(sale.terms.id));
        }
    }
    Ok(unfinished)
}

fn is_rehearsal(id: &SaleId) -> bool {
    let time = id.as_str().strip_prefix(ID_PREFIX);
    time.is_some_and(|time| time.len() == 10 && time.bytes().all(|digit| digit.is_ascii_digit()))
}

/// The stack's own settings, and from the environment the secrets that it does not give out.
fn as_its_shop(connection: &Connection) -> Settings {
    let (url, own) = (connection.url.clone(), connection.settings.clone());
    Settings::new(move |name| match name {
        settings::PUBLIC_URL => Some(url.clone()),
        _ => own.optional(name).or_else(|| std::env::var(name).ok()),
    })
}
