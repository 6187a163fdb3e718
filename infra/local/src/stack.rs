//! Putting the local stack together.

use std::{
    collections::BTreeMap,
    io::ErrorKind,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, Result, anyhow};
use axum::{Router, serve::ListenerExt};
use base64::{Engine, prelude::BASE64_STANDARD};
use runtime::{Environment, Settings, settings};
use tokio::{net::TcpListener, task::JoinSet};

use crate::{
    data_folder::{DataFolder, Description},
    engines,
    functions::{Fleet, Instance},
    gateway::Gateway,
    pollers::{self, StreamPoller},
    resources::{self, References},
    shop::{self, Shop},
    template::{self, TEMPLATE, Trigger},
};

/// Lambda starts a queue with five; two keep up with one machine.
const QUEUE_POLLERS: usize = 2;

/// Those that the demo shop may do without.
const OPTIONAL_SETTINGS: [&str; 8] = [
    settings::JWKS_URL,
    settings::ORIGIN_SECRET,
    settings::TRUST_CONTACT,
    settings::CHALLENGE_PROVIDER,
    settings::CHALLENGE_SITE_KEY,
    settings::CHALLENGE_SECRET,
    settings::CHALLENGE_SCRIPT_URL,
    settings::CHALLENGE_VERIFY_URL,
];

/// Changes the environment of one instance of the named function, to watch or disturb its calls.
pub type Adapt = Arc<dyn Fn(&'static str, Environment) -> Environment + Send + Sync>;

pub struct Options {
    /// 0 takes any free port.
    pub port: u16,
    pub data: PathBuf,
    pub instances: usize,
    pub dynamodb_endpoint: Option<String>,
    pub sqs_endpoint: Option<String>,
    /// Where the shop's own settings are looked up. Nothing else is read from it.
    pub settings: Settings,
    pub adapt: Option<Adapt>,
}

impl Options {
    pub fn in_folder(data: PathBuf) -> Self {
        let settings = BTreeMap::new().into();
        Self {
            port: 0,
            data,
            instances: 1,
            dynamodb_endpoint: None,
            sqs_endpoint: None,
            settings,
            adapt: None,
        }
    }
}

/// A running stack, which stops when dropped.
pub struct Stack {
    pub url: String,
    pub description: Description,
    /// For acting on the stack from outside, as an operator.
    pub environment: Environment,
    folder: DataFolder,
    tasks: JoinSet<()>,
}

impl Stack {
    pub async fn start(options: Options) -> Result<Self> {
        let folder = DataFolder::claim(&options.data)?;
        let listener = listen(options.port).await?;
        let url = format!("http://{}", listener.local_addr()?);
        let mut tasks = JoinSet::new();

        let mut values = shop_settings(&url, &folder, &options.settings)?;
        let dynamodb = match options.dynamodb_endpoint.clone() {
            Some(endpoint) => endpoint,
            None => engines::start_dynamodb(&folder, &mut tasks).await?,
        };
        let sqs = match options.sqs_endpoint.clone() {
            Some(endpoint) => endpoint,
            None => engines::start_sqs(&folder, &mut tasks).await?,
        };
        values.extend(owned([
            (settings::DYNAMODB_ENDPOINT, dynamodb.as_str()),
            (settings::SQS_ENDPOINT, &sqs),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", "local"),
            ("AWS_SECRET_ACCESS_KEY", "local"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ]));

        let mut environment = Environment::new(values.clone().into())?.patient();
        let tables = resources::create_tables(&environment.dynamodb()?).await;
        let mut references = tables.with_context(|| format!("DynamoDB at {dynamodb}"))?;
        let queues = resources::create_queues(&environment.sqs()?).await;
        references.extend(queues.with_context(|| format!("SQS at {sqs}"))?);
        values.extend(resolve(
            template::functions().flat_map(|function| function.variables()),
            &references,
        ));
        environment.settings = values.clone().into();

        let outputs =
            template::entries(&TEMPLATE["Outputs"]).map(|(name, output)| (name, &output["Value"]));
        let parameters = owned([
            ("Url", url.as_str()),
            ("BeaconUrls", &values[settings::BEACON_URLS]),
            ("ChallengeProvider", &values[settings::CHALLENGE_PROVIDER]),
        ]);
        let outputs = resolve(outputs, &references).chain(parameters).collect();
        let description = Description { outputs, environment: values };
        let mut stack = Self { url, description, environment, folder, tasks };

        // The functions come first, since they name a setting that is wrong and the shop does not.
        let functions = stack.start_functions(&options, &references).await?;
        let router = shop::pages(Shop::new(&stack.environment.settings)?).merge(functions);
        let service = router.into_make_service_with_connect_info::<SocketAddr>();
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        stack.tasks.spawn(async {
            if let Err(error) = axum::serve(listener, service).await {
                tracing::error!("the gateway has stopped: {error}");
            }
        });
        Ok(stack)
    }

    /// Writes `stack.json`, which tells commands and scripts that the stack is ready.
    pub fn publish(&self) -> Result<()> {
        self.folder.publish(&self.description)
    }

    async fn start_functions(
        &mut self,
        options: &Options,
        references: &References,
    ) -> Result<Router> {
        let mut gateway = Gateway::new();
        for function in template::functions() {
            let instances = (0..options.instances).map(|_| self.start_instance(&function, options));
            let fleet = Arc::new(Fleet::new(instances.collect::<Result<_>>()?));
            for trigger in function.triggers() {
                match trigger {
                    Trigger::Route { method, path } => {
                        gateway.route(method, path, fleet.clone())?;
                    }
                    Trigger::Schedule => {
                        self.tasks.spawn(pollers::serve_schedule(fleet.clone()));
                    }
                    Trigger::Queue { id, batch_size } => {
                        self.poll_queue(&references[id], batch_size, &fleet)?;
                    }
                    Trigger::Stream { table, batch_size } => {
                        let poller =
                            StreamPoller::new(&self.environment, table, batch_size, fleet.clone());
                        self.tasks.spawn(poller.await?.serve());
                    }
                }
            }
        }
        Ok(gateway.into_router())
    }

    fn poll_queue(&mut self, url: &str, batch_size: i32, fleet: &Arc<Fleet>) -> Result<()> {
        for _ in 0..QUEUE_POLLERS {
            let client = self.environment.sqs()?;
            self.tasks.spawn(pollers::serve_queue(
                client,
                url.to_owned(),
                batch_size,
                fleet.clone(),
            ));
        }
        Ok(())
    }

    /// An instance sees only the variables that the template gives it, and Lambda's own.
    fn start_instance(&self, function: &template::Function, options: &Options) -> Result<Instance> {
        let (given, mut values) = (function.variables(), self.description.environment.clone());
        values.retain(|name, _| name.starts_with("AWS_") || given.contains_key(name.as_str()));
        let mut environment = Environment::new(values.into())?;
        if let Some(adapt) = &options.adapt {
            environment = adapt(function.name, environment);
        }
        Instance::start(function.name, &environment)
            .with_context(|| format!("{} cannot start", function.name))
    }
}

fn random_bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

async fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("port {port} is already in use; choose another with --port")
        }
        _ => anyhow!("cannot listen on port {port}: {error}"),
    })
}

/// The settings that a shop would give: the user's where set, and otherwise the demo shop's.
fn shop_settings(
    url: &str,
    folder: &DataFolder,
    given: &Settings,
) -> Result<BTreeMap<String, String>> {
    let secret = || BASE64_STANDARD.encode(random_bytes());
    let mut values = folder.secrets(|| {
        BTreeMap::from_iter(owned([
            (settings::JWT_SECRET, secret().as_str()),
            (settings::CHECKOUT_SECRET, &secret()),
            (settings::PAYMENT_SECRET, &format!("whsec_{}", secret())),
        ]))
    })?;
    values.extend(owned([
        (settings::PUBLIC_URL, url),
        (settings::LOGIN_URL, &format!("{url}/shop/login")),
        (settings::CHECKOUT_URL, &format!("{url}/shop/checkout")),
        (settings::BEACON_URLS, settings::NONE),
        (settings::JWT_ISSUER, "demo-shop"),
        (settings::JWT_AUDIENCE, "flashsale"),
    ]));
    if given.optional(settings::CHALLENGE_PROVIDER).is_none() {
        values.extend(owned([
            (settings::CHALLENGE_PROVIDER, "turnstile"),
            (settings::CHALLENGE_SITE_KEY, "demo"),
            (settings::CHALLENGE_SECRET, "demo"),
            (settings::CHALLENGE_SCRIPT_URL, &format!("{url}{}", shop::challenge::SCRIPT_PATH)),
            (settings::CHALLENGE_VERIFY_URL, &format!("{url}{}", shop::challenge::VERIFY_PATH)),
        ]));
    }
    let names: Vec<_> = values.keys().cloned().chain(OPTIONAL_SETTINGS.map(String::from)).collect();
    values.extend(
        names.into_iter().filter_map(|name| given.optional(&name).map(|value| (name, value))),
    );
    Ok(values)
}

/// Those of the template's values that are a `!Ref` to a table or queue.
fn resolve<'a>(
    values: impl Iterator<Item = (&'a str, &'a serde_json::Value)>,
    references: &References,
) -> impl Iterator<Item = (String, String)> {
    values.filter_map(|(name, value)| {
        Some((name.to_owned(), references.get(value["Ref"].as_str()?)?.clone()))
    })
}

fn owned<const N: usize>(pairs: [(&str, &str); N]) -> [(String, String); N] {
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned()))
}
