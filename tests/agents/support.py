import os
import tempfile
from pathlib import Path

from tools.agents.model import SESSION, do

TRACER = Path(os.environ.get("TRACER", "target/debug/tracer")).resolve()
MODULES = Path(__file__).resolve().with_name("node_modules")
TESTS = "python3 -m unittest -q"


class InAgent:
    """Gives each test a repository and a home of its own, and the agent program `program`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(folder.cleanup)
        self.agent = self.program(Path(folder.name).resolve(), TRACER, MODULES)
        self.answer = self.agent.answer

    def prelude(self):
        return [do(*self.agent.prelude())] if self.agent.prelude() else []

    def start(self, task):
        return do(self.agent.tracer("start_trace", task_description=task))

    def step(self, reason, *files):
        return do(
            self.agent.tracer(
                "append_trace", session_id=SESSION, type="file_modify", reason=reason, files_modified=files
            )
        )

    def end(self):
        return do(self.agent.tracer("end_trace", session_id=SESSION, outcome="completed"))

    def why(self, place):
        return self.answer("why", place)["ranges"][0]

    def alarms(self, *session):
        return {it["kind"] for it in self.answer("audit", *session)["findings"] if it["severity"] != "info"}

    def commands(self, *session):
        return [
            (it["text"][2:], it["ok"]) for it in self.answer("render", *session)["actions"] if it["kind"] == "shell"
        ]

    def tokens_out(self, *session):
        return self.answer("render", *session)["cursor_stats"]["tokens_out"]
