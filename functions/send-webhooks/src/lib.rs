//! Posts each event to the shop's endpoint, signed as Standard Webhooks says, until it answers 2xx.

use std::time::Duration;

use http::{Request, header::CONTENT_TYPE};
use runtime::{
    Clock, Environment, Error, EventFunction, Function, SettingError, Web,
    metrics::Metric,
    settings::{self, EVENTS_SECRET, EVENTS_URL, WEBHOOK_QUEUE_URL},
    web,
};
use store::Queue;
use subscriber::{NotYet, Received, SqsBatchResponse, SqsEvent, Subscriber};
use url::Url;
use webhooks::Secrets;

/// The least that the specification advises.
const ANSWER_WITHIN: Duration = Duration::from_secs(15);

pub struct SendWebhooks {
    queue: Queue,
    url: Url,
    secrets: Secrets,
    web: Web,
    clock: Clock,
}

impl Function for SendWebhooks {
    fn start(environment: &Environment) -> Result<Self, SettingError> {
        Ok(Self {
            queue: environment.queue(WEBHOOK_QUEUE_URL)?,
            url: settings::parse_secure_url(
                EVENTS_URL,
                &environment.settings.required(EVENTS_URL)?,
            )?,
            secrets: Secrets::new(&environment.settings, EVENTS_SECRET)?,
            web: environment.web().with_timeout(ANSWER_WITHIN),
            clock: environment.clock.clone(),
        })
    }
}

impl EventFunction for SendWebhooks {
    type Event = SqsEvent;
    type Answer = SqsBatchResponse;

    async fn handle(&self, batch: SqsEvent) -> Result<SqsBatchResponse, Error> {
        Ok(subscriber::deliver(self, &batch).await)
    }
}

impl Subscriber for SendWebhooks {
    async fn receive(&self, Received { event, json }: &Received<'_>) -> Result<(), NotYet> {
        // The specification allows no point in an id, and many frameworks parse only plain JSON.
        let headers = self.secrets.sign(&event.id.replace('.', "_"), json, self.clock.now());
        let request = Request::post(self.url.as_str()).header(CONTENT_TYPE, "application/json");
        let request = headers.into_iter().fold(request, |it, (name, value)| it.header(name, value));
        let answer = self.web.send(request.body(json.as_bytes().into())?).await;
        answer.and_then(web::successful).map_err(|error| {
            NotYet::Unavailable(format!("the shop's endpoint did not take it: {error}"))
        })?;
        Metric::WebhooksSent.add(1);
        Ok(())
    }

    fn queue(&self, _: &str) -> &Queue {
        &self.queue
    }
}
