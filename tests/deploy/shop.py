"""A shop with a login secret and its own checkout, written from docs/shop.md."""

import base64
import hmac
import json
import time

from servers import OUTSIDE

PAYMENT_KEY = b"payment-key-for-tests-0123456789"

PARAMETERS = {
    "LoginUrl": f"{OUTSIDE}/login",
    "JwtSecret": "login-secret-for-tests-0123456789abcdef",
    "JwtIssuer": "shop",
    "JwtAudience": "flashsale",
    "CheckoutUrl": f"{OUTSIDE}/checkout",
    "CheckoutSecret": "checkout-secret-for-tests-0123456789abcdef",
    "PaymentSecret": "whsec_" + base64.b64encode(PAYMENT_KEY).decode(),
}

# One that is far from opening.
SALE = """
    id = "night"
    title = "Night"
    starts_at = 2099-01-01T00:00:00Z
    ends_at = 2099-01-02T00:00:00Z
    currency = "CNY"
    items = [{id = "bottle", name = "Bottle", price = 10, stock = 3}]
"""


def login_token(number, secret=PARAMETERS["JwtSecret"]):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    claims = {
        "iss": "shop",
        "aud": "flashsale",
        "exp": int(time.time()) + 3600,
        "sub": f"member-{number}",
        "phone_number": f"+86138{number:08}",
        "phone_number_verified": True,
        "email": f"member-{number}@shop.test",
        "email_verified": True,
    }
    signed = b".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256"}, claims))
    return (signed + b"." + encoded(hmac.digest(secret.encode(), signed, "sha256"))).decode()


def payment(order):
    """The headers and the body of the callback that pays an order."""
    data = {"order_id": order["id"], "payment_id": "pay-1", "amount": order["amount"], "currency": order["currency"]}
    body, now = json.dumps({"type": "payment.succeeded", "data": data}), str(int(time.time()))
    signature = base64.b64encode(hmac.digest(PAYMENT_KEY, f"message.{now}.{body}".encode(), "sha256")).decode()
    headers = {"webhook-id": "message", "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
    return headers | {"content-type": "application/json"}, body
