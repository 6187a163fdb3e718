"""`rehearse --stack` and `doctor`, on a stack that was deployed for the purpose."""

import shop
from emulated import ON_LOCALHOST, Emulated
from servers import OUTSIDE
from support import RELEASE

SECRETS = {
    "FLASHSALE_JWT_SECRET": shop.PARAMETERS["JwtSecret"],
    "FLASHSALE_CHECKOUT_SECRET": shop.PARAMETERS["CheckoutSecret"],
    "FLASHSALE_PAYMENT_SECRET": shop.PARAMETERS["PaymentSecret"],
}

SALE = """
    id = "night"
    title = "Night"
    starts_at = 2099-01-01T00:00:00Z
    ends_at = 2099-01-02T00:00:00Z
    currency = "CNY"
    items = [{id = "bottle", name = "Bottle", price = 10, stock = 3}]
"""

QUICKNET = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"
ROUND_1000 = "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39"


class Rehearsal(Emulated):
    def test_a_stack_is_rehearsed_on_until_it_is_in_real_use_and_then_examined(self):
        (self.folder / "sale.toml").write_text(SALE)
        self.deploy(shop.PARAMETERS | ON_LOCALHOST | {"BeaconUrls": "none"})
        self.become("operator", "Operator")
        self.nothing_is_played_unasked_or_without_the_secrets()
        self.rehearse()
        self.flashsale("sale apply sale.toml")
        self.assertIn("has the real sale night", self.refusal("--yes", **SECRETS))

        self.assertIn("DoctorPolicyArn", self.doctor()["quotas"])
        self.become("doctor", "Reader", "Doctor")
        self.doctor_weighs_quotas()
        self.doctor_finds_what_was_switched_off()
        self.doctor_tries_the_cache()
        self.doctor_asks_the_outside_services()
        self.assertIn("sends mail", self.refusal("--yes", **SECRETS))

    def refusal(self, options, **variables):
        return self.flashsale(f"rehearse sale.toml {options}", 1, **variables).stderr

    def nothing_is_played_unasked_or_without_the_secrets(self):
        self.assertIn("FLASHSALE_JWT_SECRET is not set", self.refusal("--yes"))
        self.assertRegex(self.refusal("", **SECRETS), r"(?s)USD \d.*nothing was done")
        self.assertEqual(self.aws("dynamodb").scan(TableName=self.outputs()["LedgerTable"])["Count"], 0)

    def rehearse(self):
        outcome = self.json("rehearse sale.toml --buyers 9 --seconds 120 --yes", **SECRETS)
        (sale,) = outcome["sales"]
        self.assertEqual((sale["entered"], outcome["audit"]["ok"]), (9, True))
        self.assertGreater(outcome["orders_paid"], 0)
        self.assertNotIn("+86138", self.flashsale(f"buyers export {sale['id']}").stdout)
        self.assertEqual(self.json(f"sale status {sale['id']}")["state"], "ended")
        self.run_command([RELEASE / "flashsale", "draw", "verify", f"https://localhost/s/{sale['id']}"])

    def doctor_weighs_quotas(self):
        report = self.doctor()
        for check in ["clock", "login", "release", "quotas", "triggers"]:
            self.assertRegex(report[check], "^ok: [^\n]*\n$")
        self.assertIn("warning: The stack has no beacon", report["beacon"])
        crowded = self.doctor("--buyers 5000000")["quotas"]
        self.assertIn("problem: Lambda concurrent executions: the account has 1,000", crowded)
        self.assertIn("Deploy with EntriesPerSecond=", crowded)

    def doctor_finds_what_was_switched_off(self):
        resources = self.resources()
        self.aws("events").disable_rule(Name=resources["DrawSaleFunctionEveryMinute"])
        self.aws("lambda").update_event_source_mapping(UUID=resources["WriteOrdersFunctionOrders"], Enabled=False)
        cloudwatch = self.aws("cloudwatch")
        cloudwatch.disable_alarm_actions(AlarmNames=[resources["FaultsAlarm"]])
        cloudwatch.delete_alarms(AlarmNames=[resources["QueueAgeAlarm"]])
        report = self.doctor()
        self.assertIn(f"enable-rule --name {resources['DrawSaleFunctionEveryMinute']}", report["triggers"])
        self.assertIn("problem: WriteOrdersFunctionOrders is disabled", report["triggers"])
        for found in ["Faults is silenced", "QueueAge has been deleted", "Nobody is told of alarms"]:
            self.assertIn(found, report["alarms"])
        self.assertIn("not ready", self.flashsale("doctor", 1).stderr)

    def doctor_tries_the_cache(self):
        self.assertRegex(self.doctor()["cdn"], "^problem: The status never came.*\nok: Each caller")
        self.front.cache = {}
        self.assertRegex(self.doctor()["cdn"], "^ok: The status is served.*\nproblem: Two callers")
        self.front.cache = None

    def doctor_asks_the_outside_services(self):
        jwks = {"JwksUrl": f"{OUTSIDE}/jwks", "JwtSecret": "none"}
        self.deploy(jwks | {"MailFrom": "sale@mail.shop.test", "BeaconUrls": f"{OUTSIDE}/old,{OUTSIDE}/false"})
        self.outside.documents = {
            "/jwks": {"keys": [{"kty": "oct", "k": "AAAA"}]},
            f"/old/{QUICKNET}/public/latest": {"round": 1000, "signature": ROUND_1000},
            f"/false/{QUICKNET}/public/latest": {"round": 1001, "signature": ROUND_1000},
        }
        report = self.doctor()
        self.assertIn("has no RS256 or ES256 key", report["login"])
        self.assertRegex(report["beacon"], "^problem: .*only to round 1000.*\nproblem: .*not the beacon's signature")
        self.assertIn("verified neither", report["mail"])

        self.outside.documents["/jwks"]["keys"].append({"kty": "RSA", "n": "AQAB", "e": "AQAB"})
        self.aws("sesv2").create_email_identity(EmailIdentity="shop.test")
        report = self.doctor()
        self.assertIn("ok: ", report["login"])
        self.assertNotRegex(report["mail"], "verified neither|cannot be checked")
