"""Asks two `tracer` binaries the same questions with --json, and prints where the answers differ.

The order of keys is ignored. A field that only NEW has is listed once as added, and is not a difference.
Each binary works on its own copy of each folder, and builds its own index, so the folders are only read.
Exits 1 if there is a difference, and 2 if the comparison could not be made.
"""

import argparse
import filecmp
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from tools.editor import ENV, git

STORE = ".cursor/traces"
LONGEST_SHOWN = 100
# In a session of thousands of steps, `why` and `review` can print gigabytes, and parsed JSON takes several times its
# size in memory. So answers wait in files, and those larger than this are only compared byte for byte.
MOST_BYTES_PARSED = 100_000_000

# A command and its arguments, without --json.
Question = tuple[str, ...]


class CannotCompare(Exception):
    """A folder or the old binary gives nothing to ask about."""


class Missing(Enum):
    """Stands where an answer has no value at all, which is not the same as null."""

    VALUE = "nothing"


@dataclass(frozen=True)
class Answer:
    status: int
    stdout: Path
    stderr: str

    def value(self) -> Any:
        """The parsed JSON. If the output is not JSON, its text."""
        output = self.stdout.read_bytes()
        try:
            return json.loads(output)
        except ValueError:
            return output.decode(errors="replace") or Missing.VALUE


@dataclass(frozen=True)
class Difference:
    path: str
    old: object
    new: object
    is_added_field: bool = False


def ask(tracer: str, root: Path, question: Question) -> Answer:
    command, *arguments = question
    words = [tracer, command, "--json", *arguments]
    # Beside the project and not in it, where `review` would take it for a new file.
    with tempfile.NamedTemporaryFile(dir=root.parent, delete=False) as stdout:
        run = subprocess.run(words, cwd=root, env=ENV, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE)
    return Answer(run.returncode, Path(stdout.name), run.stderr.decode(errors="replace").strip())


def differences(old: object, new: object, path: str = "$") -> Iterator[Difference]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from differences(old[key], new.get(key, Missing.VALUE), f"{path}.{key}")
        for key in new.keys() - old.keys():
            yield Difference(f"{path}.{key}", Missing.VALUE, new[key], is_added_field=True)
    elif isinstance(old, list) and isinstance(new, list):
        for index in range(max(len(old), len(new))):
            old_item, new_item = (items[index] if index < len(items) else Missing.VALUE for items in (old, new))
            yield from differences(old_item, new_item, f"{path}[{index}]")
    # To Python, true equals 1 and false equals 0.
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield Difference(path, old, new)


def answer_differences(old: Answer, new: Answer) -> Iterator[Difference]:
    yield from differences(old.status, new.status, "exit status")
    if filecmp.cmp(old.stdout, new.stdout, shallow=False):
        return
    old_size, new_size = old.stdout.stat().st_size, new.stdout.stat().st_size
    if max(old_size, new_size) > MOST_BYTES_PARSED:
        yield Difference("other bytes, too many to compare by field", old_size, new_size)
    else:
        yield from differences(old.value(), new.value())


def sample(dice: random.Random, items: Sequence[str], size: int) -> list[str]:
    return dice.sample(sorted(set(items)), min(size, len(set(items))))


def session_questions(tracer: str, root: Path, dice: random.Random, size: int) -> Iterator[Question]:
    """`render` and `audit` of some sessions, and `search` for some of their words."""
    listing = ask(tracer, root, ("ls",))
    if not isinstance(listed := listing.value(), dict) or not listed.get("sessions"):
        raise CannotCompare(f"OLD lists no session. {listing.stderr}".strip())
    texts = []
    for session in sample(dice, [session["session_id"] for session in listed["sessions"]], size):
        yield from (("render", session), ("render", "--verbose", session), ("audit", session))
        if isinstance(rendered := ask(tracer, root, ("render", session)).value(), dict):
            texts += [rendered["task"], *(step.get("reason") for step in rendered["steps"])]
    for word in sample(dice, re.findall(r"\w{4,}", " ".join(filter(None, texts))), min(size, 5)):
        yield ("search", word)


def file_questions(root: Path, dice: random.Random, size: int) -> Iterator[Question]:
    """`why` of some tracked files: whole, for one line, and in one of the commits that changed the file."""
    tracked = os.fsdecode(git(root, "ls-files", "-z")).split("\0")
    for path in sample(dice, [path for path in tracked if (root / path).is_file()], size):
        line = dice.randint(1, (root / path).read_bytes().count(b"\n") or 1)
        yield from (("why", "--", path), ("why", "--", f"{path}:{line}"))
        commits = git(root, "--literal-pathspecs", "log", "--format=%H", "--diff-filter=d", "--", path)
        for revision in sample(dice, commits.decode().split(), 1):
            yield ("why", "--rev", revision, "--", path)


def choose_questions(tracer: str, root: Path, seed: int, size: int, base: str | None) -> list[Question]:
    dice = random.Random(seed)
    try:
        base = base or git(root, "rev-list", "--max-parents=0", "HEAD").decode().split()[-1]
        # With a base that does not exist, both reviews would fail alike, and so agree.
        git(root, "rev-parse", "--verify", base)
        about_files = list(file_questions(root, dice, size))
    except subprocess.CalledProcessError as error:
        raise CannotCompare(f"`{shlex.join(error.cmd)}` failed: {error.stderr.decode().strip()}") from error
    reviews = [("review", base), ("review", "--diff", f"{base}..HEAD")]
    return [("ls",), ("stats",), *session_questions(tracer, root, dice, size), *about_files, *reviews]


@contextmanager
def copy_without_index(folder: Path, copy: Path) -> Iterator[Path]:
    shutil.copytree(folder, copy, symlinks=True, ignore=lambda at, _: ["cache"] if Path(at) == folder / STORE else [])
    yield copy
    shutil.rmtree(copy)


def shown(value: object) -> str:
    text = value.value if isinstance(value, Missing) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}…"


class Report:
    """Prints each difference as it is found, and sums them up by field at the end."""

    def __init__(self) -> None:
        self.changed: Counter[str] = Counter()
        self.added: set[str] = set()

    def add(self, question: Question, old: Answer, new: Answer) -> None:
        lines = []
        for difference in answer_differences(old, new):
            field = question[0] + " " + re.sub(r"\[\d+\]", "[]", difference.path)
            if difference.is_added_field:
                self.added.add(field)
            else:
                self.changed[field] += 1
                lines.append(f"{difference.path}: {shown(difference.old)} -> {shown(difference.new)}")
        if old.status != new.status:
            lines += [f"{name} said: {answer.stderr}" for name, answer in (("OLD", old), ("NEW", new)) if answer.stderr]
        if lines:
            print(f"  {shlex.join(question)}", *lines, sep="\n    ")
        elif old.status != 0:
            # They agree, but this question has compared no answer.
            print(f"  {shlex.join(question)}\n    both failed. OLD said: {old.stderr}")

    def finish(self) -> None:
        for field in sorted(self.added):
            print(f"added: {field}")
        for field, count in sorted(self.changed.items()):
            print(f"differs: {field} ({count})")
        print(f"Differences: {self.changed.total()}")


def compare(args: argparse.Namespace, folder: Path, report: Report) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # The two copies take turns at one path, because an answer can name a file by its full path.
        copy = Path(scratch, "project").resolve()
        with copy_without_index(folder, copy) as root:
            questions = choose_questions(args.old, root, args.seed, args.sample, args.base)
            print(f"{folder}: {len(questions)} questions", flush=True)
            old_answers = [ask(args.old, root, question) for question in questions]
        with copy_without_index(folder, copy) as root:
            for question, old_answer in zip(questions, old_answers, strict=True):
                new_answer = ask(args.new, root, question)
                report.add(question, old_answer, new_answer)
                new_answer.stdout.unlink()


def program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return str(Path(found).resolve())


def project(name: str) -> Path:
    if not Path(name, STORE).is_dir():
        raise argparse.ArgumentTypeError(f"{name} has no {STORE}")
    return Path(name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", metavar="OLD", type=program, help="the binary whose answers are taken as right")
    parser.add_argument("new", metavar="NEW", type=program, help="the binary to check")
    parser.add_argument("folders", metavar="FOLDER", type=project, nargs="+", help="a git repository with a store")
    parser.add_argument("--sample", type=int, default=20, help="ask about so many sessions and files (default: 20)")
    parser.add_argument("--seed", type=int, default=1, help="another seed chooses another sample")
    parser.add_argument("--base", help="what `review` compares with (default: the first commit)")
    args = parser.parse_args()
    if args.sample < 1:
        parser.error("--sample must be at least 1")
    report = Report()
    for folder in args.folders:
        try:
            compare(args, folder, report)
        except CannotCompare as problem:
            print(f"error: {folder}: {problem}", file=sys.stderr)
            return 2
    report.finish()
    return 1 if report.changed else 0


if __name__ == "__main__":
    sys.exit(main())
