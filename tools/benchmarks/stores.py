"""Builds the stores that the benchmarks run on.

Sessions are recorded through the real binary. A large store then repeats them under new ids, days and folders,
because recording 10,000 takes too long.
"""

import datetime
import functools
import itertools
import random
import shutil
import tempfile
from pathlib import Path

from tools.editor import Chat, Server, commit, git

# The file that `why` is asked about. So many sessions edit it, each with a commit of its own.
ASKED = "shop/checkout.py"
SESSIONS_ON_ASKED = 30
TEMPLATES = 50
LONG_CHAT = "long"
VOCABULARY = (
    "retry timeout gateway token cache order refund invoice session queue schema index client header request "
    "because rejected instead keeps avoids the of a for when with so that must never only each"
)
WORDS = VOCABULARY.split()


def sentence(dice: random.Random, length: int) -> str:
    return " ".join(dice.choices(WORDS, k=length))


def code(dice: random.Random, lines: int) -> list[str]:
    def line() -> str:
        name = "_".join(dice.choices(WORDS, k=2))
        return f"    {name}_{dice.randrange(10**6)} = load({dice.choice(WORDS)}, {dice.randrange(100)})\n"

    return [dice.choice([line(), line(), line(), line(), "\n", "    return result\n"]) for _ in range(lines)]


def rewrite(chat: Chat, dice: random.Random, path: str) -> None:
    lines = (chat.workspace / path).read_text().splitlines(True)
    for _ in range(2):
        at = dice.randrange(len(lines))
        lines[at : at + 5] = code(dice, 5)
    chat.write(path, "".join(lines))


def create(root: Path, paths: list[str], dice: random.Random) -> None:
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "-q")
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("".join(code(dice, 500)))
    commit(root, "base")


def record_session(chat: Chat, dice: random.Random, paths: list[str]) -> None:
    chat.prompt(sentence(dice, 30))
    chat.start(sentence(dice, 8), paths)
    for path in paths:
        chat.step(sentence(dice, 25), type="decision", read=[path])
        chat.step(sentence(dice, 20), modified=[path])
        rewrite(chat, dice, path)
    chat.shell("pytest -q")
    chat.step(sentence(dice, 10), type="checkpoint")
    chat.end()
    chat.stop(40_000, 900)


def record(tracer: str, root: Path, groups: list[list[str]], seed: int, branch: str | None = None) -> None:
    """Makes a repository with one session and one commit for each group of files."""
    dice = random.Random(seed)
    create(root, sorted({path for group in groups for path in group}), dice)
    if branch:
        git(root, "branch", "base")
        git(root, "switch", "-qc", branch)
    server = Server([tracer, "mcp"], root)
    for group in groups:
        record_session(Chat(tracer, root, server), dice, group)
        commit(root, "change")
    server.close()


def record_branch(tracer: str, root: Path, files: int) -> None:
    """Adds a branch, off one called `base`, on which each session changes five files."""
    paths = [f"branch/{number}.py" for number in range(files)]
    record(tracer, root, [paths[start : start + 5] for start in range(0, files, 5)], seed=5, branch="feature")


def record_long_session(tracer: str, root: Path, steps: int) -> None:
    """One open session. Every fourth step edits one of 20 files of 500 lines, and every twentieth runs the tests."""
    dice, paths = random.Random(6), [f"long/{number}.py" for number in range(20)]
    create(root, paths, dice)
    chat = Chat(tracer, root, Server([tracer, "mcp"], root))
    chat.id = LONG_CHAT
    chat.prompt(sentence(dice, 30))
    chat.start(sentence(dice, 8), paths)
    for step in range(1, steps + 1):
        path = dice.choice(paths)
        if step % 4 == 1:
            chat.step(sentence(dice, 20), modified=[path])
            rewrite(chat, dice, path)
        elif step % 20 == 0:
            chat.shell("pytest -q")
            chat.step(sentence(dice, 10), type="checkpoint")
        else:
            chat.step(sentence(dice, 25), type="decision", read=[path])
    chat.server.close()


def copy_images(tracer: str, source: Path, root: Path, parts: int) -> None:
    """Gives each copy of the templates' files their images."""
    with tempfile.TemporaryDirectory() as folder:
        chat = Chat(tracer, Path(folder), Server([tracer, "mcp"], Path(folder)))

        @functools.cache
        def images_of(path: str) -> Path:
            """Its name is a hash of the path, so the binary is made to show it."""
            chat.tool_used("Write", {"file_path": path, "content": "line\n" * 100}, {})
            (file,) = Path(folder).glob(".cursor/traces/images/[!.]*")
            file.unlink()
            return file.relative_to(folder)

        for part, number in itertools.product(range(parts), range(20)):
            shutil.copy(source / images_of(f"PART/{number}.py"), root / images_of(f"part{part}/{number}.py"))
        chat.server.close()


def build(tracer: str, root: Path, sessions: int, on_asked: int = SESSIONS_ON_ASKED) -> None:
    """A store of so many sessions, each of 7 steps and 3 edits of 500-line files."""
    record(tracer, root, [[ASKED, "shop/cart.py", "shop/tax.py"]] * on_asked, seed=1)
    source = root.with_name("templates")
    if not source.exists():
        record(tracer, source, [[f"PART/{(number + k) % 20}.py" for k in range(3)] for number in range(TEMPLATES)], 2)
    journals = [file.read_text() for file in (source / ".cursor/traces/journal").glob("*.jsonl")]
    templates = [
        (file, file.read_text(), next(journal for journal in journals if file.parent.name in journal))
        for file in sorted(source.glob(".cursor/traces/2*/*/*.json"))
    ]
    copy_images(tracer, source, root, parts=(sessions - on_asked) // TEMPLATES + 1)
    store, today = root / ".cursor/traces", datetime.datetime.now(datetime.timezone.utc).date()
    for number in range(sessions - on_asked):
        file, trace, journal = templates[number % TEMPLATES]
        day, session = today - datetime.timedelta(days=1 + number // 30), f"{number:08x}"
        for old, new in ((file.parent.name, session), ("PART/", f"part{number // TEMPLATES}/"), (str(today), str(day))):
            trace, journal = trace.replace(old, new), journal.replace(old, new)
        folder = store / day.strftime("%Y%m%d") / session
        folder.mkdir(parents=True)
        (folder / file.name).write_text(trace)
        (store / "journal" / f"{session}{session}.jsonl").write_text(journal)
