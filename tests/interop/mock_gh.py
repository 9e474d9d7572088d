"""Stands in for `gh api`, with a pull request's comments in a file. The filter runs in the real jq."""

import argparse
import json
import os
import subprocess
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["api"])
parser.add_argument("route")
for flag in ("--paginate", "--silent"):
    parser.add_argument(flag, action="store_true")
for option in ("--method", "--jq", "--field"):
    parser.add_argument(option)
args = parser.parse_args()

store = Path(os.environ["COMMENTS"])
comments = json.loads(store.read_text())
body = args.field and Path(args.field.removeprefix("body=@")).read_text()
if args.method == "PATCH":
    (comment,) = (comment for comment in comments if args.route == f"repos/o/r/issues/comments/{comment['id']}")
    comment["body"] = body
else:
    assert args.route == "repos/o/r/issues/7/comments"
    if args.method == "POST":
        comments.append({"id": len(comments) + 1, "user": {"login": "github-actions[bot]"}, "body": body})
    else:
        subprocess.run(["jq", "-r", args.jq, store], check=True)
store.write_text(json.dumps(comments))
