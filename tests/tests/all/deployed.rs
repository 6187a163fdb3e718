//! `--stack`, with a stand-in for CloudFormation in front of a local stack.

use std::os::unix::fs::PermissionsExt;

use axum::{Router, http::StatusCode, routing::post};
use runtime::settings;
use tokio::net::TcpListener;

use crate::support::*;

#[tokio::test]
async fn a_stack_is_found_through_its_outputs_and_the_usual_aws_settings() {
    let dev = Dev::start("--no-demo").await;
    dev.apply(&race(&[3], Timestamp::now())).await;
    winner(&dev.site, 1).await;
    let outputs: String = (dev.description.outputs.iter())
        .map(|(key, value)| {
            format!(
                "<member><OutputKey>{key}</OutputKey><OutputValue>{value}</OutputValue></member>"
            )
        })
        .collect();
    let describe = move |headers: axum::http::HeaderMap, request: String| async move {
        let signed = headers["authorization"].to_str().unwrap();
        assert!(
            signed.starts_with("AWS4-HMAC-SHA256 Credential=dummy/")
                && signed.contains("/eu-west-1/cloudformation/")
        );
        let outputs = match request.split_once("StackName=").unwrap().1 {
            "shop" => outputs,
            "blog" => String::new(),
            _ => {
                let error = "<Code>ValidationError</Code><Message>Stack does not exist</Message>";
                return (
                    StatusCode::BAD_REQUEST,
                    format!("<ErrorResponse><Error>{error}</Error></ErrorResponse>"),
                );
            }
        };
        let stacks = format!("<Stacks><member><Outputs>{outputs}</Outputs></member></Stacks>");
        (
            StatusCode::OK,
            format!(
                "<DescribeStacksResponse xmlns='http://cloudformation.amazonaws.com/doc/2010-05-15/'><DescribeStacksResult>{stacks}</DescribeStacksResult></DescribeStacksResponse>"
            ),
        )
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let cloudformation = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/", post(describe))).into_future());

    let profile = "[profile night]\nregion = eu-west-1\naws_access_key_id = dummy\naws_secret_access_key = dummy\n";
    std::fs::write(dev.file("config"), profile).unwrap();
    let run = async |arguments: &str| {
        let mut command = flashsale(dev.folder.path(), arguments);
        command.envs([
            ("AWS_CONFIG_FILE", "config"),
            ("AWS_SHARED_CREDENTIALS_FILE", "none"),
            ("AWS_PROFILE", "night"),
        ]);
        command.env("PATH", format!("{}:/bin", dev.folder.path().display()));
        command.env("AWS_ENDPOINT_URL", &cloudformation);
        command.env(
            "AWS_ENDPOINT_URL_DYNAMODB",
            &dev.description.environment[settings::DYNAMODB_ENDPOINT],
        );
        Ran::of(&mut command).await
    };
    assert_eq!(run("audit sale --stack shop --json").await.json()["items"][0]["unpaid"], 1);
    assert_eq!(run("--stack shop sale status sale --json").await.json()["state"], "open");

    // A profile that `aws login` made, and a stand-in for the CLI that keeps its session.
    let profile =
        "[profile night]\nregion = eu-west-1\nlogin_session = arn:aws:iam::000000000000:root\n";
    std::fs::write(dev.file("config"), profile).unwrap();
    let exported = json!({"Version": 1, "AccessKeyId": "dummy", "SecretAccessKey": "dummy"});
    let cli = format!("#!/bin/sh\n[ \"$2\" = export-credentials ] && echo '{exported}'\n");
    std::fs::write(dev.file("aws"), cli).unwrap();
    std::fs::set_permissions(dev.file("aws"), PermissionsExt::from_mode(0o755)).unwrap();
    assert_eq!(run("--stack shop sale status sale --json").await.json()["state"], "open");

    run("sale --stack blog list").await.refused("is not flashsale's");
    run("sale list --stack typo")
        .await
        .refused("cannot find the stack typo in eu-west-1: ValidationError: Stack does not exist");
}

#[tokio::test]
async fn the_doctor_examines_a_local_stack_too() {
    let dev = Dev::start("--no-demo").await;
    let report = dev.run("doctor --json").await.json();
    let findings = report["findings"].as_array().unwrap().iter();
    let verdicts = Value::from_iter(findings.map(|it| json!([it["check"], it["verdict"]])));
    assert_eq!(verdicts, json!([["clock", "ok"], ["login", "ok"], ["beacon", "warning"]]));
}
