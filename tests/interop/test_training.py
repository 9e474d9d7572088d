import json
import unittest

from tests.interop.support import TRACER, scratch
from tools.packaging.training import ask, train


class Training(unittest.TestCase):
    def test_the_work_that_guides_the_compiler_reaches_each_host_and_the_import(self):
        folder = scratch(self)
        list(train(TRACER, folder))
        sessions = json.loads(ask(TRACER, folder / "app", "ls --json"))["sessions"]
        self.assertEqual(
            {it["host"] for it in sessions}, {"cursor", "claude", "codex", "copilot", "gemini", "opencode"}
        )
        ranges = json.loads(ask(TRACER, folder / "app", "why past/docs/why.md --json"))["ranges"]
        self.assertIn("imported", {it["evidence"] for it in ranges})
