//! That no alarm is firing, and that somebody would hear of one.

use anyhow::Result;
use aws_types::SdkConfig;
use roxmltree::Node;
use serde::Deserialize;
use serde_json::json;

use super::finding::{Finding, or_ok};
use crate::{
    aws_api::{Service, members, text_of},
    cloudformation::{Resource, of_kind},
};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Described {
    metric_alarms: Vec<Alarm>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Alarm {
    alarm_name: String,
    actions_enabled: bool,
    state_value: String,
}

pub async fn check(aws: &SdkConfig, resources: &[Resource]) -> Result<Vec<Finding>> {
    let mut findings = states(aws, &of_kind(resources, "AWS::CloudWatch::Alarm")).await?;
    for topic in of_kind(resources, "AWS::SNS::Topic") {
        findings.push(subscription(aws, &topic.physical_id).await?);
    }
    Ok(findings)
}

async fn states(aws: &SdkConfig, alarms: &[&Resource]) -> Result<Vec<Finding>> {
    let names: Vec<_> = alarms.iter().map(|alarm| &alarm.physical_id).collect();
    let input = json!({"AlarmNames": names, "MaxRecords": 100});
    let cloudwatch =
        Service { aws, id: "CloudWatch", host: "monitoring", signing_name: "monitoring" };
    let Described { metric_alarms } =
        cloudwatch.call("1.0", "GraniteServiceVersion20100801.DescribeAlarms", &input).await?;
    let faults = alarms.iter().filter_map(|alarm| fault(alarm, &metric_alarms)).collect();
    Ok(or_ok(faults, format!("All {} alarms are armed, and none is firing.", alarms.len())))
}

fn fault(resource: &Resource, described: &[Alarm]) -> Option<Finding> {
    let (name, id) = (resource.logical_id.trim_end_matches("Alarm"), &resource.physical_id);
    let (state, remedy) = match described.iter().find(|alarm| alarm.alarm_name == *id) {
        None => ("has been deleted", "Make it again as the template has it.".to_owned()),
        Some(alarm) if !alarm.actions_enabled => {
            ("is silenced", format!("Run: aws cloudwatch enable-alarm-actions --alarm-names {id}"))
        }
        Some(alarm) if alarm.state_value == "ALARM" => {
            ("is firing", "See \"When an alarm fires\" in docs/operating.md.".to_owned())
        }
        Some(_) => return None,
    };
    Some(Finding::problem(format!("The alarm {name} {state}."), remedy))
}

async fn subscription(aws: &SdkConfig, topic: &str) -> Result<Finding> {
    let fields =
        [("Action", "ListSubscriptionsByTopic"), ("Version", "2010-03-31"), ("TopicArn", topic)];
    let read = |answer: Node| -> Vec<_> {
        members(answer, "Subscriptions").filter_map(|it| text_of(it, "SubscriptionArn")).collect()
    };
    let sns = Service { aws, id: "SNS", host: "sns", signing_name: "sns" };
    let subscriptions = sns.query(&fields, read).await?;
    // One that is not confirmed has a word in place of its ARN.
    Ok(if subscriptions.iter().any(|it| it.starts_with("arn:")) {
        Finding::ok("Alarms have a confirmed subscriber.")
    } else if subscriptions.is_empty() {
        Finding::problem("Nobody is told of alarms.", "Deploy with AlarmEmail.")
    } else {
        Finding::problem(
            "The subscription to alarms is not confirmed.",
            "Follow the link in the mail that AWS sent to AlarmEmail.",
        )
    })
}
