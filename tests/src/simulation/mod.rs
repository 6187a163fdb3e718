//! A simulated AWS on virtual time. The handlers and the store are the real ones: only the SDK's
//! HTTP client and the clock differ. Everything runs on one thread and draws from one seeded
//! generator, so a seed replays a run.

mod actors;
pub mod campaign;
mod capacity;
mod cdn;
mod challenges;
pub mod checker;
pub mod crowd;
mod dynamodb;
mod engine;
pub mod fairness;
mod gateway;
mod lambda;
mod machine;
mod mailbox;
mod network;
mod partitions;
pub mod published;
mod queues;
mod relays;
mod scaling;
pub mod stripe;
mod tables;
mod triggers;

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use domain::{key::SaleKey, page::Page, terms::Terms};
pub use gateway::route;
use jiff::{SignedDuration, Timestamp};
use local::template::TEMPLATE;
pub use mailbox::{Endpoint, MAILS_PER_SECOND, Mail, Posting};
pub use network::Fault;
use operator::Operator;
pub use relays::{Beacon, RECORDED_ROUNDS, Relay};
use runtime::{
    Clock, Web, WebError, settings,
    web::{WebRequest, WebResponse},
};
use tokio::time::Instant;

use crate::{call::Call, client::Site};

pub const ORIGIN_SECRET: &str = "simulated-origin-secret-0123456789abcdef";

const SERVICES: &[(&str, &str)] = &[
    (settings::STRIPE_API_URL, "https://stripe.invalid"),
    (settings::STRIPE_SECRET_KEY, stripe::KEY),
    (settings::STRIPE_WEBHOOK_SECRET, stripe::WEBHOOK_SECRET),
    (settings::CHECKOUT_URL, "/api/stripe/checkout"),
    (settings::CHECKOUT_QUEUE_URL, "CheckoutQueue"),
    (settings::MAIL_FROM, "sale@shop.example"),
    (settings::SES_ENDPOINT, "https://ses.invalid"),
    (settings::URGENT_MAIL_QUEUE_URL, "UrgentMailQueue"),
    (settings::MAIL_QUEUE_URL, "MailQueue"),
    (settings::EVENTS_URL, "https://endpoint.invalid/events"),
    (settings::EVENTS_SECRET, "whsec_c2ltdWxhdGVkLWV2ZW50cy1zZWNyZXQtMDEyMzQ1Njc4OQ=="),
    (settings::WEBHOOK_QUEUE_URL, "WebhookQueue"),
    // It is never there, so a login can only be kept waiting.
    (settings::OIDC_ISSUER, "https://login.invalid"),
    (settings::OIDC_CLIENT_ID, "simulated"),
];

/// The account and the stack's parameters. The default is a new account with the template's.
#[derive(Clone)]
pub struct Model {
    /// Each table and index has a partition for every thousand.
    pub warm_write_units: f64,
    pub concurrency: usize,
    pub account_requests_per_second: f64,
    pub parameters: BTreeMap<&'static str, f64>,
    /// The furthest that an index, or any other eventual read, falls behind.
    pub lag: Duration,
    /// The furthest that an instance's clock is off.
    pub skew: Duration,
    pub schedule: bool,
    pub beacon: Beacon,
    /// Requests take turns among at least this many instances of each function.
    pub spread: usize,
    /// The stack uses Stripe, mail and a webhook.
    pub has_services: bool,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            warm_write_units: 4000.0,
            concurrency: 1000,
            account_requests_per_second: 2500.0,
            parameters: BTreeMap::new(),
            lag: Duration::ZERO,
            skew: Duration::ZERO,
            schedule: true,
            beacon: Beacon::StandIn,
            spread: 1,
            has_services: false,
        }
    }
}

impl Model {
    fn parameter(&self, name: &str) -> f64 {
        let default = || TEMPLATE["Parameters"][name]["Default"].as_f64().unwrap();
        self.parameters.get(name).copied().unwrap_or_else(default)
    }
}

/// What has been used, and what has gone wrong.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    pub calls: u64,
    /// By [`Call::subject`], indexes included.
    pub write_units: BTreeMap<String, f64>,
    pub read_units: f64,
    /// Transactions that tried to take units.
    pub accepts: u64,
    /// Refusals by DynamoDB or Lambda for want of capacity, by the kind of key or the function.
    pub throttles: BTreeMap<String, u64>,
    /// Requests for documents that the CDN caches, and those of them that it passed on.
    pub cdn_lookups: u64,
    pub cdn_misses: u64,
    /// Requests for the time, which the CDN answers itself.
    pub edge_answers: u64,
    /// Requests that the gateway let through, and those that it did not.
    pub gateway_requests: u64,
    pub gateway_throttles: u64,
    pub invocations: u64,
    pub cold_starts: u64,
    pub gigabyte_seconds: f64,
    pub sqs_requests: u64,
    pub injected_faults: u64,
    /// Those of them that struck a relay of the beacon.
    pub relay_faults: u64,
}

impl Usage {
    pub fn all_throttles(&self) -> u64 {
        self.throttles.values().sum::<u64>() + self.gateway_throttles
    }

    fn count_throttle(&mut self, what: &str) {
        *self.throttles.entry(what.to_owned()).or_default() += 1;
    }

    /// The write units of calls that have one of these subjects.
    pub fn write_units_of(&self, subjects: &[&str]) -> f64 {
        subjects.iter().filter_map(|&subject| self.write_units.get(subject)).sum()
    }
}

type Interference = Box<dyn FnMut(&mut Call) -> Option<Fault> + Send>;

pub struct World {
    pub model: Model,
    began: Instant,
    settings: BTreeMap<String, String>,
    dynamodb: Mutex<dynamodb::DynamoDb>,
    lambda: Mutex<lambda::Lambda>,
    gateway: Mutex<gateway::Gateway>,
    cdn: cdn::Cdn,
    queues: queues::Queues,
    stream: triggers::Stream,
    stripe: Mutex<stripe::Stripe>,
    mailbox: Mutex<mailbox::Mailbox>,
    relays: Mutex<[Relay; 2]>,
    challenges: Mutex<challenges::Provider>,
    interference: Mutex<Interference>,
    /// The chance of each mishap that is not a call's: of schedules, streams, instances and answers.
    mishaps: Mutex<f64>,
    usage: Mutex<Usage>,
    history: Mutex<DefaultHasher>,
}

/// Runs `story` in a new world.
pub fn simulate<T>(seed: u64, model: Model, story: impl AsyncFnOnce(Arc<World>) -> T) -> T {
    fastrand::seed(seed);
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(async {
        let world = Arc::new(World::new(model));
        let client = world.environment("operator", Arc::default()).dynamodb().unwrap();
        local::resources::create_tables(&client).await.unwrap();
        world.start_triggers();
        story(world).await
    })
}

impl World {
    fn new(model: Model) -> Self {
        let settings = [
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", "simulated"),
            ("AWS_SECRET_ACCESS_KEY", "simulated"),
            (settings::DYNAMODB_ENDPOINT, "http://dynamodb.invalid"),
            (settings::SQS_ENDPOINT, "http://sqs.invalid"),
            (settings::LEDGER_TABLE, "LedgerTable"),
            (settings::ORDERS_TABLE, "OrdersTable"),
            (settings::ORDER_QUEUE_URL, "OrderQueue"),
            (settings::EVENT_QUEUE_URL, "EventQueue"),
            (settings::PUBLIC_URL, "https://sale.example"),
            (settings::ORIGIN_SECRET, ORIGIN_SECRET),
            (settings::BEACON_URLS, relays::RELAY_URLS),
            (settings::CHALLENGE_PROVIDER, "turnstile"),
            (settings::CHALLENGE_SITE_KEY, "simulated"),
            (settings::CHALLENGE_SECRET, challenges::SECRET),
            (settings::CHALLENGE_SCRIPT_URL, "https://challenges.invalid/api.js"),
            (settings::CHALLENGE_VERIFY_URL, "https://challenges.invalid/siteverify"),
            (settings::LOGIN_URL, "https://shop.example/login"),
            (settings::JWT_SECRET, "simulated-login-secret-0123456789abcdef"),
            (settings::JWT_ISSUER, "shop"),
            (settings::JWT_AUDIENCE, "flashsale"),
            (settings::CHECKOUT_URL, "https://shop.example/checkout"),
            (settings::CHECKOUT_SECRET, "simulated-checkout-secret-0123456789abcdef"),
            (settings::PAYMENT_SECRET, "whsec_c2ltdWxhdGVkLXBheW1lbnQtc2VjcmV0LTAxMjM0NTY3ODk="),
        ];
        let services = SERVICES.iter().filter(|_| model.has_services);
        let settings = settings.iter().chain(services);
        Self {
            began: Instant::now(),
            settings: settings.map(|&(name, value)| (name.to_owned(), value.to_owned())).collect(),
            dynamodb: Mutex::new(dynamodb::DynamoDb::new(&model)),
            lambda: Mutex::default(),
            gateway: Mutex::new(gateway::Gateway::new(&model)),
            cdn: cdn::Cdn::default(),
            queues: queues::Queues::default(),
            stream: triggers::Stream::default(),
            stripe: Mutex::default(),
            mailbox: Mutex::default(),
            relays: Mutex::new([Relay::Honest; 2]),
            challenges: Mutex::default(),
            interference: Mutex::new(Box::new(|_| None)),
            mishaps: Mutex::default(),
            usage: Mutex::default(),
            history: Mutex::default(),
            model,
        }
    }

    pub fn now(&self) -> Timestamp {
        self.model.beacon.epoch() + self.began.elapsed()
    }

    pub fn after(&self, seconds: i64) -> Timestamp {
        self.now() + SignedDuration::from_secs(seconds)
    }

    pub async fn sleep_until(&self, time: Timestamp) {
        if let Ok(wait) = time.duration_since(self.now()).try_into() {
            tokio::time::sleep(wait).await;
        }
    }

    pub fn settings(&self) -> BTreeMap<String, String> {
        self.settings.clone()
    }

    pub fn site(self: &Arc<Self>) -> Site {
        let world = self.clone();
        let send = move |request, source| Box::pin(world.clone().request(request, source)) as _;
        Site::new(&self.settings().into(), self.clock(SignedDuration::ZERO), Arc::new(send))
    }

    pub fn operator(self: &Arc<Self>) -> Operator {
        let environment = self.environment("operator", Arc::default()).patient();
        Operator {
            store: environment.store().unwrap(),
            clock: environment.clock,
            beacon: self.model.beacon.chain(),
            has_challenge: true,
        }
    }

    pub async fn apply(self: &Arc<Self>, terms: &Terms) -> Site {
        self.operator().apply(terms, &Page::default(), &seeded_key()).await.unwrap();
        self.site().about(terms.id.as_str())
    }

    /// From now on every call passes through `interference`, which may change it or have it fail.
    pub fn interfere(&self, interference: impl FnMut(&mut Call) -> Option<Fault> + Send + 'static) {
        *lock(&self.interference) = Box::new(interference);
    }

    pub fn set_mishaps(&self, chance: f64) {
        *lock(&self.mishaps) = chance;
    }

    pub fn usage(&self) -> MutexGuard<'_, Usage> {
        lock(&self.usage)
    }

    /// A digest of every call and answer so far, each with its time.
    pub fn history(&self) -> u64 {
        lock(&self.history).finish()
    }

    /// The servers that the SDK does not speak to.
    fn web(self: &Arc<Self>) -> Web {
        let world = Arc::downgrade(self);
        Web::new(move |request| Box::pin(world.upgrade().unwrap().serve_web(request)))
    }

    async fn serve_web(self: Arc<Self>, request: WebRequest) -> Result<WebResponse, WebError> {
        let (url, body) =
            (request.uri().to_string(), String::from_utf8_lossy(request.body()).into());
        match request.uri().host().unwrap() {
            "stripe.invalid" => self.serve_stripe(request).await,
            "ses.invalid" => self.serve_ses(request).await,
            "endpoint.invalid" => self.serve_endpoint(request).await,
            "login.invalid" => Err(WebError::Timeout),
            "challenges.invalid" => self.verify_challenge(body).await.map(WebResponse::new),
            _ => self.serve_round(url).await.map(WebResponse::new),
        }
    }

    fn remember(&self, what: impl Hash) {
        (self.began.elapsed(), what).hash(&mut *lock(&self.history));
    }

    fn mishap(&self) -> bool {
        let happens = fastrand::f64() < *lock(&self.mishaps);
        self.usage().injected_faults += u64::from(happens);
        happens
    }

    fn clock(&self, offset: SignedDuration) -> Clock {
        let (epoch, began) = (self.model.beacon.epoch(), self.began);
        Clock::new(move || epoch + began.elapsed() + offset)
    }
}

fn json_response(status: u16, body: &serde_json::Value) -> WebResponse {
    axum::http::Response::builder().status(status).body(body.to_string().into()).unwrap()
}

pub fn seeded_key() -> SaleKey {
    SaleKey::new(std::array::from_fn(|_| fastrand::u8(..)))
}

/// Sleeps for a number of milliseconds drawn from the range.
pub async fn pause(millis: std::ops::RangeInclusive<u64>) {
    tokio::time::sleep(Duration::from_millis(fastrand::u64(millis))).await;
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Runs `work` on every input, on all cores.
pub fn in_parallel<I: Send, T: Send>(
    inputs: impl Iterator<Item = I> + Send,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let inputs = Mutex::new(inputs);
    let worker = || std::iter::from_fn(|| lock(&inputs).next()).map(&work).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}
