"""A whole sale on the released stack, with every command run under the stack's own policies."""

import json
from datetime import UTC, datetime, timedelta

import shop
from emulated import ON_LOCALHOST, Emulated
from servers import OUTSIDE, ask_emulator
from support import RELEASE, until

API = "/api/sales/night"
NEW_SECRET = "another-login-secret-for-tests-0123456789"


class Sale(Emulated):
    def test_a_sale_runs_from_deploying_to_purging(self):
        self.aws("sesv2").create_email_identity(EmailIdentity="shop.test")
        services = {
            "MailFrom": "sale@shop.test",
            "EventsUrl": f"{OUTSIDE}/events",
            "EventsSecret": shop.PARAMETERS["PaymentSecret"],
            "BeaconUrls": f"{OUTSIDE}/relay",
        }
        self.deploy(shop.PARAMETERS | ON_LOCALHOST | services)
        self.become("operator", "Operator")
        self.assertIn("sends mail", self.flashsale("rehearse --yes", 1).stderr)
        self.apply(starts_in=3600)
        tickets = [self.enter(number) for number in range(4)]
        self.only_the_cdn_is_served(["/", "/s/night", API])
        self.update_in_place(tickets[0])
        self.keep_out(3)
        self.draw()
        paid, lapsed = self.pay_one_and_let_one_lapse(tickets[:3])
        self.everybody_is_told(paid, lapsed)
        self.wind_up(paid)
        self.a_reader_looks_and_changes_nothing()
        self.replace_the_cdns_secret()

    def apply(self, starts_in):
        start = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=starts_in)
        (self.folder / "sale.toml").write_text(f"""
            id = "night"
            title = "Night"
            starts_at = {start.isoformat()}
            ends_at = {(start + timedelta(hours=1)).isoformat()}
            currency = "CNY"
            pay_within = "30s"
            pay_grace = "1s"
            items = [{{id = "bottle", name = "Bottle", price = 10, stock = 2}}]
        """)
        self.flashsale("sale apply sale.toml")

    def enter(self, number, **signing):
        wish = {"item": "bottle", "quantity": 1}
        entry = self.request("POST", f"{API}/entry", shop.login_token(number, **signing), json=wish)
        self.assertEqual(entry.status_code, 200, entry.text)
        return entry.json()["ticket"]

    def only_the_cdn_is_served(self, paths):
        gateway = self.resources()["Api"] + ".execute-api.localhost"
        for path in paths:
            self.assertIn("Night", self.request("GET", path).text)
            status, _, body = ask_emulator(gateway, "GET", path)
            self.assertEqual((status, json.loads(body)["code"]), (403, "wrong_host"))

    def update_in_place(self, ticket):
        """Begins to change the login's secret while the sale has entries."""
        before = self.resources()
        self.deploy({"JwtSecret": f"{NEW_SECRET},{shop.PARAMETERS['JwtSecret']}"})
        self.assertEqual(self.resources(), before)
        self.assertEqual(self.request("GET", f"{API}/entry", ticket).json()["state"], "entered")
        self.enter(0)
        self.enter(1, secret=NEW_SECRET)

    def keep_out(self, number):
        (self.folder / "list.txt").write_text(f"+86138{number:08}\n")
        for action, outcome in [("block", "blocked"), ("unblock", "awaiting_draw"), ("block", "blocked")]:
            self.flashsale(f"buyers {action} night list.txt")
            self.assertEqual(self.json(f"buyers show night member-{number}")["outcome"], outcome)

    def draw(self):
        """Only the real beacon can sign a round, so this draw has to go on without one."""
        self.assertTrue(self.json("sale pause night")["paused"])
        self.apply(starts_in=2)
        self.assertFalse(self.json("sale resume night")["paused"])
        overdue = "sale draw night --without-beacon --yes"
        until("the round to be overdue", lambda: self.flashsale(overdue, None).returncode == 0)

    def pay_one_and_let_one_lapse(self, tickets):
        def orders(state):
            found = [self.request("GET", f"{API}/order", ticket).json() for ticket in tickets]
            return [order for order in found if order.get("state") == state]

        paid = until("an order", lambda: orders("unpaid"))[0]
        headers, body = shop.payment(paid)
        self.assertEqual(self.request("POST", "/api/payments", headers=headers, data=body).json()["state"], "paid")
        lapsed = until("an expiry", lambda: orders("expired"))[0]
        (third,) = until("the next in line", lambda: orders("unpaid"))
        self.flashsale(f"orders cancel night {third['id']} --yes")
        self.assertEqual([order["id"] for order in orders("cancelled")], [third["id"]])
        return paid, lapsed

    def everybody_is_told(self, paid, lapsed):
        def has_both(events):
            seen = {(event["type"], event["data"]["id"]) for event in events}
            return {("order.paid", paid["id"]), ("order.expired", lapsed["id"])} <= seen

        until("the webhooks", lambda: has_both(self.outside.events))
        sqs, queue, queued = self.aws("sqs"), self.outputs()["EventQueueUrl"], []

        def read_queue():
            messages = sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10).get("Messages", [])
            queued.extend(json.loads(message["Body"]) for message in messages)
            return has_both(queued)

        until("the queued events", read_queue)
        address = self.json(f"orders show night {paid['id']}")["sub"] + "@shop.test"
        until("mail", lambda: address in ask_emulator("localhost", "GET", "/_ministack/ses/messages")[2].decode())

        sqs.send_message(QueueUrl=self.outputs()["UndeliveredQueueUrl"], MessageBody=json.dumps(self.outside.events[0]))
        self.assertIn(self.outside.events[0]["type"], self.flashsale("events list").stdout)
        self.flashsale("events resend")
        until("the event again", lambda: self.outside.events.count(self.outside.events[0]) > 1)

    def wind_up(self, paid):
        watching = self.start("watch", [RELEASE / "flashsale", "sale", "watch", "night", "--stack", "shop"], **self.keys)
        until("a line of watch", lambda: "open" in watching.read_text())
        self.flashsale("sale end night --yes")
        self.assertEqual(self.json("sale status night")["state"], "ended")
        self.assertIn("night", self.flashsale("sale list").stdout)
        self.assertEqual(self.json("audit night")["items"][0]["paid"], 1)
        self.assertEqual(json.loads(self.flashsale("orders export night --state paid --format jsonl").stdout)["id"], paid["id"])
        self.assertEqual(self.flashsale("buyers export night").stdout.count("+86138"), 4)
        self.run_command([RELEASE / "flashsale", "draw", "save", "https://localhost/s/night", "saved"])
        verified = self.run_command([RELEASE / "flashsale", "draw", "verify", "saved"], 1)
        self.assertIn("beacon", verified.stdout + verified.stderr)
        self.assertEqual(self.json("sale purge night --yes")["entries_erased"], 4)

    def a_reader_looks_and_changes_nothing(self):
        self.become("reader", "Reader")
        (report,) = self.json("sale report night")["sales"]
        self.assertEqual((report["orders"], report["money"]["kept"]), (3, 1000))
        (self.folder / "sale.toml").write_text((self.folder / "sale.toml").read_text().replace('"night"', '"day"'))
        self.assertIn("AccessDenied", self.flashsale("sale apply sale.toml", 1).stderr)

    def replace_the_cdns_secret(self):
        def secret():
            function = self.aws("lambda").get_function_configuration(FunctionName=self.resources()["SaleApiFunction"])
            return function["Environment"]["Variables"]["FLASHSALE_ORIGIN_SECRET"]

        before = secret()
        self.deploy({"KeyGeneration": 1})
        self.assertNotEqual(secret(), before)
        self.only_the_cdn_is_served(["/s/night", API])
