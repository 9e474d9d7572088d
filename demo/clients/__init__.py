"""Clients that describe the request they would make. The demo calls no outside service."""

from collections.abc import Mapping

import settings


def describe_request(url: str, headers: Mapping[str, str]) -> dict[str, object]:
    """Names the headers without their values, which are credentials."""
    return {"url": url, "headers": sorted(headers), "timeout": settings.TIMEOUT_SECONDS}
