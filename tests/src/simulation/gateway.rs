//! API Gateway, with the template's routes and throttles.

use std::{
    collections::BTreeMap,
    net::IpAddr,
    ops::RangeInclusive,
    sync::{Arc, LazyLock},
};

use axum::http::{HeaderValue, Request};
use local::template::{self, TEMPLATE, Trigger};
use runtime::http::ORIGIN_HEADER;

use super::{Model, ORIGIN_SECRET, World, capacity::Limits, lock, pause};
use crate::client::Answer;

/// A method, and a path as the template has it.
pub type Route = (&'static str, &'static str);

/// An account's in the newer regions. Unlike its rate, it cannot be raised.
const ACCOUNT_BURST: f64 = 1250.0;

/// What the gateway and the invoke add, on the way to a function and on the way back. AWS publishes
/// no figure, so these are assumed.
const WAY_IN_MS: RangeInclusive<u64> = 6..=18;
const WAY_OUT_MS: RangeInclusive<u64> = 3..=8;

/// Each route, and its function.
static ROUTES: LazyLock<Vec<(Route, &str)>> = LazyLock::new(|| {
    let routes = |function: template::Function| {
        function.triggers().filter_map(move |trigger| match trigger {
            Trigger::Route { method, path } => Some(((method, path), function.name)),
            _ => None,
        })
    };
    template::functions().flat_map(routes).collect()
});

/// The function that serves a request, and the route's path.
pub fn route(request: &Request<String>) -> Option<(&'static str, &'static str)> {
    find_route(request).map(|((_, path), function)| (function, path))
}

fn find_route(request: &Request<String>) -> Option<(Route, &'static str)> {
    let segments = || request.uri().path().split('/');
    let fits = |path: &str| {
        (path.ends_with("+}") && path.split('/').count() < segments().count()
            || path.split('/').count() == segments().count())
            && path
                .split('/')
                .zip(segments())
                .all(|(own, given)| own == given || own.starts_with('{'))
    };
    ROUTES.iter().copied().find(|((method, path), _)| request.method() == *method && fits(path))
}

struct Throttle {
    per_second: f64,
    burst: f64,
}

pub struct Gateway {
    throttles: BTreeMap<Route, Throttle>,
    account_per_second: f64,
    /// By route. `None` is the whole account.
    used: Limits<Option<Route>>,
}

impl Gateway {
    pub fn new(model: &Model) -> Self {
        let api = &TEMPLATE["Resources"]["Api"]["Properties"];
        let throttle = |(method, path): Route| {
            let own = api["RouteSettings"].get(format!("{method} {path}"));
            let settings = own.unwrap_or(&api["DefaultRouteSettings"]);
            let [per_second, burst] = ["ThrottlingRateLimit", "ThrottlingBurstLimit"]
                .map(|name| model.parameter(template::target(&settings[name]).unwrap()));
            Throttle { per_second, burst }
        };
        Self {
            throttles: ROUTES.iter().map(|&(route, _)| (route, throttle(route))).collect(),
            account_per_second: model.account_requests_per_second,
            used: Limits::default(),
        }
    }

    fn is_spent(&self, route: Route) -> bool {
        let Throttle { per_second, burst } = self.throttles[&route];
        self.used.is_spent(&Some(route), burst / per_second)
            || self.used.is_spent(&None, ACCOUNT_BURST / self.account_per_second)
    }

    fn charge(&mut self, route: Route) {
        self.used.charge(Some(route), 1.0 / self.throttles[&route].per_second);
        self.used.charge(None, 1.0 / self.account_per_second);
    }
}

impl World {
    /// Whether the gateway turns a request on this route away just now, which is counted if so. A
    /// crowd that is refused millions of times asks this first, and makes only the requests that pass.
    pub fn is_throttled(&self, route: Route) -> bool {
        let is_spent = lock(&self.gateway).is_spent(route);
        self.usage().gateway_throttles += u64::from(is_spent);
        is_spent
    }

    pub(super) async fn request(
        self: Arc<Self>,
        mut request: Request<String>,
        source: IpAddr,
    ) -> Answer {
        let own = |status| Answer { status, ..Answer::default() };
        let Some((route @ (_, path), function)) = find_route(&request) else { return own(404) };
        if self.is_throttled(route) {
            return own(429);
        }
        lock(&self.gateway).charge(route);
        self.usage().gateway_requests += 1;

        // Every request has come through the CDN, unless a test shows another secret.
        request
            .headers_mut()
            .entry(ORIGIN_HEADER)
            .or_insert(HeaderValue::from_static(ORIGIN_SECRET));
        let (world, event) =
            (self.clone(), local::events::http(&request, path, source, self.now()));
        // A task of its own, since a function runs to its end even if its caller leaves.
        let invocation = tokio::spawn(async move {
            pause(WAY_IN_MS).await;
            world.invoke(function, async move |instance| instance.request(&event).await).await
        });
        let answer = invocation.await.unwrap().map_or(own(500), Answer::new);
        pause(WAY_OUT_MS).await;
        self.remember((answer.status, &answer.body));
        if self.mishap() { own(0) } else { answer }
    }
}
