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
use runtime::{Environment, Settings, settings};
use serde_json::Value;
use tokio::{net::TcpListener, task::JoinSet};

use crate::{
    conditions::Conditions,
    data_folder::{DataFolder, Description},
    engines,
    functions::{Fleet, Instance},
    gateway::Gateway,
    pollers::{self, StreamPoller},
    request_tokens,
    resources::{self, References},
    settings::{Values, owned, shop_settings},
    shop::{self, Shop},
    template::{self, TEMPLATE, Trigger},
};

/// Lambda starts a queue with five; two keep up with one machine.
const QUEUE_POLLERS: usize = 2;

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
        // A parameter's default is left out, so that none can lead to a real service.
        let (conditions, literal) =
            (&Conditions(&values), |value: &Value| value.as_str().map(String::from));
        let deployed = template::functions().filter(|it| conditions.allow(it.condition));
        let variables =
            resolve(deployed.flat_map(|it| it.variables()), &references, literal, conditions);
        let outputs = template::entries(&TEMPLATE["Outputs"])
            .filter(|(_, output)| conditions.allow(output["Condition"].as_str()))
            .map(|(name, output)| (name, &output["Value"]));
        let mut outputs = resolve(outputs, &references, |value| conditions.text(value), conditions);
        outputs.insert("Url".into(), url.clone());
        values.extend(variables);
        environment.settings = values.clone().into();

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
        let conditions = Conditions(&self.description.environment);
        let deployed = template::functions().filter(|it| conditions.allow(it.condition));
        for function in Vec::from_iter(deployed) {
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
                    Trigger::Queue { id, batch_size, .. } => {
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
        if options.dynamodb_endpoint.is_none() {
            environment = request_tokens::withheld(environment);
        }
        if let Some(adapt) = &options.adapt {
            environment = adapt(function.name, environment);
        }
        Instance::start(function.name, &environment)
            .with_context(|| format!("{} cannot start", function.name))
    }
}

async fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("port {port} is already in use; choose another with --port")
        }
        _ => anyhow!("cannot listen on port {port}: {error}"),
    })
}

/// Those of the template's values that are a `!Ref` to a table or a queue, or that `text` can read.
fn resolve<'a>(
    template: impl Iterator<Item = (&'a str, &'a Value)>,
    references: &References,
    text: impl Fn(&Value) -> Option<String>,
    conditions: &Conditions,
) -> Values {
    let resolved = template.filter_map(|(name, value)| {
        let value = conditions.choose(value);
        let reference = value["Ref"].as_str().and_then(|id| references.get(id).cloned());
        Some((name.to_owned(), reference.or_else(|| text(value)).filter(|it| !it.is_empty())?))
    });
    resolved.collect()
}
