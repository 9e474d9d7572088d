import settings
from auth import BearerTokenAuth
from clients import describe_request


class StripeClient:
    def __init__(self, auth: BearerTokenAuth) -> None:
        self.auth = auth

    def get_payment(self, payment_id: str) -> dict[str, object]:
        url = f"{settings.STRIPE_URL}/payment_intents/{payment_id}"
        return {"id": payment_id, "request": describe_request(url, self.auth.headers())}
