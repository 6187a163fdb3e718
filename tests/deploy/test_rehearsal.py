"""`rehearse --stack`, on a stack that was deployed for the purpose."""

import shop
from emulated import ON_LOCALHOST, Emulated
from support import RELEASE

SECRETS = {
    "FLASHSALE_JWT_SECRET": shop.PARAMETERS["JwtSecret"],
    "FLASHSALE_CHECKOUT_SECRET": shop.PARAMETERS["CheckoutSecret"],
    "FLASHSALE_PAYMENT_SECRET": shop.PARAMETERS["PaymentSecret"],
}


class Rehearsal(Emulated):
    def test_a_stack_is_rehearsed_on_until_it_is_in_real_use(self):
        (self.folder / "sale.toml").write_text(shop.SALE)
        self.deploy(shop.PARAMETERS | ON_LOCALHOST | {"BeaconUrls": "none"})
        self.become("operator", "Operator")
        self.nothing_is_played_unasked_or_without_the_secrets()
        self.rehearse()
        self.flashsale("sale apply sale.toml")
        self.assertIn("has the real sale night", self.refusal("--yes", **SECRETS))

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
