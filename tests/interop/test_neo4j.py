import json
import re
import subprocess
import unittest
from collections import Counter

from tests.interop.support import HERE, TRACER, scratch
from tools.editor import ENV, Chat, Server, git
from tools.neo4j import Neo4j

AWKWARD = [
    'it\'s "quoted" `and` $param {map} // comment /* open',
    "back\\slash \\u0027 \\\\u0041 \\U0001 \\n ends with \\",
    "one;\ntwo'}]) DETACH DELETE n;\r\n:exit\t\x00\x1b\u2028",
    "认证 🚀 مستند",
]
AUTHORS_FIGURES = ("sessions", "lines_written", "lines", "cost_usd")
EVERYTHING = (
    "MATCH (n) OPTIONAL MATCH (n)-[r]->(m) RETURN n.key AS key, [k IN keys(n) | toString(n[k])] AS values, "
    "elementId(n) AS node, elementId(r) AS link, properties(r) AS facts, m.key AS other ORDER BY node, link"
)


def tracer(root, *words):
    return subprocess.run([TRACER, *words], cwd=root, env=ENV, check=True, capture_output=True).stdout.decode()


class Export(unittest.TestCase):
    def record(self, sessions):
        root = scratch(self)
        git(root, "init", "-q")
        (root / ".cursor").mkdir()
        (root / ".cursor/tracer.json").write_text('{"prices": {"example-model": {"input": 1, "output": 1}}}')
        server = Server([TRACER, "mcp"], root)
        self.addCleanup(server.close)
        for number in range(sessions):
            git(root, "config", "user.name", ["Zoë", "Ada"][number % 2])
            chat, text = Chat(TRACER, root, server), AWKWARD[number % len(AWKWARD)]
            session, path = chat.start(text), f"it's;{number % 3}.py"
            chat.step(text, type="decision", read=["only read.py"])
            chat.step(text, modified=[path, "claimed.py"][: 1 + number % 2])
            chat.write(path, f"value = {number}\n")
            chat.write(f"undeclared{number % 2}.py", f"value = {number}\n")
            chat.end()
            chat.stop(1_000_000 * (number + 1), 0)
            if number % 3 == 0:
                tracer(root, "mark", f"{session}/1", "--note", text.replace("\x00", ""))
        return root, chat

    def test_neo4j_gives_the_answers_of_stats(self):
        (shop, chat), (blog, _) = self.record(7), self.record(2)
        # The same session in both must stay two.
        subprocess.run(["cp", "-r", shop / ".cursor", blog], check=True)
        repositories = {"acme/shop": shop, "acme/it's": blog}
        database = Neo4j(scratch(self))
        self.addCleanup(database.close)
        manual = (HERE / "../../docs/across.md").read_text()
        by_author, by_file, by_kind = re.findall(r"```cypher\n(.*?)```", manual, re.S)

        def load_and_compare(*flags):
            export = ("export", "--format", "cypher", *flags, "--repository")
            database.load("".join(tracer(root, *export, name) for name, root in repositories.items()))
            sums = {"Ada": Counter(), "Zoë": Counter()}
            for name, root in repositories.items():
                stats = json.loads(tracer(root, "stats", "--json"))
                for group in stats["by_author"]:
                    sums[group["name"]].update({figure: group[figure] for figure in AUTHORS_FIGURES})
                for query, expected in ((by_file, stats["files"]), (by_kind, stats["findings"])):
                    self.assertGreater(len(expected), 2)
                    self.assertEqual([row for row in database.query(query) if row.pop("repository") == name], expected)
            self.assertTrue(all(all(figures.values()) for figures in sums.values()), sums)
            self.assertEqual({row.pop("name"): row for row in database.query(by_author)}, sums)
            return database.query(EVERYTHING)

        self.assertEqual(load_and_compare(), load_and_compare())
        chains = (
            "MATCH (s:Session)-[:HAS_STEP]->(a)-[:CAUSED]->(b) RETURN DISTINCT [s.task, a.reason, b.reason] AS texts"
        )
        self.assertCountEqual([row["texts"] for row in database.query(chains)], [[text] * 3 for text in AWKWARD])
        evidence = "MATCH (:Step)-[t:TOUCHED]->(f) RETURN DISTINCT left(f.path, 4) + ' ' + t.evidence AS seen"
        self.assertCountEqual(
            [row["seen"] for row in database.query(evidence)], ["only declared", "clai declared", "it's observed"]
        )

        chat.step("explained at last", modified=["undeclared0.py"])
        tracer(shop, "mark", f"{chat.session_id}/1", "--remove")
        load_and_compare("--since", "1h")
        left = f"MATCH (s:Session {{key: 'acme/shop#{chat.session_id}'}})-[r:TOUCHED|HAS_MARK]->() RETURN type(r)"
        self.assertEqual(database.query(left), [])
