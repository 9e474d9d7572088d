"""The pull request comment, in GitHub's own Markdown parser, and the workflow that posts it."""

import json
import os
import re
import subprocess
import sys
import unittest
from html.parser import HTMLParser

import cmarkgfm
import yaml

from tests.interop.support import HERE, TRACER, scratch
from tools.editor import ENV, Chat, Server, commit, git

AWKWARD = [
    "</details><img src=x onerror=alert(1)> <!-- hidden",
    "@octocat @org/team fixes #12, closes GH-13 and o/r#14",
    "Fixes https://github.com/o/r/issues/15 www.example.com a@example.com",
    "| a | b |\n|---|---|\n# Heading\n```\n[link](x) ![i](y) **b** _i_ ~~s~~ `c` $x$ :tada: &amp; \\",
    "1. item",
    "- [ ] task",
]


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.code, self.in_code = [], "", "", False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=cmarkgfm.Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.in_code = tag == "code"

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        if self.in_code:
            self.code += data
        else:
            self.prose += data


class Review(unittest.TestCase):
    def setUp(self):
        self.top = scratch(self)
        self.author = self.top / "author"
        git(self.top, "init", "-q", "--bare", "-b", "main", "remote.git")
        git(self.top, "clone", "-q", "remote.git", "author")
        git(self.author, "switch", "-qC", "main")
        commit(self.author, "base")
        git(self.author, "push", "-q", "origin", "main")
        git(self.author, "switch", "-qc", "feature")
        self.server = Server([TRACER, "mcp"], self.author)
        self.addCleanup(self.server.close)

    def tracer(self, *words):
        return subprocess.run(
            [TRACER, *words], cwd=self.author, env=ENV, check=True, capture_output=True
        ).stdout.decode()

    def work(self, text, path):
        chat = Chat(TRACER, self.author, self.server)
        chat.start(text)
        chat.step(text, type="decision", created=[path])
        chat.write(path, f"{text}\n```\n")
        chat.end()

    def test_stored_text_stays_text(self):
        for number, text in enumerate(AWKWARD):
            self.work(text, f"{number}. <b>@a #1 `c`.txt")
        (self.author / "# [x] @b.txt").write_text("```\n</details>\n")
        page = Rendered(self.tracer("review", "--diff", "--format", "markdown"))
        self.assertEqual(
            set(page.tags), {"h2", "h3", "p", "strong", "ul", "li", "details", "summary", "b", "pre", "code"}
        )
        self.assertEqual([page.tags.count(tag) for tag in ("details", "b", "h2")], [len(AWKWARD) + 1, len(AWKWARD), 1])
        self.assertEqual(re.findall(r"@\w|#\d|GH-\d|://|www\.\w|:\w+:|\$\w", page.prose), [])
        for text in AWKWARD:
            # The e-mail address is redacted before it is stored.
            shown = " ".join(text.split()).replace("a@example.com", "[REDACTED]")
            self.assertGreaterEqual(page.prose.replace("\u200b", "").count(shown), 2, shown)
        self.assertIn("+```\n+</details>\n", page.code)

        graph = re.search(r"```mermaid\n(.*?)```", self.tracer("review", "--format", "markdown"), re.S)[1]
        script = "import('./mermaid.js').then(m=>m.parseFlowchart(process.argv[1])).then(g=>console.log(g.nodes.size))"
        nodes = subprocess.run(["node", "-e", script, graph], cwd=HERE, check=True, capture_output=True).stdout
        self.assertEqual(int(nodes), 2 * len(AWKWARD))

    def run_workflow(self, name):
        """Runs the shell steps as a runner would, with tracer already in the cache."""
        temp = self.top / name
        git(self.top, "clone", "-q", "remote.git", f"{name}/work")
        git(temp / "work", "switch", "-q", "--detach", "origin/feature")
        (temp / "tracer/bin").mkdir(parents=True)
        (temp / "tracer/bin/tracer").symlink_to(TRACER)
        (temp / "gh").write_text(f'#!/bin/sh\nexec "{sys.executable}" "{HERE / "mock_gh.py"}" "$@"\n')
        (temp / "gh").chmod(0o755)
        (temp / "path").write_text(f"{temp}\n")
        context = {"${{ github.base_ref }}": "main", "${{ github.event.pull_request.number }}": "7"}
        runner = {"RUNNER_TEMP": str(temp), "GITHUB_PATH": str(temp / "path"), "GITHUB_REPOSITORY": "o/r"}
        for step in yaml.safe_load((HERE / "../../docs/tracer-review.yml").read_text())["jobs"]["review"]["steps"]:
            env = ENV | runner | {name: context.get(value, "") for name, value in step.get("env", {}).items()}
            env["PATH"] = os.pathsep.join([*(temp / "path").read_text().splitlines(), env["PATH"]])
            env["COMMENTS"] = str(self.top / "comments.json")
            subprocess.run(
                ["bash", "-e", "-c", step.get("run", "")],
                cwd=temp / "work",
                env=env,
                check=True,
                stdout=subprocess.DEVNULL,
            )
        return json.loads((self.top / "comments.json").read_text())

    def test_the_workflow_keeps_one_comment_up_to_date(self):
        quoting = {"id": 1, "user": {"login": "dev"}, "body": "<!-- tracer-review --> quoted"}
        (self.top / "comments.json").write_text(json.dumps([quoting]))
        for reason in ("first", "second"):
            self.work(f"The {reason} reason", f"{reason}.txt")
            commit(self.author, reason)
            git(self.author, "push", "-q", "origin", "feature")
            self.tracer("push")
            others, ours = self.run_workflow(reason)
            self.assertEqual(others, quoting)
            self.assertIn(f"The {reason} reason", ours["body"])
