//! Finding the stack that a command acts on.

use std::{collections::BTreeMap, path::Path, time::Duration};

use anyhow::{Context, Result, anyhow};
use api::{ServerTime, ShopOrder, Status};
use checkout::Checkout;
use domain::{draw::Chain, ids::SaleId, order::Order};
use jiff::{SignedDuration, Timestamp};
use local::Description;
use operator::{Operator, Webhook};
use runtime::{Clock, Environment, Settings, settings};
use store::Queue;

use crate::{
    arguments::{DEFAULT_DATA_FOLDER, Target},
    cloudformation::Deployment,
    credentials,
    http::client_for,
    patience::{self, GIVE_UP_AFTER, answer_from},
    terminal,
};

pub struct Connection {
    pub operator: Operator,
    pub order_queue: Queue,
    /// `None` if the stack posts no events.
    pub webhook: Option<Webhook>,
    pub sends_mail: bool,
    /// A deployed stack does not give out its checkout's secret.
    checkout: Option<Checkout>,
    /// Those of a deployed stack lack its secrets.
    pub settings: Settings,
    /// `None` for a stack on this machine.
    pub deployment: Option<Deployment>,
    pub url: String,
    pub http: reqwest::Client,
}

impl Connection {
    pub async fn open(target: &Target) -> Result<Self> {
        match (&target.stack, target.local.as_deref()) {
            (Some(name), _) => Self::deployed(name).await,
            (None, folder) => {
                Self::local(&local::describe(folder.unwrap_or(Path::new(DEFAULT_DATA_FOLDER)))?)
            }
        }
    }

    pub fn local(description: &Description) -> Result<Self> {
        let environment = Environment::new(description.environment.clone().into())?;
        Self::new(environment, &description.outputs, local::http_client())
    }

    /// The status as buyers get it. Asking the stack, and not its tables, leaves it to the
    /// stack's clock to open a sale.
    pub async fn status(&self, sale: &SaleId) -> Result<Status> {
        let url = format!("{}/api/sales/{sale}", self.url);
        let request = self.http.get(&url).timeout(GIVE_UP_AFTER);
        let answer = async { request.send().await?.error_for_status()?.json().await };
        answer_from(&url, answer).await.context("cannot get the sale's status")
    }

    pub fn shop_order(&self, order: &Order) -> ShopOrder {
        self.checkout
            .as_ref()
            .map_or_else(|| ShopOrder::new(order, None), |it| it.shop_order(order, &self.url))
    }

    pub fn page_url(&self, sale: &SaleId) -> String {
        format!("{}/s/{sale}", self.url)
    }

    async fn deployed(name: &str) -> Result<Self> {
        let aws = credentials::load().await;
        let region = aws.region().context("no AWS region is set; set AWS_REGION or AWS_PROFILE")?;
        let deployment = (Deployment::describe(&aws, name).await)
            .with_context(|| format!("cannot find the stack {name} in {region}"))?;
        let outputs = &deployment.outputs;

        let mut values = BTreeMap::new();
        for (setting, name) in [
            (settings::LEDGER_TABLE, "LedgerTable"),
            (settings::ORDERS_TABLE, "OrdersTable"),
            (settings::ORDER_QUEUE_URL, "OrderQueueUrl"),
        ] {
            values.insert(setting.to_owned(), output(outputs, name)?);
        }
        let url = output(outputs, "Url")?;
        let http = client_for(&url.parse()?)?;
        // A sale must stay in hand when its gateway is down.
        let ahead = stack_is_ahead_by(&http, &url).await.unwrap_or_else(|error| {
            terminal::warn(&format!(
                "going by this machine's clock, since the stack's cannot be read: {error:#}"
            ));
            SignedDuration::ZERO
        });
        // Deadlines are set from the time of a resume, which a laptop's clock must not shift.
        let clock = Clock::new(move || Timestamp::now() + ahead);
        let environment = Environment { settings: values.into(), aws, clock, web: None };
        let connection = Self::new(environment, outputs, http)?;
        Ok(Self { settings: deployment.settings(), deployment: Some(deployment), ..connection })
    }

    fn new(
        environment: Environment,
        outputs: &BTreeMap<String, String>,
        http: reqwest::Client,
    ) -> Result<Self> {
        let mut environment = environment.patient();
        environment.aws = patience::limited(environment.aws);
        let beacon = (output(outputs, "BeaconUrls")? != settings::NONE).then(Chain::quicknet);
        let sqs = environment.sqs()?;
        let queue = |name| outputs.get(name).map(|url| Queue::new(sqs.clone(), url.clone()));
        let webhook = queue("WebhookQueueUrl").zip(queue("UndeliveredQueueUrl"));
        Ok(Self {
            webhook: webhook.map(|(queue, undelivered)| Webhook { queue, undelivered }),
            sends_mail: outputs.contains_key("MailFrom"),
            operator: Operator {
                store: environment.store()?,
                clock: environment.clock.clone(),
                beacon,
                has_challenge: output(outputs, "ChallengeProvider")? != settings::NONE,
            },
            order_queue: environment.queue(settings::ORDER_QUEUE_URL)?,
            checkout: Checkout::new(&environment.settings).ok(),
            settings: environment.settings,
            deployment: None,
            url: output(outputs, "Url")?,
            http,
        })
    }
}

/// How far the stack's clock is ahead of this machine's.
pub async fn stack_is_ahead_by(http: &reqwest::Client, url: &str) -> Result<SignedDuration> {
    let request = http.get(format!("{url}/api/time")).timeout(Duration::from_secs(2));
    let answer: ServerTime = request.send().await?.error_for_status()?.json().await?;
    let theirs = Timestamp::from_millisecond(answer.now_ms)?;
    Ok(theirs.duration_since(Timestamp::now()))
}

fn output(outputs: &BTreeMap<String, String>, name: &str) -> Result<String> {
    outputs.get(name).cloned().ok_or_else(|| {
        anyhow!("the stack has no output {name}: it is still deploying, is of an earlier release, or is not flashsale's")
    })
}
