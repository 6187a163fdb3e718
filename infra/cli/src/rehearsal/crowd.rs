//! What the whole crowd shares: its connections, the cached documents, and the log.

use std::{
    net::Ipv4Addr,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use api::{ProblemDocument, PublishedDraw, Status};
use domain::draw::Seed;
use local::shop::Shop;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::de::DeserializeOwned;
use tokio::{
    sync::{OnceCell, Semaphore, watch},
    time::{Instant, sleep},
};

use super::log::{Log, Step};
use crate::connection::Connection;

/// Keeps the crowd within the usual limit on open files. Scripts share theirs apart from people's,
/// or they would crowd people out of this machine rather than out of the sale.
const CONNECTIONS_FOR_SCRIPTS: usize = 16;
const CONNECTIONS_FOR_PEOPLE: usize = 64;

/// A gateway answers 500 for a function that is throttled, so one such answer proves no fault.
const MOST_FAILURES: u32 = 5;

/// What was asked for, or the code of the refusal.
pub type Answer<T> = std::result::Result<T, String>;

pub struct Crowd {
    pub http: reqwest::Client,
    pub shop: Shop,
    /// As the CDN would serve it.
    pub status: watch::Receiver<Status>,
    url: String,
    seed: OnceCell<Seed>,
    scripts: Semaphore,
    people: Semaphore,
    log: Mutex<Log>,
}

impl Crowd {
    pub fn new(connection: &Connection, shop: Shop, status: watch::Receiver<Status>) -> Self {
        Self {
            http: connection.http.clone(),
            shop,
            status,
            url: connection.url.clone(),
            seed: OnceCell::new(),
            scripts: Semaphore::new(CONNECTIONS_FOR_SCRIPTS),
            people: Semaphore::new(CONNECTIONS_FOR_PEOPLE),
            log: Mutex::default(),
        }
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn path(&self, document: &str) -> String {
        format!("/api/sales/{}/{document}", self.status.borrow().id)
    }

    /// A request from the address of the buyer with this number.
    pub fn request(&self, number: u32, method: Method, path: &str) -> RequestBuilder {
        let address = Ipv4Addr::from_bits(0x0a00_0000 + number);
        (self.http.request(method, format!("{}{path}", self.url)))
            .header("cloudfront-viewer-address", format!("{address}:443"))
    }

    /// Waits for the draw.
    pub async fn seed(&self) -> Result<Seed> {
        let fetch = async || loop {
            self.status.clone().wait_for(|status| status.line.drawn.is_some()).await?;
            let response = self.request(0, Method::GET, &self.path("draw")).send().await?;
            // The instance that answers may be a moment behind the status, or busy.
            if let Ok(PublishedDraw { seed: Some(seed), .. }) = response.json().await {
                return anyhow::Ok(seed);
            }
            sleep(Duration::from_millis(250)).await;
        };
        self.seed.get_or_try_init(fetch).await.copied()
    }

    /// Sends until the answer is more than "come back later".
    pub async fn exchange<T: DeserializeOwned, F: Future<Output = Result<Response>>>(
        &self,
        step: Step,
        is_hammering: bool,
        send: impl Fn() -> F,
    ) -> Result<Answer<T>> {
        let mut failures = 0;
        loop {
            let connection =
                if is_hammering { &self.scripts } else { &self.people }.acquire().await?;
            let started = Instant::now();
            let response = send().await?;
            let (status, retry_after) =
                (response.status(), response.headers().get("retry-after").cloned());
            let body = response.bytes().await?;
            drop(connection);
            self.log().latencies.entry(step).or_default().push(started.elapsed());
            match status {
                StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                    self.log().sent_away += 1;
                    let wait = retry_after.and_then(|wait| wait.to_str().ok()?.parse().ok());
                    sleep(Duration::from_secs(wait.unwrap_or(1))).await;
                }
                _ if status.is_server_error() => {
                    failures += 1;
                    ensure!(failures < MOST_FAILURES, "the stack keeps answering {status}");
                    self.log().failed += 1;
                    sleep(Duration::from_secs(1)).await;
                }
                _ if status.is_success() => return Ok(Ok(serde_json::from_slice(&body)?)),
                _ => {
                    let problem: ProblemDocument = serde_json::from_slice(&body).context(status)?;
                    return Ok(Err(problem.code));
                }
            }
        }
    }
}
