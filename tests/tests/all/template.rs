//! `template.yaml` against what the functions really do.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use local::{
    conditions::Conditions,
    functions::Instance,
    template::{self, Function, TEMPLATE, Trigger, entries, list},
};
use runtime::{Environment, Settings, http::ORIGIN_HEADER, settings};

use crate::support::*;

/// An action, and a logical id with any index.
type Right = (String, String);

/// What Lambda itself uses, to poll for a function and to log.
const LAMBDAS_OWN: [&str; 9] = [
    "sqs:ReceiveMessage",
    "sqs:DeleteMessage",
    "sqs:GetQueueAttributes",
    "dynamodb:DescribeStream",
    "dynamodb:GetRecords",
    "dynamodb:GetShardIterator",
    "dynamodb:ListStreams",
    "logs:CreateLogStream",
    "logs:PutLogEvents",
];

/// In a stack with these settings.
pub fn granted(function: &Function, settings: &BTreeMap<String, String>) -> BTreeSet<Right> {
    let conditions = Conditions(settings);
    let properties_of =
        |reference| template::target(reference).map(|id| &TEMPLATE["Resources"][id]["Properties"]);
    let owner = properties_of(&function.properties["Role"]).unwrap_or(function.properties);
    let mut rights = BTreeSet::new();
    for policy in list(&owner["Policies"]).map(|policy| properties_of(policy).unwrap_or(policy)) {
        for statement in list(&policy.get("PolicyDocument").unwrap_or(policy)["Statement"]) {
            let statement = conditions.choose(statement);
            let Some(resource) = statement.get("Resource") else { continue };
            let resources =
                resource.as_array().map_or(vec![resource], |many| many.iter().collect());
            let resources = resources.into_iter().map(|resource| conditions.choose(resource));
            for resource in resources.filter(|resource| resource["Ref"] != "AWS::NoValue") {
                let arn = resource["Fn::Sub"]
                    .as_str()
                    .or(resource["Fn::GetAtt"].as_str())
                    .expect("no wildcard");
                let name = arn.replace(".Arn", "").replace(['$', '{', '}'], "");
                let actions = list(&statement["Action"]).map(|action| action.as_str().unwrap());
                rights.extend(
                    actions
                        .filter(|action| !LAMBDAS_OWN.contains(action))
                        .map(|action| (action.into(), name.clone())),
                );
            }
        }
    }
    rights
}

/// A transaction needs the right for each of its members, and a batch send that for one send.
pub fn needed(call: &Call) -> Vec<Right> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let (body, action) = (&call.body, format!("dynamodb:{}", call.operation));
    match call.operation.as_str() {
        "SendMessage" | "SendMessageBatch" => {
            vec![("sqs:SendMessage".into(), text(&body["QueueUrl"]))]
        }
        "ChangeMessageVisibility" => {
            vec![("sqs:ChangeMessageVisibility".into(), text(&body["QueueUrl"]))]
        }
        "GetQueueAttributes" => Vec::new(),
        "BatchGetItem" => entries(&body["RequestItems"])
            .map(|(table, _)| (action.clone(), table.into()))
            .collect(),
        "GetItem" | "Query" => {
            let index = body["IndexName"].as_str().map(|index| format!("/index/{index}"));
            vec![(action, text(&body["TableName"]) + &index.unwrap_or_default())]
        }
        _ => call
            .writes()
            .iter()
            .map(|(operation, write)| (format!("dynamodb:{operation}"), text(&write["TableName"])))
            .collect(),
    }
}

/// Every path of a sale, with each function that can renew a snapshot left alone to do it.
async fn whole_sale(world: &Arc<World>) {
    let mut terms = paying_within(60, race(&[3, 1, 1, 1], world.after(2)));
    terms.ends_at = world.after(100);
    terms.limits.address_per_minute = 100;
    let site = open(world, &terms).await;
    site.get("/s/sale").await;
    site.get("/").await;
    let buyers = crowd(&site, 0..6).await;
    site.until_state("open").await;

    winner(&site, 0).await.0.cancel().await;
    let (_, order) = winner(&site, 1).await;
    site.pay(&order, "p").await;
    let (_, refunded) = winner(&site, 7).await;
    site.pay(&refunded, "q").await;
    site.callback(&refund(&refunded, "q", "r", None)).await;
    seconds(3).await;
    site.pay(
        &Answer {
            body: json!({"id": "sale_000000000000000000000000", "amount": 1, "currency": "CNY"}),
            ..order
        },
        "p",
    )
    .await;
    winner(&site, 2).await;
    let url = buyers[2].order_url("a").await;
    let too_late = site.entered(6).await;
    let gone = too_late.order_url("b").await;
    for (buyer, item) in buyers[3..].iter().zip(["b", "c", "d"]) {
        let order = buyer.buy(item, 1).await;
        persist(|| site.pay(&order, "p")).await;
        seconds(2).await;
        match item {
            "b" => site.status().await,
            "c" => buyer.turn(item).await,
            _ => buyers[2].post(&url, 1).await,
        };
    }
    too_late.post(&gone, 1).await;
    terms.id = "opened-by-status".parse().unwrap();
    open(world, &terms).await.status().await;
}

/// A draw with a latecomer, in which each function is again left alone to renew the snapshot.
async fn whole_draw(world: &Arc<World>) {
    let mut terms = draw(&[1, 9], world.after(2));
    (terms.id, terms.ends_at) = ("draw".parse().unwrap(), world.after(60));
    terms.eligibility.not_winners_of = vec![SALE.parse().unwrap()];
    let site = open(world, &terms).await;
    assert_eq!(site.buyer(1).enter().await.brief(), (403, "not_eligible"));
    let (winner, buyer) = (site.entered_for(10, "a", 1).await, site.entered(11).await);
    world.fire("draw-sale").await;
    site.draw("").await;
    seconds(2).await;
    winner.look_at_entry().await;
    let url = buyer.order_url("b").await;
    seconds(2).await;
    buyer.post(&url, 1).await;
    site.entered_for(0, "b", 1).await;
    world.fire("serve-lines").await;
}

/// Every path through the outside services, each of which also fails once.
async fn with_services(world: &Arc<World>) {
    let site = open(world, &paying_within(20, race(&[5], world.now()))).await;
    site.get("/api/login?return_to=https://sale.example/s/sale").await;
    site.get("/api/stripe/checkout?order=forged").await;
    world.set_endpoint(Endpoint::Answers(500));
    world.set_ses(Endpoint::Answers(500));
    let mut sessions = Vec::new();
    for number in 0..5 {
        let (buyer, order) = winner_with_mail(&site, number, "en").await;
        sessions.push(buyer.press_pay(order.text("checkout_url")).await.unwrap());
    }
    let payment_id = world.pay_at_stripe(&sessions[0], Means::Card).await.unwrap();
    seconds(5).await;
    world.refund_at_stripe(&payment_id, None);
    seconds(10).await;
    world.set_stripe(Endpoint::Answers(503));
    seconds(15).await;
    join_all(sessions[1..].iter().map(|late| world.pay_at_stripe(late, Means::Card))).await;
    world.set_stripe(Endpoint::Works);
    seconds(30).await;
}

#[test]
fn no_call_is_without_a_right_and_no_right_without_a_call() {
    let calls = unscheduled(async |world| {
        let calls = record(&world);
        whole_sale(&world).await;
        whole_draw(&world).await;
        // What is left for the schedule: an order to rescue, one to expire, and the sale to settle.
        let (kept, mut lost, mut conflicts) = (calls.clone(), true, 1);
        world.interfere(move |call| {
            lock(&kept).push(call.clone());
            if call.is_sqs() && std::mem::take(&mut lost) {
                return Some(Fault::Drop);
            }
            let expires = call.caller == "sweep-sales" && call.is_transaction();
            (expires && std::mem::take(&mut conflicts) == 1).then_some(Fault::Conflict)
        });
        world.site().entered(9).await.buy("a", 1).await;
        world.fire("sweep-sales").await;
        world.fire("sweep-sales").await;
        calls
    });
    let (further, settings) = story_with_services(async |world| {
        let calls = record(&world);
        with_services(&world).await;
        (calls, world.settings())
    });
    for function in template::functions() {
        let calls = [lock(&calls).clone(), lock(&further).clone()].concat();
        let used =
            calls.iter().filter(|call| call.caller == function.name).flat_map(needed).collect();
        // SES is not called through the SDK, and the stand-in checks no rights.
        let mut granted = granted(&function, &settings);
        granted.retain(|(action, _)| action != "ses:SendEmail");
        assert_eq!(granted, used, "{}", function.name);
        if OPEN_TO_ALL.contains(&function.name) {
            for call in calls.iter().filter(|call| call.caller == function.name) {
                assert!(conditions_allow(&function, call), "{call:?}");
            }
        }
    }
}

/// The functions that ask for no token, ticket or signature.
const OPEN_TO_ALL: [&str; 2] = ["sale-api", "storefront"];

/// Whether the function has a statement for a call of one table, and the call meets its conditions.
fn conditions_allow(function: &Function, call: &Call) -> bool {
    let body = &call.body;
    let batch = list(&body["RequestItems"]["LedgerTable"]["Keys"]).map(|key| &key["pk"]);
    let values = &body["ExpressionAttributeValues"];
    let single = [&body["Key"]["pk"], &body["Item"]["pk"], &values[":pk"], &values[":lane"]];
    let keys: Vec<_> = batch.chain(single).filter_map(|key| key["S"].as_str()).collect();
    let attributes =
        body["ProjectionExpression"].as_str().unwrap_or_default().split_terminator(", ");
    let attributes: Vec<_> = attributes.collect();
    let all_among = |given: &[&str], allowed: &Value| {
        let is_allowed = |value| list(allowed).any(|it| fits(it.as_str().unwrap(), value));
        allowed.is_null() || given.iter().copied().all(is_allowed)
    };
    let (action, resource) = needed(call).remove(0);
    let statements = list(&function.properties["Policies"]).flat_map(|it| list(&it["Statement"]));
    statements.into_iter().any(|statement| {
        let (condition, named) = (&statement["Condition"], statement["Resource"].to_string());
        let select = &condition["StringEquals"]["dynamodb:Select"];
        list(&statement["Action"]).any(|own| *own == action)
            && named.contains(resource.split('/').next().unwrap())
            && named.contains("/index/") == resource.contains("/index/")
            && all_among(&keys, &condition["ForAllValues:StringLike"]["dynamodb:LeadingKeys"])
            && all_among(
                &attributes,
                &condition["ForAllValues:StringEquals"]["dynamodb:Attributes"],
            )
            && (select.is_null() || *select == body["Select"])
    })
}

#[test]
fn a_function_that_anybody_can_call_reaches_no_contact_and_changes_no_stock() {
    let mut forbidden = Vec::new();
    for table in ["LedgerTable", "OrdersTable"] {
        for pk in ["sale#entries#00", "sale#accounts#00", "sale#orders#00"] {
            let key = json!({"pk": {"S": pk}});
            let values = json!({":pk": {"S": pk}});
            forbidden.extend([
                ("GetItem", json!({"TableName": table, "Key": key})),
                ("BatchGetItem", json!({"RequestItems": {"LedgerTable": {"Keys": [key]}}})),
                ("Query", json!({"TableName": table, "ExpressionAttributeValues": values})),
            ]);
        }
        let lane = json!({":lane": {"S": "sale#a#0"}});
        let whole =
            json!({"TableName": table, "IndexName": "open", "ExpressionAttributeValues": lane});
        let mut contact = whole.clone();
        (contact["Select"], contact["ProjectionExpression"]) =
            ("SPECIFIC_ATTRIBUTES".into(), "contact".into());
        forbidden.extend([("Query", whole), ("Query", contact)]);
        for pk in ["sale#stock#a#0", "sale#cursor#a", "sale#entries#00", "sale#orders#00"] {
            let write = json!({"TableName": table, "Key": {"pk": {"S": pk}}});
            forbidden.extend(["PutItem", "UpdateItem", "DeleteItem"].map(|it| (it, write.clone())));
        }
    }
    for function in template::functions().filter(|it| OPEN_TO_ALL.contains(&it.name)) {
        assert!(list(&function.properties["Policies"]).all(|it| it["Statement"].is_array()));
        for (operation, body) in forbidden.clone() {
            let call = Call { caller: function.name, operation: operation.into(), body };
            assert!(!conditions_allow(&function, &call), "{call:?}");
        }
    }
}

#[test]
fn with_a_cdn_no_route_serves_a_request_that_went_round_it() {
    story_with_services(async |world| {
        let environment = Environment::new(world.settings().into()).unwrap();
        for function in template::functions() {
            let instance = Instance::start(function.name, &environment).unwrap();
            for trigger in function.triggers() {
                let Trigger::Route { method, path } = trigger else { continue };
                for shown in [None, Some(""), Some("a guess")] {
                    let request = axum::http::Request::builder().method(method);
                    let request = shown
                        .into_iter()
                        .fold(request, |it, shown| it.header(ORIGIN_HEADER, shown));
                    let request = request.uri(path.replace(['{', '}'], "")).body("").unwrap();
                    let event =
                        local::events::http(&request, path, [203, 0, 113, 7].into(), world.now());
                    let answer = instance.request(&event).await.unwrap();
                    let problem: Value = serde_json::from_slice(answer.body()).unwrap();
                    assert_eq!(problem["code"], "wrong_host", "{method} {path}");
                }
            }
        }
    });
}

#[test]
fn the_template_names_this_release() {
    assert_eq!(TEMPLATE["Outputs"]["Version"]["Value"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_function_refuses_a_login_secret_beside_a_jwks() {
    let mut values = story(async |world| world.settings());
    values.insert(settings::JWKS_URL.into(), "https://shop.invalid/jwks".into());
    let start = |values: &BTreeMap<_, _>| {
        Instance::start("entry-api", &Environment::new(values.clone().into()).unwrap())
    };
    assert!(start(&values).err().unwrap().to_string().contains(settings::JWKS_URL));
    values.insert(settings::JWT_SECRET.into(), settings::NONE.into());
    assert!(start(&values).is_ok());
}

#[test]
fn the_usual_endpoint_setting_counts_unless_the_service_has_its_own() {
    let mut values = story(async |world| world.settings());
    values.insert("AWS_ENDPOINT_URL".into(), "http://127.0.0.1:1".into());
    let environment = Environment::new(values.into()).unwrap();
    let endpoint = |own| environment.config_for(own).unwrap().endpoint_url().unwrap().to_owned();
    assert_eq!(endpoint(settings::SQS_ENDPOINT), "http://sqs.invalid");
    assert_eq!(endpoint("FLASHSALE_UNSET_ENDPOINT"), "http://127.0.0.1:1");
}

#[test]
fn each_function_reads_exactly_the_settings_that_it_is_given() {
    let values = story_with_services(async |world| world.settings());
    for function in template::functions() {
        let read = Arc::new(Mutex::new(BTreeSet::new()));
        let (noted, values) = (read.clone(), values.clone());
        let given = Settings::new(move |name| {
            lock(&noted).insert(name.to_owned());
            values.get(name).cloned()
        });
        Instance::start(function.name, &Environment::new(given).unwrap()).unwrap();
        // Lambda sets those of AWS, and the namespace is read by every binary before it starts.
        let mut read = lock(&read).clone();
        read.retain(|name| !name.starts_with("AWS_"));
        read.insert(settings::METRICS_NAMESPACE.into());
        assert_eq!(
            read,
            function.variables().into_keys().map(String::from).collect(),
            "{}",
            function.name
        );
    }
}

#[test]
fn no_secret_shows() {
    let parameters: BTreeMap<_, _> = entries(&TEMPLATE["Parameters"]).collect();
    for (name, parameter) in parameters.iter().filter(|(name, _)| name.contains("Secret")) {
        assert!(
            parameter["NoEcho"] == true
                && parameter["Default"].as_str().unwrap_or_default().is_empty(),
            "{name}"
        );
    }
    assert!(!TEMPLATE["Outputs"].to_string().contains("Secret"));
}

#[test]
fn every_metric_that_is_watched_is_one_that_functions_count() {
    let source = include_str!("../../../shared/runtime/src/metrics.rs");
    let alarms = template::resources("AWS::CloudWatch::Alarm")
        .filter(|(_, alarm)| alarm["Namespace"].is_object());
    let mut watched: Vec<_> = alarms.map(|(_, alarm)| alarm["MetricName"].clone()).collect();
    let dashboard = TEMPLATE["Resources"]["Dashboard"]["Properties"]["DashboardBody"]["Fn::Sub"]
        .as_str()
        .unwrap();
    let dashboard: Value = serde_json::from_str(dashboard).unwrap();
    let lines =
        list(&dashboard["widgets"]).flat_map(|widget| list(&widget["properties"]["metrics"]));
    watched.extend(
        lines.filter(|line| line[0] == "flashsale/${AWS::StackName}").map(|line| line[1].clone()),
    );
    assert!(watched.len() > 10);
    for name in watched {
        assert!(source.contains(&format!("    {},\n", name.as_str().unwrap())), "{name}");
    }
}

#[test]
fn every_function_is_watched_by_alarms_of_a_size_that_cloudwatch_takes() {
    let mut watched = BTreeSet::new();
    for (id, alarm) in template::resources("AWS::CloudWatch::Alarm") {
        let metrics: Vec<_> = list(&alarm["Metrics"])
            .map(|query| query.pointer("/Fn::If/1").unwrap_or(query))
            .filter_map(|query| query.pointer("/MetricStat/Metric"))
            .collect();
        assert!(metrics.len() <= 10, "{id}");
        watched.extend(metrics.iter().map(|metric| {
            (
                metric["MetricName"].as_str().unwrap(),
                template::target(&metric["Dimensions"][0]["Value"]).unwrap(),
            )
        }));
    }
    for (id, _) in template::resources("AWS::Serverless::Function") {
        assert!(watched.contains(&("Errors", id)) && watched.contains(&("Throttles", id)), "{id}");
    }
}

/// CloudFront's and IAM's `*` stands for any characters, a slash among them.
fn fits(pattern: &str, path: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == path,
        Some((start, rest)) => path
            .strip_prefix(start)
            .is_some_and(|path| (0..=path.len()).any(|skipped| fits(rest, &path[skipped..]))),
    }
}

#[test]
fn the_cdn_caches_what_is_public_and_nothing_of_a_buyers_whatever_things_are_called() {
    let behaviours =
        &TEMPLATE["Resources"]["Cdn"]["Properties"]["DistributionConfig"]["CacheBehaviors"];
    let policy = |path: String| {
        let first = list(behaviours)
            .find(|behaviour| fits(behaviour["PathPattern"].as_str().unwrap(), &path));
        template::target(&first.unwrap()["CachePolicyId"])
    };
    for name in ["sale", "draw", "orders"] {
        assert_eq!(policy(format!("/api/sales/{name}")), Some("StatusCachePolicy"));
        for document in ["draw", "draw/0", "draw/passed/0"] {
            assert_eq!(policy(format!("/api/sales/{name}/{document}")), Some("DrawCachePolicy"));
        }
        for own in ["entry", "turn", "order", &format!("orders/{name}/draw")] {
            assert_eq!(policy(format!("/api/sales/{name}/{own}")), None, "{name}/{own}");
        }
    }
}

#[test]
fn the_runbook_covers_every_alarm() {
    let runbook = include_str!("../../../docs/operating.md");
    for (id, _) in template::resources("AWS::CloudWatch::Alarm") {
        assert!(runbook.contains(id.trim_end_matches("Alarm")), "{id}");
    }
}

#[test]
fn sam_local_is_given_every_endpoint_and_only_variables_that_the_template_declares() {
    let file: Value =
        serde_json::from_str(include_str!("../../../infra/sam-local/env.json")).unwrap();
    let given: BTreeMap<_, _> =
        entries(&file["Parameters"]).map(|(name, value)| (name, value.as_str().unwrap())).collect();
    let declared: BTreeSet<_> =
        template::functions().flat_map(|function| function.variables().into_keys()).collect();
    assert_eq!(given.keys().copied().collect::<BTreeSet<_>>(), declared);
    let settings = given.iter().map(|(&name, &value)| (name.into(), value.into())).collect();
    for function in template::functions().filter(|it| Conditions(&settings).allow(it.condition)) {
        let (own, given) = (function.variables(), given.clone());
        let mut values: BTreeMap<_, _> =
            own.keys().map(|&name| (name.to_owned(), given[name].to_owned())).collect();
        for name in ["AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SAM_LOCAL"] {
            values.insert(name.into(), "local".into());
        }
        let start = |values: &BTreeMap<_, _>| {
            Instance::start(function.name, &Environment::new(values.clone().into()).unwrap())
        };
        assert!(start(&values).is_ok(), "{}", function.name);
        values.retain(|name, _| !name.ends_with("_ENDPOINT"));
        assert!(start(&values).is_err(), "{} would reach the real AWS", function.name);
    }
}

#[test]
fn a_stack_deploys_nothing_of_a_service_that_it_does_not_use() {
    let deployed = |settings: &BTreeMap<String, String>| {
        let resources = entries(&TEMPLATE["Resources"]);
        let deployed =
            resources.filter(|(_, it)| Conditions(settings).allow(it["Condition"].as_str()));
        deployed.map(|(id, _)| id).collect::<BTreeSet<_>>()
    };
    let bare = deployed(&BTreeMap::new());
    for (setting, words) in [
        (settings::OIDC_ISSUER, &["Oidc"][..]),
        (settings::STRIPE_SECRET_KEY, &["Stripe", "Checkout"]),
        (settings::MAIL_FROM, &["Mail"]),
        (settings::EVENTS_URL, &["Webhook", "Undelivered"]),
    ] {
        let is_its = |id: &&str| words.iter().any(|word| id.contains(word));
        let with = deployed(&[(setting.into(), "set".into())].into());
        assert!(with.len() > bare.len() && with.difference(&bare).all(is_its), "{setting}");
        assert!(!bare.iter().any(is_its), "{setting}");
    }
}
