"""SIGKILL at any moment. The delays are seeded, and spread over the time that the work takes."""

import json
import os
import random
import shutil
import time

from tests.faults.scene import TRACER, Scene, report, usual_seconds
from tools.editor import Server

KILLS = 1000


class Kills(Scene):
    def killed_server(self, calls, delay):
        """The answers that a server gave before it died."""
        server = Server([TRACER, "mcp"], self.root)
        for number, (tool, arguments) in enumerate(calls):
            server.send({"id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
        time.sleep(delay)
        server.process.kill()
        replies = [json.loads(line) for line in server.output if line.endswith(b"\n")]
        server.close()
        return [json.loads(reply["result"]["content"][0]["text"]) for reply in replies]

    def test_of_a_server_while_it_appends(self):
        dice, acknowledged, in_a_write = random.Random(1), 0, 0
        sessions = [self.chat().start("Outlive the kills") for _ in range(10)]
        chat = self.chat()
        chat.start("Time an append")
        append = usual_seconds(lambda: chat.server.call("append_trace", session_id=chat.session_id, reason="r"))
        for kill in range(KILLS):
            session, reasons = sessions[kill % len(sessions)], [f"kill {kill}, step {step}" for step in range(60)]
            before = self.steps(session)
            calls = [("append_trace", {"session_id": session, "type": "decision", "reason": text}) for text in reasons]
            answers = self.killed_server(calls, dice.uniform(0, 20 * append))
            promised = before | {answer["step_id"]: reason for answer, reason in zip(answers, reasons, strict=False)}
            self.assertLessEqual(promised.items(), self.steps(session).items())
            acknowledged += len(answers)
            in_a_write += any(self.trace_file(session).parent.glob(".*.tmp"))
        report(f"{KILLS} kills, {acknowledged} steps acknowledged, a temporary file found after {in_a_write}")
        self.assertTrue(acknowledged and in_a_write, "the kills must fall among the appends")
        self.assert_sound(temporary_files=len(sessions))

    def test_of_hooks(self):
        dice, chat, kills, finished = random.Random(2), self.chat(), 0, []
        session = chat.start("Outlive the kills")
        chat.step("Declared before any kill")
        hook = usual_seconds(lambda: chat.prompt("Time a hook"))
        while kills < KILLS:
            name = f"file{kills}-{len(finished)}.py"
            text = "".join(f"value_{dice.random()} = 1\n" for _ in range(500))
            edit = chat.payload("postToolUse", tool_name="Write", tool_input={"file_path": name, "content": text})
            was_killed = self.killed_within(1.5 * hook, dice, "hook", payload=edit)
            finished += [] if was_killed else [name]
            # The end of a turn is the one hook that rewrites the trace.
            stop = chat.payload("stop", generation_id=name, input_tokens=1, output_tokens=1)
            kills += was_killed + (dice.random() < 0.2 and self.killed_within(3 * hook, dice, "hook", payload=stop))
            self.assertEqual(self.reasons(session), ["Declared before any kill"])
        chat.step("Declared after them")
        recorded = chat.call("end_trace", session_id=session, outcome="completed")["undeclared_files"]
        report(f"{kills} kills, {len(finished)} edits finished, {len(recorded)} recorded")
        self.assertTrue(finished, "some hooks must outrun their kill")
        self.assertLessEqual(set(finished), set(recorded))
        # A kill inside the one write can cut that hook's own line short.
        self.assert_sound(temporary_files=1, damage="is torn")

    def test_of_the_first_hook_in_a_project(self):
        dice, chat = random.Random(3), self.chat()
        payload = chat.payload("beforeSubmitPrompt", prompt="private")
        for _ in range(300):
            shutil.rmtree(self.root / ".cursor", ignore_errors=True)
            self.killed_within(0.002, dice, "hook", payload=payload)
            chat.prompt("also private")
            self.assertEqual((self.store / ".gitignore").read_text(), "*\n")

    def test_of_a_server_while_it_starts_traces(self):
        dice, calls = random.Random(4), [("start_trace", {"task_description": "Start"})] * 20
        started = [answer["session_id"] for _ in range(100) for answer in self.killed_server(calls, dice.random() / 50)]
        an_hour_ago = time.time() - 3600
        notes = next(self.store.glob("2*")) / "a1b2c3d4/.notes"
        notes.parent.mkdir()
        notes.write_text("A person's")
        for folder in self.store.glob("2*/*"):
            os.utime(folder, (an_hour_ago, an_hour_ago))
        self.chat().start("The next task")
        self.assertTrue(notes.exists())
        self.assertLessEqual(set(started), {session["session_id"] for session in self.ask("ls")["sessions"]})
        self.assert_sound()

    def test_of_a_question_while_it_builds_the_index(self):
        dice, chat = random.Random(5), self.chat()
        for number in range(60):
            chat.start(f"Task {number}")
            chat.step(f"Reason {number}", created=[f"{number}.py"])
            chat.write(f"{number}.py", f"number = {number}\n")
            if number % 3 == 0:
                shutil.rmtree(self.store / "cache", ignore_errors=True)
            self.killed_within(0.02, dice, "ls")
            self.assertEqual(self.writers(f"{number}.py"), [f"Reason {number}"])
        self.assert_sound()
