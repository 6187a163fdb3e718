"""Starts ministack, with everything that makes up for the ways in which it differs from AWS.

The template and the binaries are deployed as they are released. The gaps are these:

1. It ignores an HTTP API's OpenAPI body, so each operation there is also made a route.
2. It refuses alarms with metric math, so each of those watches only its first metric.
3. It wants `sqs:SendMessageBatch` and the like, which on AWS are part of the single action. It also
   takes reading one event source mapping for listing them.
4. It authorizes sending a mail against `*`, where AWS goes by the sender's identity.
5. Its CloudFront cannot reach its own API Gateway by that gateway's name.
6. It has neither TLS for a distribution's domain nor a cache. `Front` in servers.py has both.

It also does not evaluate `dynamodb:LeadingKeys`. Nothing here makes up for that, and the Rust tests
of the template hold those conditions against the functions' calls.
"""

import json
import re

import samtranslator.translator.transform as sam
from ministack import app
from ministack.core import iam_actions
from ministack.services import cloudfront
from servers import EMULATOR_PORT


def add_routes(resources):
    def unconditional(value, condition=None):
        if "Fn::If" in value:
            name, chosen, _ = value["Fn::If"]
            return unconditional(chosen, name)
        return value, condition

    for number, (path, methods) in enumerate(resources["Api"]["Properties"]["Body"]["paths"].items()):
        for method, operation in unconditional(methods)[0].items():
            operation, condition = unconditional(operation)
            uri = unconditional(operation["x-amazon-apigateway-integration"]["uri"])[0]
            name, common = f"Gap{number}{method}", {"Condition": condition} if condition else {}
            resources[f"{name}Integration"] = common | {
                "Type": "AWS::ApiGatewayV2::Integration",
                "Properties": {
                    "ApiId": {"Ref": "Api"},
                    "IntegrationType": "AWS_PROXY",
                    "IntegrationUri": uri,
                    "PayloadFormatVersion": "2.0",
                },
            }
            resources[f"{name}Route"] = common | {
                "Type": "AWS::ApiGatewayV2::Route",
                "Properties": {
                    "ApiId": {"Ref": "Api"},
                    "RouteKey": f"{method.upper()} {path}",
                    "Target": {"Fn::Sub": f"integrations/${{{name}Integration}}"},
                },
            }


def drop_metric_math(resources):
    for resource in resources.values():
        if resource["Type"] == "AWS::CloudWatch::Alarm" and "Metrics" in resource["Properties"]:
            first = resource["Properties"].pop("Metrics")[1]["MetricStat"]
            resource["Properties"] |= first["Metric"] | {"Period": first["Period"], "Statistic": first["Stat"]}


def transform(*arguments, original=sam.transform):
    template = original(*arguments)
    if "Api" in template["Resources"]:
        add_routes(template["Resources"])
        drop_metric_math(template["Resources"])
    return template


def iam_action(service, method, path, *arguments, original=iam_actions.extract_iam_action):
    if method == "GET" and re.search("/event-source-mappings/.", path):
        return "lambda:GetEventSourceMapping"
    action = original(service, method, path, *arguments)
    return action.removesuffix("Batch") if action and action.startswith("sqs:") else action


def ses_resource(method, path, body, region, account, original=iam_actions._ses_v2_resource_arn):
    if path.endswith("/outbound-emails"):
        return f"arn:aws:ses:{region}:{account}:identity/{json.loads(body)['FromEmailAddress']}"
    return original(method, path, body, region, account)


def origin_headers(origin, *arguments, original=cloudfront._origin_request_headers):
    headers = {name: value for name, value in original(origin, *arguments).items() if name.lower() != "host"}
    return headers | {"Host": origin["domain_name"].split(".")[0] + ".execute-api.localhost"}


if __name__ == "__main__":
    sam.transform = transform
    iam_actions.extract_iam_action = iam_action
    iam_actions._ses_v2_resource_arn = ses_resource
    cloudfront._origin_connect_target = lambda *_: ("127.0.0.1", EMULATOR_PORT, False)
    cloudfront._origin_request_headers = origin_headers
    app.main()
