import unittest

from main import route

HEADER = "X-API-Key"
CREDENTIAL = "demo-key"


class Routes(unittest.TestCase):
    def test_health(self):
        self.assertEqual(route("/health", {}).body, {"status": "ok"})

    def test_clients_send_the_credential(self):
        for path in ("/repos/octo/cat", "/payment/42"):
            self.assertEqual(route(path, {}).body["request"]["headers"], [HEADER])

    def test_callers_must_send_it(self):
        self.assertEqual(route("/auth/validate", {HEADER.lower(): CREDENTIAL}).status, 200)
        self.assertEqual(route("/auth/validate", {HEADER.lower(): CREDENTIAL + "x"}).status, 401)
        self.assertEqual(route("/auth/validate", {}).status, 401)
