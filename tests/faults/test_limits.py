"""Each limit, passed by a little and by a lot, under a cap on memory. The times are reported, not tested."""

import contextlib
import json
import time
from pathlib import Path

from tests.faults.scene import Scene, report

MIB = 1 << 20
CAPPED = ("prlimit", f"--data={256 * MIB}")


class Limits(Scene):
    def setUp(self):
        super().setUp()
        self.capped = self.server(*CAPPED)
        self.session = self.capped.call("start_trace", task_description="Limits")["session_id"]
        self.file = self.trace_file(self.session)

    @contextlib.contextmanager
    def timed(self):
        start = time.perf_counter()
        yield
        report(f"{time.perf_counter() - start:.2f} s")

    def append(self, **fields):
        return self.capped.call("append_trace", session_id=self.session, **{"type": "decision", "reason": "r"} | fields)

    def assert_refused(self, limit, **fields):
        before = self.file.stat()
        with self.timed():
            self.assertIn(f"limit of {limit}", self.refusal(self.append, **fields))
        self.assertEqual(self.file.stat().st_mtime_ns, before.st_mtime_ns)
        self.capped.request("ping", {})

    def hook(self, payload):
        sent = payload if isinstance(payload, bytes) else json.dumps(payload, separators=(",", ":")).encode()
        with self.timed():
            run = self.tracer("hook", wrapper=CAPPED, stdin=sent)
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, b"{}\n", b""))

    def fill(self, steps, reason):
        self.append(reason=reason)
        trace = json.loads(self.file.read_text())
        trace["events"] = [trace["events"][0] | {"step_id": f"step_{number + 1:03}"} for number in range(steps)]
        self.file.write_text(json.dumps(trace, indent=2))

    def test_text(self):
        self.append(reason="x" * 65_536)
        for size in (65_537, 15 * MIB):
            self.assert_refused("64 KiB", reason="x" * size)
            self.assert_refused("64 KiB", notes="x" * size)
            self.assertIn("64 KiB", self.refusal(self.capped.call, "start_trace", task_description="x" * size))

    def test_paths(self):
        self.append(files_read=["a"] * 10_000)
        self.assert_refused("10,000 paths", files_read=["a"] * 5000, files_modified=["a"] * 5001)
        self.assert_refused("10,000 paths", files_read=["a"] * 190_000)
        self.assert_refused("10,000 paths", files_read="a\n" * (5 * MIB))
        self.assert_refused("200,000 JSON values", files_read=["a"] * (3 * MIB))
        for count in (990_000, 2 * MIB):
            self.assert_refused("10,000 paths", files_read=json.dumps(["a"] * count))
        self.assert_refused("64 KiB", unknown=[{"a": 0}] * 39_000)

    def test_steps(self):
        self.fill(19_999, "r")
        self.assertEqual(self.append()["step_id"], "step_20000")
        self.assert_refused("20,000 steps")
        self.capped.call("end_trace", session_id=self.session, outcome="partial")

    def test_message(self):
        for size in (16 * MIB, 300 * MIB):
            self.assert_refused("16 MiB", notes="x" * size)

    def test_a_trace_that_is_full(self):
        self.fill(1015, "x" * 65_536)
        self.assertLess(self.file.stat().st_size, 64 * MIB)
        self.assert_refused("64 MiB", reason="x" * 65_536, notes="x" * 65_536)
        self.capped.call("end_trace", session_id=self.session, outcome="partial")

    def test_a_trace_that_is_too_large(self):
        with self.file.open("a") as file:
            file.truncate(4096 * MIB)
        self.assert_refused("64 MiB")
        self.assertIn(b"limit of 64 MiB", self.tracer("ls", wrapper=CAPPED).stderr)

    def test_payload(self):
        for size in (64 * MIB, 300 * MIB):
            self.hook(b'{"hook_event_name": "beforeSubmitPrompt", "prompt": "' + b"x" * size + b'"}')
        self.assertIn("2 events not recorded: a payload was past the limit of 64 MiB", self.dropped())

    def test_a_payload_of_tiny_values(self):
        self.hook(b'{"hook_event_name": "stop", "extra": [' + b"0," * (30 * MIB) + b"0]}")
        self.assertIn("past the limit of 1,000,000 JSON values", self.dropped())

    def test_a_large_result_is_within_the_limit(self):
        chat, result = self.chat(), json.dumps([0] * (10 * MIB))
        self.hook(chat.payload("afterMCPExecution", tool_name="query", tool_input="{}", result_json=result))
        self.hook(chat.payload("beforeSubmitPrompt", prompt="x" * (63 * MIB)))
        self.assertEqual(self.dropped(), "")

    def test_a_large_file_is_recorded_without_lines(self):
        chat = self.chat()
        chat.start("Large files")
        (self.root / "shrunk.txt").write_text("a\n")
        with (self.root / "huge.txt").open("w") as file:
            file.truncate(4096 * MIB)
        written = {"file_path": "large.txt", "content": "a\n" * (20 * MIB)}
        self.hook(chat.payload("postToolUse", tool_name="Write", tool_input=written))
        self.hook(chat.payload("afterFileEdit", file_path="huge.txt", edits=[]))
        shrinking = [{"old_string": "\n" * (25 * MIB), "new_string": "a"}]
        self.hook(chat.payload("afterFileEdit", file_path="shrunk.txt", edits=shrinking))
        ended = chat.call("end_trace", session_id=chat.session_id, outcome="completed")
        self.assertEqual(ended["undeclared_files"], ["huge.txt", "large.txt", "shrunk.txt"])
        self.assertLess(sum(file.stat().st_size for file in self.store.glob("journal/*.jsonl")), 2000)

    def test_a_file_of_empty_lines_is_within_the_limit(self):
        chat, text = self.chat(), "\n" * (4 * MIB - 2) + "a\n"
        (self.root / "lines.txt").write_text(text)
        self.hook(chat.payload("afterFileEdit", file_path="lines.txt", edits=[{"old_string": "", "new_string": text}]))
        self.assertEqual(self.ask("ls")["sessions"][0]["file_count"], 1)
        chat.prompt("Again, now that there is a baseline")
        for old, new in ("ab", "bc"):
            (self.root / "lines.txt").write_text(text.replace("a", new))
            edits = [{"old_string": old, "new_string": new}]
            self.hook(chat.payload("afterFileEdit", file_path="lines.txt", edits=edits))
        (self.root / "lines.txt").write_text(text)
        self.hook(chat.payload("postToolUse", tool_name="Shell", tool_input={"command": "sed -i s/c/a/ lines.txt"}))
        self.assertEqual(self.dropped(), "")
        self.assertEqual("".join(map(Path.read_text, self.store.glob("journal/*.jsonl"))).count('"lines.txt"'), 4)

    def test_the_longest_file_that_a_sweep_compares(self):
        chat, file = self.chat(), self.root / "numbers.txt"
        file.write_text("".join(f"{number}\n" for number in range(500_000)))
        chat.prompt("Go")
        for line in (7, 499_000):
            file.write_text(file.read_text().replace(f"\n{line}\n", f"\nline {line}\n"))
            command = {"command": f"sed -i '{line + 1}s/^/line /' numbers.txt"}
            self.hook(chat.payload("postToolUse", tool_name="Shell", tool_input=command))
        ranges = self.ask("why", "numbers.txt", "--agent-only")["ranges"]
        self.assertEqual([(part["start"], part["end"]) for part in ranges], [(8, 8), (499_001, 499_001)])

    def test_an_edit_that_is_hard_to_place_is_still_recorded(self):
        (self.root / "zeros.csv").write_text("0\n" * MIB + "1\n")
        edits = [{"old_string": "2", "new_string": "0\n" * 20_000 + "1"}]
        self.hook(self.chat().payload("afterFileEdit", file_path="zeros.csv", edits=edits))
        self.assertEqual(self.dropped(), "")
        self.assertIn("zeros.csv", self.ask("search", "zeros")["matches"][0]["paths"])

    def test_a_stack_trace(self):
        with self.timed():
            run = self.tracer("why", "-", wrapper=CAPPED, stdin=b"x" * (300 * MIB))
        self.assertIn(b"limit of 64 MiB", run.stderr)

    def test_a_log_of_one_long_line_is_within_the_limit(self):
        (self.root / "pay.py").write_text("first_value = 1\n")
        for noise in (b'{"a":1,"b":2},', b"Other.java:1 "):
            with self.timed():
                # A cap on processor time, which a search that starts over at each number is far past.
                run = self.tracer("why", "-", wrapper=(*CAPPED, "--cpu=30"), stdin=noise * 200_000 + b" pay.py:1")
            self.assertIn(b"0 of the 1 frame", run.stdout)
