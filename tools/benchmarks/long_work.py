"""A file that is edited 2,000 times, and a chat that holds 2,000 sessions."""

import dataclasses
import random
import shutil
from collections.abc import Callable
from pathlib import Path

from tools.benchmarks import stores
from tools.benchmarks.ground import Ground
from tools.benchmarks.measure import Work, compare, peak_mib_of, process, timed
from tools.editor import Chat, Server, commit, git

EDITS = 2000
LARGE = "large.py"


def record_edits(tracer: str, root: Path) -> None:
    """One session that changes one line of 5,000 at a time, with a step for every ten edits."""
    dice, file = random.Random(7), root / LARGE
    lines = stores.code(dice, 5000)
    root.mkdir(parents=True)
    git(root, "init", "-q")
    file.write_text("".join(lines))
    commit(root, "base")
    git(root, "branch", "base")
    chat = Chat(tracer, root, Server([tracer, "mcp"], root))
    chat.prompt("Go")
    chat.start("Edit a large file", [LARGE])
    for number in range(EDITS):
        if number % 10 == 0:
            chat.step(stores.sentence(dice, 20), modified=[LARGE])
        at = dice.choice([at for at in dice.sample(range(len(lines)), 30) if "load" in lines[at]])
        old, lines[at] = lines[at], f"    edited_{number} = load({number})\n"
        file.write_text("".join(lines))
        edits = [{"old_string": old[:-1], "new_string": lines[at][:-1]}]
        chat.hook("afterFileEdit", "Write", file_path=str(file), edits=edits)
    chat.end()
    chat.server.close()


def record_sessions(tracer: str, root: Path, sessions: int) -> None:
    """One chat, in which each session makes a small file. None is ended, since `end_trace` reads the whole journal."""
    stores.create(root, ["base.py"], random.Random(8))
    git(root, "branch", "base")
    chat = Chat(tracer, root, Server([tracer, "mcp"], root))
    for number in range(sessions):
        path = f"part{number // 50}/{number}.py"
        chat.start(f"Task {number}")
        chat.step(f"Reason {number}", created=[path])
        chat.write(path, f"value_{number} = load({number})\n")
    chat.server.close()
    commit(root, "change")


def build(ground: Ground, released: str | None) -> None:
    for name, tracer in (("edits", ground.tracer), ("released-edits", released)):
        if tracer and not (ground.top / name).exists():
            record_edits(tracer, ground.top / name)
    for sessions in (200, 2000):
        if not (ground.top / f"chat-of-{sessions}").exists():
            record_sessions(ground.tracer, ground.top / f"chat-of-{sessions}", sessions)


def with_a_new_remote(root: Path) -> Path:
    remote = root.parent / "remote"
    shutil.rmtree(remote, ignore_errors=True)
    git(root.parent, "init", "-q", "--bare", "remote")
    for ref in git(root, "for-each-ref", "--format=%(refname)", "refs/tracer").decode().split():
        git(root, "update-ref", "-d", ref)
    return remote


def after_many_edits(ground: Ground, released: str | None) -> None:
    root = ground.copy(ground.top / "edits")
    why = ground.command(f"`why FILE` after {EDITS:,} edits", root, f"why {LARGE}")
    if released:
        compare(why, process("the release", ground.top / "released-edits", released, "why", LARGE), 3, target=0.33)
    else:
        compare(why, ground.nothing, 3)
    compare(ground.command("`review` after them", root, "review base"), ground.nothing, 3)
    server = Server([ground.tracer, "mcp"], root)
    recall = Work("`recall` after them", lambda: timed(lambda: server.call("recall", files=[LARGE])))
    compare(dataclasses.replace(recall, peak_mib=lambda: peak_mib_of(server.process.pid)), ground.nothing, 3)
    server.close()
    push = ground.command("`push` after them", root, "push --all --remote ../remote")

    def anew(measure: Callable[[], float]) -> Callable[[], float]:
        def run() -> float:
            with_a_new_remote(root)
            return measure()

        return run

    compare(Work(push.name, anew(push.once), anew(push.peak_mib)), ground.nothing, 3)


def measure(ground: Ground, released: str | None) -> None:
    after_many_edits(ground, released)
    small, large = ground.top / "chat-of-200", ground.top / "chat-of-2000"
    for words in ("stats", "review base"):
        work = ground.command(f"`{words.split()[0]}`, 2,000 sessions in one chat", large, words)
        compare(work, ground.command("itself at 200", small, words), 5, target=12)


def sizes(ground: Ground) -> None:
    root = ground.copy(ground.top / "edits")
    stored = sum(file.stat().st_size for at in ("journal", "images") for file in root.glob(f".cursor/traces/{at}/*"))
    remote = with_a_new_remote(root)
    ground.output(root, "push --all --remote ../remote")
    files = git(remote, "ls-tree", "-r", "--format=%(objectsize)", "refs/tracer/sessions").split()
    print(f"| Stored for a one-line edit of a 5,000-line file (target: 1,500) | {stored / EDITS:,.0f} bytes |")
    print(f"| Pushed for it, before git's compression | {sum(map(int, files)) / EDITS:,.0f} bytes |")
