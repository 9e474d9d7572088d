"""A scratch home and a small git repository, in which one agent program runs."""

from __future__ import annotations

import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

from tools.agents.model import Json, Model

FILES = {
    "app.py": "RETRIES = 3\nTIMEOUT = 10\n",
    "conf.py": "DEBUG = False\nPORT = 80\n",
    "old.py": "def old():\n    name = 'old'\n    return name\n",
    "pkg/util.py": "def double(n):\n    return n + n\n",
    "test_app.py": "import unittest\nimport app\n\n\nclass T(unittest.TestCase):\n"
    "    def test_retries(self):\n        self.assertEqual(app.RETRIES, 9)\n",
    ".gitignore": "__pycache__/\n",
}


def bring_up_loopback() -> None:
    """Refuses to go on outside a network namespace of its own, where any other interface is down."""
    get_flags, set_flags, up = 0x8913, 0x8914, 1
    with socket.socket() as probe:
        for _, name in socket.if_nameindex():
            state = fcntl.ioctl(probe, get_flags, struct.pack("16s24x", name.encode()))
            if name != "lo" and struct.unpack_from("H", state, 16)[0] & up:
                raise RuntimeError(f"{name} is up; start this through tests/agents/run")
        fcntl.ioctl(probe, set_flags, struct.pack("16sH22x", b"lo", up))


class Scratch:
    def __init__(self, folder: Path, tracer: Path) -> None:
        bring_up_loopback()
        self.app, self.home, self.bin, temporary = (folder / name for name in ["app", "home", "bin", "tmp"])
        for made in [self.bin, temporary]:
            made.mkdir(parents=True)
        for name, target in [("tracer", str(tracer)), ("python3", sys.executable), ("node", shutil.which("node"))]:
            (self.bin / name).symlink_to(Path(target or name).resolve())
        self.env = {"PATH": f"{self.bin}{os.pathsep}{os.defpath}", "HOME": str(self.home), "TMPDIR": str(temporary)}
        self.model = Model()
        self.url = self.model.serve()
        self.write(self.home / ".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
        for name, text in FILES.items():
            self.write(self.app / name, text)
        self.run("git", "init", "-qb", "main")

    def write(self, path: Path, content: str | Json) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1) + "\n")

    def run(self, *command: str, folder: str = ".", check: bool = True) -> str:
        """Runs a command with nothing of the caller's environment."""
        done = subprocess.run(
            command,
            cwd=self.app / folder,
            env=self.env,
            text=True,
            timeout=180,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if check and done.returncode != 0:
            raise RuntimeError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def answer(self, *question: str) -> Any:
        return json.loads(self.run("tracer", *question, "--json"))

    def sent(self, prompt: str) -> list[str]:
        """The requests that the model got for this prompt, each as JSON."""
        return [json.dumps(request["body"]) for request in self.model.requests if request["prompt"] == prompt]
