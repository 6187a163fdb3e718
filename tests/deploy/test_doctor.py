"""`doctor`, on a stack in which one fault after another is planted."""

import shop
from emulated import ON_LOCALHOST, Emulated
from servers import OUTSIDE

QUICKNET = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"
ROUND_1000 = "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39"


class Doctor(Emulated):
    def test_each_fault_is_found_with_only_the_right_to_read(self):
        self.deploy(shop.PARAMETERS | ON_LOCALHOST | {"BeaconUrls": "none"})
        (self.folder / "sale.toml").write_text(shop.SALE)
        self.flashsale("sale apply sale.toml")
        self.become("reader", "Reader")
        self.assertIn("DoctorPolicyArn", self.doctor()["quotas"])
        self.become("doctor", "Reader", "Doctor")
        self.weighs_quotas()
        self.finds_what_was_switched_off()
        self.tries_the_cache()
        self.asks_the_outside_services()

    def weighs_quotas(self):
        report = self.doctor()
        for check in ["clock", "login", "release", "quotas", "triggers"]:
            self.assertRegex(report[check], "^ok: [^\n]*\n$")
        self.assertIn("warning: The stack has no beacon", report["beacon"])
        crowded = self.doctor("--buyers 5000000")["quotas"]
        self.assertIn("problem: Lambda concurrent executions: the account has", crowded)
        self.assertIn("Deploy with EntriesPerSecond=", crowded)

    def finds_what_was_switched_off(self):
        resources = self.resources()
        self.aws("events").disable_rule(Name=resources["DrawSaleFunctionEveryMinute"])
        self.aws("lambda").update_event_source_mapping(UUID=resources["WriteOrdersFunctionOrders"], Enabled=False)
        cloudwatch = self.aws("cloudwatch")
        cloudwatch.disable_alarm_actions(AlarmNames=[resources["FaultsAlarm"]])
        cloudwatch.delete_alarms(AlarmNames=[resources["QueueAgeAlarm"]])
        cloudwatch.set_alarm_state(AlarmName=resources["DeadLettersAlarm"], StateValue="ALARM", StateReason="planted")
        report = self.doctor()
        self.assertIn(f"enable-rule --name {resources['DrawSaleFunctionEveryMinute']}", report["triggers"])
        self.assertIn("problem: WriteOrdersFunctionOrders is disabled", report["triggers"])
        for found in ["Faults is silenced", "QueueAge has been deleted", "DeadLetters is firing", "Nobody is told of alarms"]:
            self.assertIn(found, report["alarms"])
        queue = self.aws("sqs").get_queue_attributes(QueueUrl=resources["EventQueue"], AttributeNames=["QueueArn"])
        self.aws("sns").subscribe(TopicArn=resources["AlarmTopic"], Protocol="sqs", Endpoint=queue["Attributes"]["QueueArn"])
        self.assertIn("ok: Alarms have a confirmed subscriber", self.doctor()["alarms"])
        self.assertIn("not ready", self.flashsale("doctor", 1).stderr)

    def tries_the_cache(self):
        self.assertRegex(self.doctor()["cdn"], "^problem: The status never came.*\nok: Each caller")
        self.front.cache = {}
        self.assertRegex(self.doctor()["cdn"], "^ok: The status is served.*\nproblem: Two callers")
        self.front.cache = None

    def asks_the_outside_services(self):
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
