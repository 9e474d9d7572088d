"""Checks on a real repository's commits that a review has exactly the lines of `git diff`."""

import argparse
import collections
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.editor import ENV, git


def lines_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for name, field in value.items():
            yield from field if name == "diff" else lines_in(field)
    elif isinstance(value, list):
        for item in value:
            yield from lines_in(item)


def differences(tracer: str, repo: Path, commit: str) -> tuple[int, int, int]:
    """How many lines git has, in how many the review differs, and how many files it withholds as secret."""
    command = [tracer, "review", f"{commit}^..{commit}", "--diff", "--json"]
    review = json.loads(subprocess.check_output(command, cwd=repo, env=ENV))
    secret = [file for file in review["files"] if file.get("withheld") == "secret"]
    left_out = [f":!{path}" for file in secret for path in (file["path"], file["old_path"]) if path]
    signs = ["--output-indicator-new=>", "--output-indicator-old=<"]
    diff = git(repo, "diff", "-U0", *signs, f"{commit}^", commit, "--", ".", *left_out).decode(errors="replace")
    gits = collections.Counter(
        {">": "+", "<": "-"}[line[0]] + line[1:].rstrip("\r") for line in diff.split("\n") if line[:1] in (">", "<")
    )
    ours = collections.Counter(lines_in(review))
    return gits.total(), (gits - ours).total() + (ours - gits).total(), len(secret)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracer", type=Path)
    parser.add_argument("source", type=Path, help="any git repository; it is only read")
    parser.add_argument("--commits", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        repo = Path(folder)
        git(repo, "clone", "-q", "--shared", "--no-checkout", str(args.source.resolve()), ".")
        commits = (
            git(repo, "rev-list", "--first-parent", "--min-parents=1", f"-{args.commits}", "HEAD").decode().split()
        )
        found = {commit: differences(str(args.tracer.resolve()), repo, commit) for commit in commits}
    wrong = [commit for commit, (_, differing, _) in found.items() if differing]
    lines, _, secret = map(sum, zip(*found.values(), strict=True))
    print(f"{len(commits)} commits, {lines:,} lines, {secret} files withheld as secret; {len(wrong)} differ", *wrong)
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
