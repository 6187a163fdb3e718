//! Commands that are stopped, or whose stack or reader has stalled.

use std::{fs, process::Stdio, sync::Arc};

use axum::{Router, http::HeaderMap, routing::post};
use runtime::settings;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    net::TcpListener,
    process::{Child, Command},
    sync::Notify,
};

use crate::support::*;

/// A sale whose export is larger than a pipe holds, in any format.
async fn crowded() -> Dev {
    let dev = Dev::start("--no-demo").await;
    dev.apply(&race(&[1], Timestamp::now())).await;
    let enter = async |number| {
        let sub = std::iter::repeat_with(fastrand::alphanumeric).take(255).collect();
        let buyer = Buyer { sub, ..dev.site.buyer(number) };
        persist(async || buyer.clone().enter().await).await
    };
    for first in (0..400).step_by(20) {
        assert_eq!(count(&join_all((first..first + 20).map(enter)).await, 200), 20);
    }
    dev
}

/// Has commands reach the stack's DynamoDB through a server that never answers a request with this
/// text in it. Gives what tells of such a request.
async fn stall_at(dev: &Dev, text: &'static str) -> Arc<Notify> {
    let mut description = dev.description.clone();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let engine = description.environment.insert(settings::DYNAMODB_ENDPOINT.into(), address);
    fs::write(dev.file(".flashsale/stack.json"), json!(description).to_string()).unwrap();

    let (stalled, client) = (Arc::new(Notify::new()), local::http_client());
    let told = stalled.clone();
    let forward = move |headers: HeaderMap, body: String| async move {
        if body.contains(text) {
            told.notify_one();
            std::future::pending::<()>().await;
        }
        let answer = client.post(engine.unwrap()).headers(headers).body(body).send().await.unwrap();
        (answer.status(), answer.bytes().await.unwrap())
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/", post(forward))).into_future());
    stalled
}

fn start(dev: &Dev, arguments: &str) -> Child {
    let mut command = flashsale(dev.folder.path(), arguments);
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

async fn send(signal: &str, child: &Child) {
    let kill = format!("kill -s {signal} {}", child.id().unwrap());
    assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
}

#[tokio::test]
async fn a_stack_that_does_not_answer_is_named_first_and_then_given_up_on() {
    let dev = Dev::start("--no-demo").await;
    stall_at(&dev, "TableName").await;
    let commands = ["sale pause sale", "sale status sale", "audit sale"].map(async |arguments| {
        let mut child = start(&dev, arguments);
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let word = lines.next_line().await.unwrap().unwrap();
        assert!(word.starts_with("warning: 127.0.0.1:") && word.contains("has not answered"));
        let last = lines.next_line().await.unwrap().unwrap();
        assert!(last.starts_with("error: ") && last.contains("20s"), "{last}");
        assert_eq!(child.wait().await.unwrap().code(), Some(1));
    });
    join_all(commands).await;
}

#[tokio::test]
async fn an_export_that_is_ended_by_a_signal_leaves_nothing() {
    let dev = crowded().await;
    for signal in ["TERM", "HUP", "INT", "KILL"] {
        let stalled = stall_at(&dev, "sale#entries#f0").await;
        let mut child = start(&dev, "buyers export sale --output buyers.csv");
        stalled.notified().await;
        send(signal, &child).await;
        assert!(!child.wait().await.unwrap().success());
        let names = fs::read_dir(dev.folder.path()).unwrap().map(|file| file.unwrap().file_name());
        assert_eq!(Vec::from_iter(names), [".flashsale"], "{signal}");
    }
}

#[tokio::test]
async fn an_export_stops_quietly_at_ctrl_c_into_a_full_pipe_and_at_a_closed_one() {
    let dev = crowded().await;
    for is_closed in [false, true] {
        // A workbook goes out in one piece, so from its first byte on the command is stuck.
        let mut child = start(&dev, "buyers export sale --format xlsx");
        let mut pipe = child.stdout.take();
        pipe.as_mut().unwrap().read_u8().await.unwrap();
        if is_closed {
            pipe = None;
        } else {
            send("INT", &child).await;
        }
        let output = child.wait_with_output().await.unwrap();
        let status = if pipe.is_none() { 0 } else { 130 };
        assert_eq!((output.status.code(), output.stderr), (Some(status), vec![]));
    }
}
