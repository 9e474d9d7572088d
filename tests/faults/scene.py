"""A scratch project for one fault, and the checks that hold after every fault."""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import unittest
from pathlib import Path
from unittest import mock

from tools.editor import ENV, Chat, Server, ToolError, git

TRACER = os.environ["TRACER"]
NULL = subprocess.DEVNULL


def report(text):
    print(f"[{text}] ", end="", file=sys.stderr, flush=True)


def usual_seconds(work):
    return statistics.median(timeit.repeat(work, number=1, repeat=9))


class Scene(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.top = Path(scratch.name).resolve()
        self.root = self.top / "app"
        self.store = self.root / ".cursor/traces"
        self.root.mkdir()
        git(self.root, "init", "-q")
        self.set_environment(HOME=str(self.top / "home"), XDG_STATE_HOME=str(self.top / "state"))

    def set_environment(self, **variables):
        patch = mock.patch.dict(ENV, variables)
        patch.start()
        self.addCleanup(patch.stop)

    def server(self, *wrapper):
        server = Server([*wrapper, TRACER, "mcp"], self.root)
        self.addCleanup(server.close)
        return server

    def chat(self):
        return Chat(TRACER, self.root, self.server())

    def tracer(self, *words, wrapper=(), stdin=b""):
        return subprocess.run([*wrapper, TRACER, *words], cwd=self.root, env=ENV, input=stdin, capture_output=True)

    def killed_within(self, seconds, dice, *words, payload=None):
        """Whether the kill came before the process ended. With None for `seconds`, none comes."""
        sent = self.top / "payload.json"
        sent.write_text(json.dumps(payload))
        with sent.open() as stdin:
            child = subprocess.Popen([TRACER, *words], cwd=self.root, env=ENV, stdin=stdin, stdout=NULL, stderr=NULL)
        if seconds is not None:
            time.sleep(dice.uniform(0, seconds))
            child.kill()
        self.assertIn(child.wait(), (0, -signal.SIGKILL))
        return child.returncode != 0

    def ask(self, *words):
        run = self.tracer(*words, "--json")
        self.assertTrue(run.stdout, run.stderr)
        return json.loads(run.stdout)

    def refusal(self, call, *arguments, **named):
        with self.assertRaises(ToolError) as caught:
            call(*arguments, **named)
        return str(caught.exception)

    def trace_file(self, session):
        (file,) = self.store.glob(f"*/{session}/*.json")
        return file

    def steps(self, session):
        events = json.loads(self.trace_file(session).read_text())["events"]
        steps = {step["step_id"]: step["reason"] for step in events}
        self.assertEqual(len(steps), len(events), "a step id was given twice")
        return steps

    def reasons(self, session):
        return list(self.steps(session).values())

    def writers(self, path):
        """The reason behind each line, as `why` gives it."""
        ranges = self.ask("why", path)["ranges"]
        known = [(part, part["reason"] if part["evidence"] == "observed" else None) for part in ranges]
        return [reason for part, reason in known for _ in range(part["start"], part["end"] + 1)]

    def dropped(self):
        checks = self.ask("doctor")["checks"]
        return " ".join(check["message"] for check in checks if check["name"] == "dropped" and check["status"] != "ok")

    def assert_sound(self, temporary_files=0, damage=None):
        problems = [file["error"] for file in self.ask("ls")["unreadable"]]
        self.assertEqual([problem for problem in problems if not damage or damage not in problem], [])
        left = list(self.store.rglob("*.tmp"))
        self.assertLessEqual(len(left), temporary_files, left)
        self.assertNotIn(b".cursor/", git(self.root, "status", "--porcelain", "-uall"), "git sees the store")
