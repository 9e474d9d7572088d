"""Scores `tracer why` on a real repository's history, with `git blame -w` as the reference.

Replays the last commits of SOURCE into a scratch repository. Three commits in four are made by
an agent (one session each, one step per file, every edit reported to the hook); the fourth is
made by a person and is not recorded. Every other agent declares its steps only after editing.
With --by-shell, the agent edits by a command that names no file of the project.
Then it asks `tracer why FILE --json` about every changed file, in three states of the repository:

  as committed   the history as replayed
  squashed       all of it squashed into one commit, the old commits pruned
  reindented     after that, indentation changed and line ends turned to CRLF, unrecorded

precision: of the non-blank lines reported as observed, the share given to the reference's step.
recall: of the non-blank lines that agents wrote, the share given to the right step.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from tools.editor import ENV, Chat, Server, commit, git

Step = tuple[str, str]
Authors = dict[tuple[str, str], Step]
Truth = dict[tuple[str, int], Step | None]

SOURCE_FILE = re.compile(r"\.(rs|py|ts|tsx|js|go|java|c|h|cpp|rb|md|toml)$")


def text_at(source: Path, revision: str, path: str) -> str | None:
    try:
        return git(source, "show", f"{revision}:{path}").decode()
    except (subprocess.CalledProcessError, UnicodeDecodeError):
        return None


def changed(source: Path, *revisions: str) -> list[str]:
    names = git(source, "diff", "--name-only", "--no-renames", "-z", *revisions).decode()
    return [name for name in names.split("\0") if SOURCE_FILE.search(name) and not name.startswith(".cursor/")]


def put(repo: Path, path: str, text: str | None) -> None:
    file = repo / path
    if text is None:
        file.unlink(missing_ok=True)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())


def replay(
    tracer: str, source: Path, revisions: list[str], repo: Path, by_shell: bool
) -> tuple[str, list[str], Authors]:
    """Returns the base commit, the files changed, and {(commit, file): (session, step)}."""
    changes = [changed(source, a, b) for a, b in pairwise(revisions)]
    files = sorted({path for paths in changes for path in paths})
    git(repo, "init", "-q", "-b", "main")
    for path in files:
        put(repo, path, text_at(source, revisions[0], path))
    base = commit(repo, "base")
    authors: Authors = {}
    server = Server([tracer, "mcp"], repo)
    for number, (revision, paths) in enumerate(zip(revisions[1:], changes, strict=True)):
        texts = {path: text_at(source, revision, path) for path in paths}
        steps = {}
        if paths and number % 4 != 3:
            steps = agent_commit(Chat(tracer, repo, server), number, texts, by_shell)
        for path, text in texts.items():
            put(repo, path, text)
        made = commit(repo, f"change {number}")
        authors.update({(made, path): step for path, step in steps.items()})
    server.close()
    return base, [path for path in files if (repo / path).exists()], authors


def agent_commit(chat: Chat, number: int, texts: dict[str, str | None], by_shell: bool) -> dict[str, Step]:
    written = {path: text for path, text in texts.items() if text}
    chat.prompt(f"Make change {number}")
    session, steps = chat.start(f"change {number}", written), {}

    def declare() -> None:
        for path in written:
            steps[path] = (session, chat.step(f"update {path} for change {number}", modified=[path]))

    def edit() -> None:
        with tempfile.TemporaryDirectory() as staged:
            for path, text in written.items():
                put(Path(staged), path, text) if by_shell else chat.write(path, text)
            if by_shell:
                chat.run(f"cp -R {shlex.quote(staged)}/. .")

    for action in (declare, edit) if number % 2 == 0 else (edit, declare):
        action()
    chat.end()
    return steps


def reference(repo: Path, files: list[str], authors: Authors) -> Truth:
    """{(file, line): (session, step) or None} for every non-blank line."""
    truth = {}
    for path in files:
        blame = git(repo, "blame", "-w", "--line-porcelain", "--", path).decode(errors="replace")
        for line in blame.split("\n"):
            if header := re.match(r"([0-9a-f]{40}) \d+ (\d+)", line):
                made, number = header[1], int(header[2])
            elif line.startswith("filename "):
                origin = line[len("filename ") :]
            elif line.startswith("\t") and line.strip():
                truth[path, number] = authors.get((made, origin))
    return truth


def score(tracer: str, repo: Path, files: list[str], truth: Truth, misses: bool) -> tuple[float, float, int]:
    reported = right = 0
    for path in files:
        answer = subprocess.run([tracer, "why", path, "--json"], cwd=repo, env=ENV, capture_output=True)
        for span in json.loads(answer.stdout)["ranges"]:
            for number in range(span["start"], span["end"] + 1):
                if (path, number) not in truth:
                    continue
                given = (span["session_id"], span["step_id"]) if span["evidence"] == "observed" else None
                reported += given is not None
                right += given is not None and given == truth[path, number]
                if misses and given != truth[path, number]:
                    code = (repo / path).read_bytes().split(b"\n")[number - 1].decode().strip()
                    print(f"  {path}:{number} tracer {given}, blame {truth[path, number]}: {code[:60]}")
    written = sum(step is not None for step in truth.values())
    return right / max(reported, 1), right / max(written, 1), written


def squash(repo: Path, base: str, files: list[str]) -> None:
    git(repo, "reset", "-q", "--soft", base)
    commit(repo, "squashed")
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")


def reindent(repo: Path, base: str, files: list[str]) -> None:
    for path in files:
        text = (repo / path).read_bytes().replace(b"\r\n", b"\n")
        (repo / path).write_bytes(re.sub(rb"(?m)^[ \t]+", lambda m: m[0] * 2, text).replace(b"\n", b"\r\n"))
    commit(repo, "reindented")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tracer", help="the binary to score")
    parser.add_argument("source", type=Path, help="any git repository; it is only read")
    parser.add_argument("--commits", type=int, default=120)
    parser.add_argument("--precision", type=float, default=0.98, help="exit 1 below this")
    parser.add_argument("--recall", type=float, default=0.98, help="exit 1 below this")
    parser.add_argument("--by-shell", action="store_true", help="make each edit by a command")
    parser.add_argument("--misses", action="store_true", help="list the lines where the two differ")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="copy each state, with its store, to a new folder")
    args = parser.parse_args()
    if args.keep and args.keep.exists():
        parser.error(f"{args.keep} exists already; --keep needs a new folder")
    tracer = str(Path(args.tracer).resolve())
    revisions = git(args.source, "rev-list", "--first-parent", f"-{args.commits + 1}", "HEAD").decode().split()[::-1]
    scores = []
    with tempfile.TemporaryDirectory() as folder:
        repo = Path(folder).resolve()
        base, files, authors = replay(tracer, args.source, revisions, repo, args.by_shell)
        truth = reference(repo, files, authors)
        for name, change in (("as committed", None), ("squashed", squash), ("reindented", reindent)):
            if change:
                change(repo, base, files)
            if args.keep:
                shutil.copytree(repo, args.keep / name.replace(" ", "-"))
            scores.append(score(tracer, repo, files, truth, args.misses))
            print("{:<13} precision {:.2%}  recall {:.2%}  ({} agent lines)".format(name, *scores[-1]))
    precision, recall = min(s[0] for s in scores), min(s[1] for s in scores)
    print(f"worst: precision {precision:.1%}, recall {recall:.1%}")
    return 0 if precision >= args.precision and recall >= args.recall else 1


if __name__ == "__main__":
    sys.exit(main())
