"""Scores `tracer bisect` on faults that are planted in a real repository's history.

For each planting, the last commits of SOURCE are replayed as an agent's work, one step for each
file of each commit, and squashed. One step also turns one operator or constant round, chosen at
random among those that COMMAND catches. The line is one that the commits leave alone, so the fault is
a hunk of its own; with --inside it is one that they wrote, so the fault is mixed with real work.

exact: the answer is one hunk, which holds the line, with the step that wrote it.
among: that hunk is one of several in the answer.
"""

import argparse
import json
import math
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tools.benchmarks.replay import Step, agent_commit, changed, put, text_at
from tools.editor import Chat, Server, commit, git

FAULTS = {
    " == ": " != ",
    " != ": " == ",
    " is not None": " is None",
    " and ": " or ",
    " && ": " || ",
    "if not ": "if ",
    "if !": "if ",
    "True": "False",
    "true": "false",
}
CODE = re.compile(r"(?!.*(test|docs?/|examples?/)).*\.(py|go|rs|js|ts|java|rb|c)$")
SECONDS_FOR_A_RUN = 60


@dataclass
class Fault:
    path: str
    line: int
    sound: str
    faulty: str
    # The index of the commit whose step brings it in.
    commit: int

    def planted(self, text: str) -> str:
        return "\n".join(self.faulty if line == self.sound else line for line in text.split("\n"))


def possible_faults(source: Path, revisions: list[str], inside: bool) -> Iterator[Fault]:
    for path in filter(CODE.match, changed(source, revisions[0], revisions[-1])):
        versions = [(text_at(source, revision, path) or "").split("\n") for revision in revisions]
        counts = [Counter(lines) for lines in versions]
        edits = [number for number, (old, new) in enumerate(pairwise(versions)) if old != new]
        for index, line in enumerate(versions[-1]):
            presence = [count[line] for count in counts]
            if presence[-1] != 1 or presence != sorted(presence) or (presence[0] == 0) != inside:
                continue
            origin = presence.index(1) - 1 if inside else edits[index % len(edits)]
            for sound in (sound for sound in FAULTS if sound in line and not line.lstrip().startswith(("#", "//"))):
                yield Fault(path, index + 1, line, line.replace(sound, FAULTS[sound], 1), origin)


def fails(command: list[str], repo: Path) -> bool:
    """A hang is not counted, since it would only make the measurement slow."""
    try:
        return subprocess.run(command, cwd=repo, capture_output=True, timeout=SECONDS_FOR_A_RUN).returncode != 0
    except subprocess.TimeoutExpired:
        return False


def is_caught(fault: Fault, command: list[str], repo: Path) -> bool:
    text = (repo / fault.path).read_bytes().decode()
    put(repo, fault.path, fault.planted(text))
    caught = fails(command, repo)
    put(repo, fault.path, text)
    return caught


def replay(tracer: str, repo: Path, revisions: list[str], fault: Fault) -> Step:
    """Leaves the squash checked out, and returns the step that wrote the fault."""
    git(repo, "checkout", "-q", "--force", "--detach", revisions[0])
    server, steps = Server([tracer, "mcp"], repo), []
    for number, (before, revision) in enumerate(pairwise(revisions)):
        texts = {path: text_at(repo, revision, path) for path in changed(repo, before, revision)}
        faulty = fault.planted(text_at(repo, revision, fault.path) or "") if number >= fault.commit else None
        if faulty and fault.path in texts:
            texts[fault.path] = faulty
        steps.append(agent_commit(Chat(tracer, repo, server), number, texts, by_shell=False) if texts else {})
        # Deletions, and files of other kinds, are a person's work.
        git(repo, "read-tree", "--reset", "-u", revision)
        if faulty:
            put(repo, fault.path, faulty)
        commit(repo, f"change {number}")
    server.close()
    git(repo, "reset", "-q", "--soft", revisions[0])
    commit(repo, "squashed")
    return steps[fault.commit][fault.path]


def score(tracer: str, repo: Path, revisions: list[str], fault: Fault, command: list[str]) -> str:
    step = replay(tracer, repo, revisions, fault)
    bisect = [tracer, "bisect", revisions[0], "--json", "--timeout", str(SECONDS_FOR_A_RUN), "--", *command]
    run = subprocess.run(bisect, cwd=repo, capture_output=True, text=True)
    if run.returncode:
        print(f"failed {fault.path}:{fault.line}: {run.stderr[-500:]}")
        return "failed"
    answer = json.loads(run.stdout)
    is_found = any(
        (it["path"], it["session_id"], it["step_id"]) == (fault.path, *step) and it["start"] <= fault.line <= it["end"]
        for it in answer["culprits"]
    )
    verdict = "missed" if not is_found else "exact" if len(answer["culprits"]) == 1 else "among"
    bound = 2 * math.log2(answer["decisions"]) + 6
    print(
        f"{verdict:<6} {fault.path}:{fault.line}  {answer['decisions']} decisions, {answer['hunks']} hunks, "
        f"{answer['runs_in_commit']} runs in the commit (bound {bound:.1f}), {len(answer['culprits'])} named",
        flush=True,
    )
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tracer", type=Path)
    parser.add_argument("source", type=Path, help="any git repository; it is only read")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--plantings", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--inside", action="store_true", help="plant in lines that the commits wrote")
    parser.add_argument("command", nargs="+", help="after --, the repository's tests")
    args = parser.parse_args()
    revisions = git(args.source, "rev-list", "--first-parent", f"-{args.commits + 1}", "HEAD").decode().split()[::-1]
    faults = list(possible_faults(args.source, revisions, args.inside))
    random.Random(args.seed).shuffle(faults)
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        sound, repo = Path(folder).resolve() / "sound", Path(folder).resolve() / "replayed"
        git(Path(folder), "clone", "-q", "--shared", str(args.source.resolve()), sound.name)
        if fails(args.command, sound):
            parser.error("the command fails with no fault planted")
        for fault in (fault for fault in faults if is_caught(fault, args.command, sound)):
            git(Path(folder), "clone", "-q", "--shared", str(args.source.resolve()), repo.name)
            verdicts[score(str(args.tracer.resolve()), repo, revisions, fault, args.command)] += 1
            shutil.rmtree(repo)
            if verdicts.total() == args.plantings:
                break
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return 0 if verdicts["exact"] >= 0.9 * args.plantings else 1


if __name__ == "__main__":
    sys.exit(main())
