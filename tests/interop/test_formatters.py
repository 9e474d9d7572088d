"""Attribution through real formatters. Every name in a line says who wrote it: `agent…` or `person…`."""

import json
import subprocess
import sys
import unittest

from tests.interop.support import HERE, TRACER, scratch
from tools.editor import ENV, Chat, Server, commit, git

ARGUMENTS = "WHO_first_long_argument, WHO_second_long_argument, WHO_third_long_argument, WHO_fourth_long_argument"
RUST = f"""fn WHO_run(WHO_a:u8,WHO_b:u8)->WHO_Result{{let WHO_x=WHO_call({ARGUMENTS});
  let WHO_y = WHO_short(
      WHO_a,
      WHO_b,
  );
  let WHO_z=WHO_items.WHO_iter().WHO_map(|WHO_item| WHO_item.WHO_value).WHO_filter(|WHO_value| WHO_keep(WHO_value));
  if WHO_x {{ WHO_left(WHO_y); WHO_more(); }} else {{ WHO_right(WHO_z); }}
  WHO_Result{{WHO_alpha:WHO_first_long_argument,WHO_beta:WHO_second_long_argument}}}}
"""
PYTHON = f"""def WHO_run(WHO_a,WHO_b = 'WHO') :
  WHO_x=WHO_call({ARGUMENTS})
  WHO_y = WHO_short(WHO_a,
                    'WHO')
  WHO_z = WHO_first_long_argument + WHO_second_long_argument + \\
      WHO_third_long_argument + WHO_fourth_long_argument
  if WHO_x: WHO_left(WHO_y); WHO_more()
  return {{'WHO_alpha':WHO_first_long_argument,'WHO_beta':[{ARGUMENTS}]}}
"""
JAVASCRIPT = f"""function WHO_run(WHO_a,WHO_b){{const WHO_x=WHO_call({ARGUMENTS})
  const WHO_y = WHO_short(
      WHO_a,
      'WHO'
  )
  const WHO_z=WHO_items.WHO_map(WHO_item=>WHO_item.WHO_value).WHO_filter(WHO_value=>WHO_keep(WHO_value)).WHO_sort()
  if (WHO_x) {{ WHO_left(WHO_y) }} else {{ WHO_right(WHO_z) }}
  return {{WHO_alpha:WHO_first_long_argument,WHO_beta:[{ARGUMENTS}]}}}}
"""


class Formatters(unittest.TestCase):
    def check(self, name, template, formatter):
        root = scratch(self)
        first, agents, last = (template.replace("WHO", who) for who in ("person1", "agent", "person2"))
        git(root, "init", "-q")
        (root / name).write_text(first + last)
        commit(root, "base")
        server = Server([TRACER, "mcp"], root)
        self.addCleanup(server.close)
        chat = Chat(TRACER, root, server)
        chat.start("Add a function")
        step = chat.step("because", modified=[name])
        chat.write(name, first + agents + last)
        commit(root, "agent")
        subprocess.run([*formatter, str(root / name)], check=True, capture_output=True)
        commit(root, "format")

        lines = (root / name).read_text().splitlines()
        self.assertEqual([line for line in agents.splitlines() if "agent" in line and line in lines], [])
        answer = subprocess.run([TRACER, "why", name, "--json"], cwd=root, env=ENV, check=True, capture_output=True)
        ranges = json.loads(answer.stdout)["ranges"]
        steps = [span["step_id"] for span in ranges for _ in range(span["start"], span["end"] + 1)]
        # A line without a name belongs with the last line that had one.
        expected = None
        for line, found in zip(lines, steps, strict=True):
            expected = step if "agent" in line else None if "person" in line else expected
            if line.strip():
                self.assertEqual(found, expected, f"{line!r} in\n" + "\n".join(lines))

    def test_rustfmt(self):
        self.check("a.rs", RUST, ["rustfmt", "--edition", "2024"])

    def test_black(self):
        self.check("a.py", PYTHON, [sys.executable, "-m", "black"])

    def test_prettier(self):
        self.check("a.js", JAVASCRIPT, [str(HERE / "node_modules/.bin/prettier"), "--write"])
