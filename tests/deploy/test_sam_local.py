"""`sam local` without Docker. SAM's own code makes each function's environment and each request's
event, and the function runs under the Runtime Interface Emulator that SAM puts in its containers."""

import http.client
import json
import os
import platform
from pathlib import Path

import flask
import samcli
from samcli.commands.local.lib.local_lambda import LocalLambdaRunner
from samcli.lib.providers.sam_function_provider import SamFunctionProvider
from samcli.lib.providers.sam_stack_provider import SamLocalStackProvider
from samcli.local.apigw.event_constructor import construct_v2_event_http
from support import RELEASE, Case, is_listening, until

FILES = RELEASE / "infra/sam-local"
ARCHITECTURE = platform.machine().replace("aarch64", "arm64")
RIE = Path(samcli.__file__).parent / f"local/rapid/aws-lambda-rie-{ARCHITECTURE}"
API = "/api/sales/demo-first-come"

# These need a service that env.json leaves out.
UNUSED = {"OidcLogin", "StripeApi", "StripeWorker", "SendMail", "SendWebhooks"}


def send(port, method, path, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=200)
    connection.request(method, path, body)
    answer = connection.getresponse().read().decode()
    connection.close()
    return answer


class SamLocal(Case):
    def setUp(self):
        super().setUp()
        os.environ.update(self.environment)
        stacks, _ = SamLocalStackProvider.get_stacks(str(RELEASE / "template.yaml"))
        self.provider = SamFunctionProvider(stacks)
        self.runner = LocalLambdaRunner(None, self.provider, RELEASE, RELEASE, env_vars_values=self.start_engines())
        self.ports = {}

    def start_engines(self):
        """In place of compose.yaml's containers, `dev`'s own engines. Gives env.json, pointed at them."""
        values = json.loads((FILES / "env.json").read_text())
        self.start("dev", [RELEASE / "flashsale", "dev", "--port", "3001"], **self.shop_settings(values))
        description = self.folder / ".flashsale/stack.json"
        until("dev", description.exists)
        for name, value in json.loads(description.read_text())["environment"].items():
            if values["Parameters"].get(name, "").startswith(("http://dynamodb:", "http://sqs:")):
                values["Parameters"][name] = value
        return values

    def shop_settings(self, values):
        return {name: value for name, value in values["Parameters"].items() if name.endswith("_SECRET")}

    def invoke(self, name, event):
        if name not in self.ports:
            function = self.provider.get(f"{name}Function")
            port = self.ports[name] = 9000 + 2 * len(self.ports)
            command = [RIE, "--runtime-interface-emulator-address", f"127.0.0.1:{port}"]
            command += ["--runtime-api-address", f"127.0.0.1:{port + 1}", RELEASE / function.codeuri / "bootstrap"]
            self.start(name, command, **self.runner._make_env_vars(function).resolve())
            until(name, lambda: is_listening(port))
        answer = send(self.ports[name], "POST", "/2015-03-31/functions/function/invocations", json.dumps(event))
        self.assertNotIn("errorType", answer, (self.folder / f"{name}.log").read_text())
        return json.loads(answer)

    def request(self, name, method, path, bearer="", body=None):
        app = flask.Flask(__name__)
        app.add_url_rule(path, "route", methods=[method])
        headers = {"Authorization": f"Bearer {bearer}"}
        with app.test_request_context(path, method=method, headers=headers, json=body, environ_base={"REMOTE_ADDR": "127.0.0.1"}):
            event = construct_v2_event_http(flask.request, 3000, [], "$default", route_key=f"{method} {path}")
        return self.invoke(name, event)["body"]

    def sample(self, name, file):
        return self.invoke(name, json.loads((FILES / f"events/{file}.json").read_text()))

    def test_each_function_serves_its_events(self):
        until("the demo", lambda: '"state":"open"' in self.request("SaleApi", "GET", API))
        self.assertIn("<html", self.request("Storefront", "GET", "/s/demo"))
        token = send(3001, "GET", "/shop/token?phone=13800138000").strip()
        ticket = json.loads(self.request("EntryApi", "POST", f"{API}/entry", token))["ticket"]
        turn = ("EntryApi", "POST", f"{API}/turn", ticket, {"item": "500ml"})
        url = until("a turn", lambda: json.loads(self.request(*turn)).get("order_url"))
        self.assertIn('"pending"', self.request("SubmitOrder", "POST", url, ticket, {"quantity": 1}))
        until("the order", lambda: '"unpaid"' in self.request("OrderApi", "GET", f"{API}/order", ticket))
        self.assertIn("unauthenticated", self.request("RecordPayment", "POST", "/api/payments", body={}))

        self.assertEqual(self.sample("SaleApi", "status")["statusCode"], 200)
        self.assertEqual(self.sample("WriteOrders", "order-message"), {"batchItemFailures": [{"itemIdentifier": "1"}]})
        self.assertEqual(self.sample("PublishEvents", "order-written"), {"batchItemFailures": []})
        # A run goes on for two minutes while a sale needs it.
        self.run_command([RELEASE / "flashsale", "orders", "cancel", "demo-first-come", "+8613800138000", "--yes"])
        for sale in ["demo", "demo-first-come"]:
            self.run_command([RELEASE / "flashsale", "sale", "end", sale, "--yes"])
        for name in ["DrawSale", "ServeLines", "SweepSales"]:
            self.assertIsNone(self.sample(name, "schedule"))

        every = {function.name.removesuffix("Function") for function in self.provider.get_all()}
        self.assertEqual(every - UNUSED, set(self.ports))
