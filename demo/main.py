"""A small JSON service. It serves on this machine only, or answers one request with --get."""

import argparse
import json
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

from auth import get_current_auth
from clients.github import GitHubClient
from clients.stripe import StripeClient


class Reply(NamedTuple):
    status: int
    body: dict[str, object]
    headers: tuple[tuple[str, str], ...] = ()


def route(target: str, headers: Mapping[str, str]) -> Reply:
    """The names in `headers` are in lower case."""
    auth = get_current_auth()
    parts = urlsplit(target).path.strip("/").split("/")
    if parts == ["health"]:
        return Reply(200, {"status": "ok"})
    if parts[0] == "repos" and len(parts) == 3:
        return Reply(200, GitHubClient(auth).get_repo(parts[1], parts[2]))
    if parts[0] == "payment" and len(parts) == 2:
        return Reply(200, StripeClient(auth).get_payment(parts[1]))
    if parts == ["auth", "validate"]:
        if auth.accepts(headers):
            return Reply(200, {"valid": True, "scheme": auth.scheme})
        return Reply(401, {"valid": False, "scheme": auth.scheme})
    return Reply(404, {"error": "not found"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        reply = route(self.path, {name.lower(): value for name, value in self.headers.items()})
        self.send_response(reply.status)
        for name, value in (("Content-Type", "application/json"), *reply.headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(reply.body).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--get", metavar="PATH")
    parser.add_argument("--header", action="append", default=[], metavar="'NAME: VALUE'")
    args = parser.parse_args()
    if args.get:
        pairs = (header.partition(":") for header in args.header)
        headers = {name.lower(): value.strip() for name, _, value in pairs}
        print(json.dumps(route(args.get, headers).body))
        return
    with ThreadingHTTPServer(("127.0.0.1", args.port), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
