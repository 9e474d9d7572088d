"""The credential that the app sends to other services, and expects of its own callers."""

import hmac
import os
from collections.abc import Mapping


class APIKeyAuth:
    scheme = "api_key"

    def __init__(self, key: str) -> None:
        self.key = key

    def headers(self) -> dict[str, str]:
        return {"X-API-Key": self.key}

    def accepts(self, headers: Mapping[str, str]) -> bool:
        given = headers.get("x-api-key", "")
        return hmac.compare_digest(given.encode(), self.key.encode())


class BearerTokenAuth:
    scheme = "bearer"

    def __init__(self, token: str) -> None:
        self.token = token

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def accepts(self, headers: Mapping[str, str]) -> bool:
        word, token = headers.get("authorization", "Bearer ").split(" ")
        return word == "Bearer" and hmac.compare_digest(token.encode(), self.token.encode())


def get_current_auth() -> BearerTokenAuth:
    return BearerTokenAuth(os.environ.get("DEMO_BEARER_TOKEN", "demo-token"))
