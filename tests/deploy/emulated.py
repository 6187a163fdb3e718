"""A test that has an emulator of AWS to itself, with IAM enforced."""

import json
import sys
from pathlib import Path

import boto3
import requests
from servers import EMULATOR_PORT, Front, Outside, make_certificate
from support import RELEASE, Case, is_listening, until

ENDPOINT = f"http://127.0.0.1:{EMULATOR_PORT}"

# Gives a stack the address that `Front` serves.
ON_LOCALHOST = {
    "DomainName": "localhost",
    "CertificateArn": "arn:aws:acm:us-east-1:000000000000:certificate/00000000-0000-0000-0000-000000000000",
}


class Emulated(Case):
    def setUp(self):
        super().setUp()
        make_certificate(self.folder)
        self.authority = str(self.folder / "ca.pem")
        self.environment |= {"AWS_ENDPOINT_URL": ENDPOINT, "SSL_CERT_FILE": self.authority}
        self.front = self.enterContext(Front(self.folder))
        self.outside = self.enterContext(Outside(self.folder))
        command = [sys.executable, "-B", Path(__file__).resolve().with_name("gaps.py")]
        self.log = self.start("emulator", command, AUTH="true", BIND_HOST="127.0.0.1")
        until("the emulator", lambda: is_listening(EMULATOR_PORT))
        self.keys = {}

    def tearDown(self):
        """A function that lacks a right may only log that, and try again for ever."""
        errors = [line for line in self.log.read_text().splitlines() if "ERROR" in line]
        print(*errors[-10:], sep="\n")
        self.assertEqual([line for line in errors if "AccessDenied" in line], [])

    def aws(self, service):
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        return boto3.client(service, "us-east-1", endpoint_url=ENDPOINT, **keys)

    def deploy(self, parameters, stack="shop", status=0):
        """As on AWS, a parameter that is left out of an update keeps its value."""
        command = ["sam", "deploy", "--template", RELEASE / "template.yaml", "--stack-name", stack]
        command += ["--resolve-s3", "--capabilities", "CAPABILITY_IAM", "--parameter-overrides"]
        done = self.run_command(command + [f"{name}={value}" for name, value in parameters.items()], status)
        if status == 0:
            self.front.distribution = self.outputs(stack)["CdnDomain"]
        return done.stdout + done.stderr

    def outputs(self, stack="shop"):
        (described,) = self.aws("cloudformation").describe_stacks(StackName=stack)["Stacks"]
        return {output["OutputKey"]: output["OutputValue"] for output in described["Outputs"]}

    def resources(self, stack="shop"):
        pages = self.aws("cloudformation").get_paginator("list_stack_resources").paginate(StackName=stack)
        return {it["LogicalResourceId"]: it["PhysicalResourceId"] for it in pages.search("StackResourceSummaries")}

    def become(self, user, *policies):
        """From now on `flashsale` runs as a user who has only these of the stack's policies."""
        iam = self.aws("iam")
        iam.create_user(UserName=user)
        for policy in policies:
            iam.attach_user_policy(UserName=user, PolicyArn=self.outputs()[f"{policy}PolicyArn"])
        key = iam.create_access_key(UserName=user)["AccessKey"]
        self.keys = {"AWS_ACCESS_KEY_ID": key["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"]}

    def flashsale(self, arguments, status=0, stack="shop", **variables):
        command = [RELEASE / "flashsale", *arguments.split(), "--stack", stack]
        return self.run_command(command, status, **self.keys, **variables)

    def json(self, arguments, **options):
        return json.loads(self.flashsale(f"{arguments} --json", **options).stdout)

    def doctor(self, arguments="", **options):
        """Each check's findings, as text that begins each with its verdict."""
        report = {}
        for it in self.json(f"doctor {arguments}", status=None, **options)["findings"]:
            self.assertEqual(it["remedy"] is None, it["verdict"] == "ok")
            report[it["check"]] = report.get(it["check"], "") + f"{it['verdict']}: {it['found']} {it['remedy'] or ''}\n"
        return report

    def request(self, method, path, bearer=None, headers=None, **options):
        """Through the CDN, and again while the stack is busy."""
        headers = (headers or {}) | ({"authorization": f"Bearer {bearer}"} if bearer else {})

        def answered():
            url = f"https://localhost{path}"
            response = requests.request(method, url, headers=headers, verify=self.authority, timeout=30, **options)
            return response.status_code != 503 and [response]

        return until(path, answered, 60)[0]
