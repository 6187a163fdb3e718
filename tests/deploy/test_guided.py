"""`sam deploy --guided`, answered at its prompts."""

import pexpect
import shop
from emulated import ON_LOCALHOST, Emulated
from servers import OUTSIDE
from support import RELEASE

ENTER = ""
OPTIONAL = {"MailFrom": ENTER, "AlarmEmail": ENTER}
WITH_JWKS = {
    ("JwksUrl" if name == "JwtSecret" else name): (f"{OUTSIDE}/jwks" if name == "JwtSecret" else value)
    for name, value in shop.PARAMETERS.items()
}
WITH_STRIPE = {
    "OidcIssuer": OUTSIDE,
    "OidcClientId": "flashsale",
    "OidcClientSecret": "client-secret",
    "StripeSecretKey": "sk_test_standin",
    "StripeShipTo": ENTER,
}


class Guided(Emulated):
    def setUp(self):
        super().setUp()
        (self.folder / "functions").symlink_to(RELEASE / "functions")

    def guided(self, template, answers):
        """Presses Enter for all else, or types `none` for a secret. Gives the parameters asked for."""
        arguments = ["deploy", "--guided", "--template", str(template), "--stack-name", "shop"]
        sam = pexpect.spawn("sam", arguments, env=self.environment, cwd=self.folder, encoding="utf-8", timeout=300)
        asked, sams_own = [], 0
        while (prompt := sam.expect([r"Parameter (\w+)\S*( \[[^\n]*\])?: $", r"\]: $", pexpect.EOF])) < 2:
            if prompt == 0:
                name, is_secret = sam.match.group(1), sam.match.group(2) is None
                self.assertNotIn(name, asked)
                asked.append(name)
                sam.sendline(answers.get(name, "none" if is_secret else ENTER))
            else:
                sams_own += 1
                sam.sendline(ENTER)
        sam.close()
        self.assertEqual(sam.exitstatus, 0, sam.before[-3000:])
        self.assertLessEqual(sams_own, 8)
        saved = (self.folder / "samconfig.toml").read_text()
        self.assertIn("stack_name", saved)
        for name in answers:
            self.assertFalse("Secret" in name and answers[name] in saved, name)
        return asked

    def short(self, options, answers):
        command = [RELEASE / "flashsale", "template", *options.split(), "--from", RELEASE / "template.yaml"]
        (self.folder / "shop.yaml").write_text(self.run_command(command).stdout)
        self.run_command(["sam", "validate", "--lint", "--template", "shop.yaml"])
        self.assertEqual(self.guided("shop.yaml", answers | OPTIONAL), list(answers | OPTIONAL))

    def login_settings(self):
        function = self.aws("lambda").get_function_configuration(FunctionName=self.resources()["EntryApiFunction"])
        variables = function["Environment"]["Variables"]
        return variables["FLASHSALE_JWKS_URL"], variables["FLASHSALE_JWT_SECRET"]

    def test_a_shop_with_a_jwks(self):
        self.short("--login jwks --checkout shop", WITH_JWKS)
        self.assertEqual(self.login_settings(), (WITH_JWKS["JwksUrl"], ""))

    def test_a_shop_with_a_secret(self):
        self.short("--login secret --checkout shop", shop.PARAMETERS)
        self.assertEqual(self.login_settings(), ("", shop.PARAMETERS["JwtSecret"]))

    def test_a_shop_with_openid_connect_and_stripe_which_then_moves_to_the_whole_template(self):
        self.short("--login oidc --checkout stripe", WITH_STRIPE)
        before = self.resources()
        self.deploy(ON_LOCALHOST | {"StripeApiUrl": OUTSIDE, "BeaconUrls": "none"})
        self.assertEqual(self.resources(), before)
        report = self.doctor()
        self.assertIn("sends nobody to Stripe", report["stripe"])
        self.assertIn("problem: ", report["login"])

        self.deploy({"StripeWebhookSecret": "whsec_0123456789abcdefghijklmnopqrstuv"})
        endpoint = {"url": "https://localhost/api/stripe", "status": "enabled", "livemode": True}
        self.outside.documents = {
            "/.well-known/openid-configuration": {"issuer": OUTSIDE, "jwks_uri": f"{OUTSIDE}/jwks"},
            "/jwks": {"keys": [{"kty": "RSA", "n": "AQAB", "e": "AQAB"}]},
            "/v1/webhook_endpoints": {"data": [endpoint]},
        }
        for events, found in [(["refund.failed"], "^problem: .*checkout.session.expired"), (["*"], "^ok: ")]:
            endpoint["enabled_events"] = events
            report = self.doctor(FLASHSALE_STRIPE_SECRET_KEY=WITH_STRIPE["StripeSecretKey"])
            self.assertRegex(report["stripe"], found)
        self.assertIn("ok: ", report["login"])
        self.assertIn("at Stripe", self.flashsale("rehearse --yes", 1).stderr)

    def test_the_whole_template_takes_none_for_a_secret_and_refuses_what_cannot_work(self):
        both = shop.PARAMETERS | WITH_JWKS
        self.assertIn("only one of JwksUrl and JwtSecret", self.deploy(both, "both", status=1))
        self.assertIn("WarmWriteUnits", self.deploy(WITH_JWKS | {"WarmWriteUnits": 3600}, "cold", status=1))
        (self.folder / "whole.yaml").write_text((RELEASE / "template.yaml").read_text())
        self.guided("whole.yaml", WITH_JWKS)
        self.assertEqual(self.login_settings(), (WITH_JWKS["JwksUrl"], "none"))
