"""Puts an instrumented binary through everyday work, so that the compiler learns which code is hot.

What runs here is optimised for speed, and the rest for size. Linux only.
"""

import json
import random
import subprocess
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

from tools import TOP
from tools.benchmarks import stores
from tools.benchmarks.hovers import Editor
from tools.editor import ENV, Chat, Json, Server, commit, git

SOURCES = ["crates/lineage/src/*.rs", "crates/render/src/viewer/*.js", "tools/benchmarks/*.py", "docs/*.md"]
OUTPUTS = TOP / "crates/shell/src/tests/samples"
QUESTIONS = ["ls --json", "render", "audit", "search retry", "status", "stats", "export --format cypher", "log"]
QUESTIONS += ["show", "review base", "review base --json --diff", "review base --format html", "push --all", "pull"]


def ask(tracer: str, root: Path, words: str, stdin: str = "") -> str:
    command = [tracer, *words.split()]
    return subprocess.run(command, cwd=root, env=ENV, input=stdin, text=True, capture_output=True, check=True).stdout


def own_sources() -> dict[str, str]:
    files = sorted(file for pattern in SOURCES for file in TOP.glob(pattern))
    return {str(file.relative_to(TOP)): file.read_text() for file in files}


def record_live(tracer: str, root: Path) -> None:
    stores.record(tracer, root, [[stores.ASKED, "shop/cart.py"]] * 20, seed=7, branch="feature")
    chat = Chat(tracer, root, Server([tracer, "mcp"], root))
    chat.prompt("Bring the tools in")
    for path, text in own_sources().items():
        chat.write(path, text)
    chat.run("sed -i s/line/row/ tools/benchmarks/*.py")
    for output in sorted(OUTPUTS.iterdir()):
        chat.shell("make test 2>&1 | tail -40", output.read_text())
    chat.stop(40_000, 900, "I have added the tools, and all tests pass.")
    chat.server.close()
    commit(root, "Add the tools")


def replay_other_hosts(tracer: str, root: Path) -> None:
    for host in ("claude", "codex", "copilot", "gemini", "opencode"):
        for line in (TOP / f"tests/hook/captured/{host}.jsonl").read_text().splitlines():
            event = json.loads(line.replace("/w/app", str(root)))
            ask(tracer, root, f"hook --host {host}", json.dumps(event.get("payload", event)))


def write_past_chat(root: Path, transcript: Path) -> None:
    """One of Claude Code's, which writes each source and then shortens it."""
    dice, rows = random.Random(8), list[Json]()

    def say(role: str, content: object) -> None:
        about = {"sessionId": "past", "cwd": str(root), "timestamp": datetime.now(timezone.utc).isoformat()}
        rows.append(about | {"type": role, "message": {"role": role, "content": content}})

    def call(tool: str, result: str, **given: str) -> None:
        words, name = {"type": "text", "text": stores.sentence(dice, 60)}, str(len(rows))
        say("assistant", [words, {"type": "tool_use", "id": name, "name": tool, "input": given}])
        say("user", [{"type": "tool_result", "tool_use_id": name, "content": result}])

    for path, text in own_sources().items():
        file, line = root / "past" / path, max(text.splitlines(), key=len)
        say("user", stores.sentence(dice, 30))
        call("Write", "Done.", file_path=str(file), content=text)
        call("Edit", "Done.", file_path=str(file), old_string=line, new_string=line[:60])
        call("Bash", text, command=f"cd past && cat {path} | head -200")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text.replace(line, line[:60]))
    transcript.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    commit(root, "Add the past")


def edit_in_a_turn(tracer: str, root: Path) -> Iterator[None]:
    dice = random.Random(9)
    stores.create(root, [stores.ASKED], dice)
    chat = Chat(tracer, root, Server([tracer, "mcp"], root))
    # What only leads up to the edits is counted elsewhere, so that it does not get in among their code.
    ENV["LLVM_PROFILE_FILE"] = str(root.with_name("uncounted"))
    chat.prompt("Go")
    stores.rewrite(chat, dice, stores.ASKED)
    del ENV["LLVM_PROFILE_FILE"]
    for _ in range(20):
        stores.rewrite(chat, dice, stores.ASKED)
    yield
    chat.server.close()


def hover(tracer: str, root: Path) -> None:
    for _ in range(10):
        editor = Editor(tracer, root)
        editor.open(stores.ASKED)
        for line in range(0, 400, 10):
            editor.type(stores.ASKED, line)
            editor.hover(stores.ASKED, line + 5)
        editor.close()


def train(tracer: str, folder: Path) -> Iterator[None]:
    """Yields after each stage. Those that the agent waits for most often come first."""
    root = folder / "app"
    yield from edit_in_a_turn(tracer, folder / "edits")
    yield
    record_live(tracer, root)
    replay_other_hosts(tracer, root)
    yield
    for question in [f"why {stores.ASKED}", f"why {stores.ASKED}:9 --json"] * 20:
        ask(tracer, root, question)
    yield
    hover(tracer, root)
    ask(tracer, folder, "demo demo")
    write_past_chat(root, folder / "past.jsonl")
    ask(tracer, root, "import ../past.jsonl")
    git(folder, "init", "-q", "--bare", "origin.git")
    git(root, "remote", "add", "origin", "../origin.git")
    for question in QUESTIONS:
        ask(tracer, root, question)
    yield
