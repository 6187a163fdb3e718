//! Each function's own binary, through the Lambda Runtime API.

use std::{collections::BTreeMap, sync::Arc};

use flashsale_tests::runtime_api::{RunningFunction, function_binary, http_answer, http_event};
use local::{conditions::Conditions, events, template};
use runtime::{Clock, settings};

use crate::support::*;

#[tokio::test]
async fn the_binaries_serve_a_purchase_and_log_nothing_private() {
    let _machine = MACHINE.lock().await;
    let dev = Dev::start("--no-demo").await;
    let (sqs, outputs) = (dev.environment.sqs().unwrap(), &dev.description.outputs);
    let mut environment = dev.description.environment.clone();
    environment.insert(settings::METRICS_NAMESPACE.into(), "test".into());
    // Queues that `dev` does not serve, so that the work falls to the binaries.
    for (setting, name) in
        [(settings::ORDER_QUEUE_URL, "orders"), (settings::EVENT_QUEUE_URL, "events")]
    {
        let queue = sqs.create_queue().queue_name(name).send().await.unwrap();
        environment.insert(setting.into(), queue.queue_url.unwrap());
    }
    let receive = async |setting: &str| {
        let request = sqs.receive_message().queue_url(&environment[setting]).wait_time_seconds(20);
        request.send().await.unwrap().messages()[0].body.clone().unwrap()
    };
    let mut functions = BTreeMap::new();
    for function in template::functions().filter(|it| Conditions(&environment).allow(it.condition))
    {
        functions.insert(
            function.name,
            RunningFunction::start(&function_binary(function.name), &environment).await,
        );
    }
    let functions = Arc::new(functions);
    for scheduled in ["sweep-sales", "draw-sale", "serve-lines"] {
        assert_eq!(
            functions[scheduled].invoke(events::schedule(Timestamp::now())).await.0,
            Value::Null
        );
    }

    let routed = functions.clone();
    let send = move |request, source| {
        let (functions, (name, event)) = (routed.clone(), http_event(&request, source));
        Box::pin(async move { http_answer(&functions[name].invoke(event).await.0) }) as _
    };
    let site = Site::new(&dev.environment.settings, Clock::system(), Arc::new(send))
        .watched(crate::openapi::check);
    dev.apply(&race(&[1], Timestamp::now())).await;
    assert_eq!(site.get("/s/sale").await.status, 200);
    let buyer = site.entered(1).await;
    let order = buyer.buy("a", 1).await;
    assert_eq!(order.brief(), (202, "pending"));

    let message = receive(settings::ORDER_QUEUE_URL).await;
    let batch = events::sqs(
        [("good", message.as_str()), ("bad", &buyer.phone)].map(|(id, body)| events::Message {
            id,
            receipt: id,
            body,
            received: 1,
        }),
    );
    assert_eq!(events::failures(&functions["write-orders"].invoke(batch).await.0), ["bad"]);
    assert_eq!(buyer.order().await.brief(), (200, "unpaid"));

    let table =
        dev.environment.dynamodb().unwrap().scan().table_name(&outputs["OrdersTable"]).send().await;
    let image = json!(serde_dynamo::Item::from(table.unwrap().items()[0].clone()));
    let record = events::stream_record("1", Timestamp::now().as_second(), &Value::Null, &image);
    assert_eq!(
        events::failures(&functions["publish-events"].invoke(json!({"Records": [record]})).await.0),
        [""; 0]
    );
    assert!(receive(settings::EVENT_QUEUE_URL).await.contains("order.placed"));

    assert_eq!(site.pay(&order, "p").await.brief(), (200, "paid"));
    site.until_state("sold_out").await;

    let logs: String = functions.values().map(RunningFunction::output).collect();
    let lines: Vec<Value> = logs.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for metric in [
        "Entries",
        "OrdersAccepted",
        "OrdersPlaced",
        "CleanRuns",
        "CleanDrawingRuns",
        "CleanServingRuns",
        "Faults",
    ] {
        let named =
            |line: &&Value| line["_aws"]["CloudWatchMetrics"][0]["Metrics"][0]["Name"] == metric;
        assert_eq!(lines.iter().find(named).unwrap()[metric], 1);
    }
    let secrets = environment
        .iter()
        .filter(|(name, _)| name.ends_with("_SECRET"))
        .map(|(_, value)| value.as_str());
    for private in secrets.chain([&buyer.phone[3..], buyer.ticket()]) {
        assert!(!logs.contains(private), "{logs}");
    }
}

#[tokio::test]
async fn a_function_refuses_to_start_on_a_missing_or_weak_secret() {
    let dev = Dev::start("--no-demo").await;
    for (function, secret, weak) in [
        ("entry-api", settings::JWT_SECRET, "hunter2-hunter2"),
        ("submit-order", settings::CHECKOUT_SECRET, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"),
        ("record-payment", settings::PAYMENT_SECRET, "whsec_aHVudGVyMg=="),
    ] {
        for value in ["", weak] {
            let mut environment = dev.description.environment.clone();
            environment.insert(secret.into(), value.into());
            let mut started =
                RunningFunction::start(&function_binary(function), &environment).await;
            assert!(!started.child.wait().await.unwrap().success());
            assert!(
                started.output().contains(secret) && !started.output().contains(weak),
                "{}",
                started.output()
            );
        }
    }
}

#[tokio::test]
async fn the_sample_events_are_ones_that_their_functions_take() {
    let dev = Dev::start("--no-demo").await;
    for (function, file, field, expected) in [
        ("sale-api", "status", "/statusCode", json!(404)),
        ("write-orders", "order-message", "/batchItemFailures/0/itemIdentifier", json!("1")),
        ("publish-events", "order-written", "/batchItemFailures", json!([])),
        ("sweep-sales", "schedule", "", Value::Null),
    ] {
        let path = flashsale_tests::process::workspace()
            .join(format!("infra/sam-local/events/{file}.json"));
        let running =
            RunningFunction::start(&function_binary(function), &dev.description.environment).await;
        let (answer, _) =
            running.invoke(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()).await;
        assert_eq!(answer.pointer(field), Some(&expected), "{file}");
        assert!(function == "write-orders" || running.output().is_empty(), "{}", running.output());
    }
}
