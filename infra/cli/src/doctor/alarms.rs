//! That no alarm is firing, and that somebody would hear of one.

use anyhow::Result;
use aws_types::SdkConfig;
use roxmltree::Node;

use super::finding::{Finding, or_ok};
use crate::{
    aws_api::{Service, members, text_of},
    cloudformation::{Resource, of_kind},
};

pub async fn check(aws: &SdkConfig, resources: &[Resource]) -> Result<Vec<Finding>> {
    let mut findings = states(aws, &of_kind(resources, "AWS::CloudWatch::Alarm")).await?;
    for topic in of_kind(resources, "AWS::SNS::Topic") {
        findings.push(subscription(aws, &topic.physical_id).await?);
    }
    Ok(findings)
}

async fn states(aws: &SdkConfig, alarms: &[&Resource]) -> Result<Vec<Finding>> {
    let call = [("Action", "DescribeAlarms"), ("Version", "2010-08-01"), ("MaxRecords", "100")];
    let names = (1..)
        .zip(alarms)
        .map(|(number, alarm)| (format!("AlarmNames.member.{number}"), alarm.physical_id.as_str()));
    let fields: Vec<_> =
        call.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(names).collect();
    let read = |answer: Node| alarms.iter().filter_map(|alarm| fault(alarm, answer)).collect();
    let cloudwatch =
        Service { aws, id: "CloudWatch", host: "monitoring", signing_name: "monitoring" };
    let faults = cloudwatch.query(&fields, read).await?;
    Ok(or_ok(faults, format!("All {} alarms are armed, and none is firing.", alarms.len())))
}

fn fault(alarm: &Resource, answer: Node) -> Option<Finding> {
    let (name, id) = (alarm.logical_id.trim_end_matches("Alarm"), &alarm.physical_id);
    let has = |node: Node, field, value: &str| text_of(node, field).is_some_and(|it| it == value);
    let (state, remedy) = match members(answer, "MetricAlarms").find(|it| has(*it, "AlarmName", id))
    {
        None => ("has been deleted", "Make it again as the template has it.".to_owned()),
        Some(found) if has(found, "ActionsEnabled", "false") => {
            ("is silenced", format!("Run: aws cloudwatch enable-alarm-actions --alarm-names {id}"))
        }
        Some(found) if has(found, "StateValue", "ALARM") => {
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
