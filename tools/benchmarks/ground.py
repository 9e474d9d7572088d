"""The binary and the stores that all benchmarks share."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tools.benchmarks import stores
from tools.benchmarks.measure import Work, process
from tools.editor import ENV, commit, git

SIZES = (100, 1000, 10_000)


class Ground:
    def __init__(self, tracer: str, top: Path, scratch: Path) -> None:
        self.tracer, self.top, self.scratch = tracer, top, scratch
        self.of_sessions = {size: top / f"{size}-sessions" for size in SIZES}
        self.of_steps = {size: top / f"{size}-steps" for size in SIZES}
        self.nothing = process("empty process", self.of_sessions[100], "true")

    def build(self) -> None:
        """Makes the stores that are not there yet."""
        for size in SIZES:
            if not self.of_sessions[size].exists():
                stores.build(self.tracer, self.of_sessions[size], size)
            if not self.of_steps[size].exists():
                stores.record_long_session(self.tracer, self.of_steps[size], size)
        if not (self.top / "busy").exists():
            stores.build(self.tracer, self.top / "busy", 1000, on_asked=300)
        for name in ("squashed", "branch"):
            if (self.top / name).exists():
                continue
            root = Path(shutil.copytree(self.of_sessions[1000], self.top / name))
            if name == "branch":
                stores.record_branch(self.tracer, root, 200)
            else:
                git(root, "checkout", "-q", "--orphan", name)
                commit(root, "all in one")
        os.sync()

    def copy(self, root: Path) -> Path:
        """For work that writes, so that a kept store stays the same from run to run."""
        copy = Path(shutil.copytree(root, Path(tempfile.mkdtemp(dir=self.scratch)) / "app"))
        self.command("", copy, "ls --all").once()
        os.sync()
        return copy

    def command(self, name: str, root: Path, words: str, stdin: str = os.devnull) -> Work:
        return process(name, root, self.tracer, *words.split(), stdin=stdin)

    def output(self, root: Path, words: str) -> bytes:
        return subprocess.check_output([self.tracer, *words.split()], cwd=root, env=ENV, stderr=subprocess.DEVNULL)
