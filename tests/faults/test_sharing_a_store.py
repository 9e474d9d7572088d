"""Many processes on one store, and one that hangs."""

import fcntl
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.faults.scene import TRACER, Scene
from tools.editor import Chat

SERVERS, CHATS, EDITS = 8, 32, 10


class OneCallAtATime:
    def __init__(self, server):
        self.server, self.turn = server, threading.Lock()

    def call(self, tool, **arguments):
        with self.turn:
            return self.server.call(tool, **arguments)


class Crowd(Scene):
    def test_of_servers_hooks_and_questions(self):
        servers = [OneCallAtATime(self.server()) for _ in range(SERVERS)]
        shared = servers[0].call("start_trace", task_description="Shared by all")["session_id"]

        def work(number):
            chat, path, text, promised = Chat(TRACER, self.root, servers[number % SERVERS]), f"{number}.py", "", {}
            chat.prompt(f"Prompt {number}")
            chat.start(f"Task {number}", [path])
            for edit in range(EDITS):
                reason = f"chat {number}, edit {edit}"
                chat.step(reason, modified=[path])
                text += f"value_of_chat_{number}_in_edit_{edit} = 1\n"
                chat.write(path, text)
                answer = chat.server.call("append_trace", session_id=shared, type="decision", reason=reason)
                promised[answer["step_id"]] = reason
            self.assertEqual(self.writers(path), list(promised.values()))
            chat.end()
            chat.stop(100, 10)
            return promised

        with ThreadPoolExecutor(CHATS) as pool:
            promised = {step: reason for own in pool.map(work, range(CHATS)) for step, reason in own.items()}
        self.assertEqual(len(promised), CHATS * EDITS)
        self.assertEqual(self.steps(shared), promised)
        sessions = [session for session in self.ask("ls")["sessions"] if session["session_id"] != shared]
        facts = [(session["event_count"], session["cursor_stats"]["tokens_in"]) for session in sessions]
        self.assertEqual(facts, [(EDITS, 100)] * CHATS)
        self.assertEqual(self.dropped(), "")
        self.assert_sound()


class HungHolder(Scene):
    def hold(self, file):
        held = file.open("a")
        self.addCleanup(held.close)
        fcntl.flock(held, fcntl.LOCK_EX)
        return held

    def test_of_a_session(self):
        chat = self.chat()
        session = chat.start("Blocked")
        chat.step("before")
        held = self.hold(self.trace_file(session).with_name(".lock"))
        self.assertRegex(self.refusal(chat.step, "refused"), rf"another process has held .*{session}/\.lock")
        chat.stop(100, 10)
        self.assertIn("another process has held", self.dropped())
        self.assertEqual(self.ask("ls")["sessions"][0]["event_count"], 1)
        chat.server.call("start_trace", task_description="Other sessions are free")
        held.close()
        chat.step("after")
        chat.stop(200, 20)
        self.assertEqual(self.reasons(session), ["before", "after"])
        self.assertIn(300, [session["cursor_stats"]["tokens_in"] for session in self.ask("ls")["sessions"]])
        self.assert_sound()

    def test_of_the_journals(self):
        chat = self.chat()
        chat.start("Not blocked")
        self.hold(self.store / "journal/.recent")
        chat.step("recorded anyway", created=["a.py"])
        chat.write("a.py", "first_value = 1\n")
        self.assertEqual(self.writers("a.py"), ["recorded anyway"])
        self.assertEqual(self.dropped(), "")

    def test_of_the_index(self):
        chat = self.chat()
        chat.start("Not blocked")
        self.ask("ls")
        (index,) = self.store.glob("cache/*.sqlite")
        with index.open("r+") as held:
            fcntl.lockf(held, fcntl.LOCK_EX)
            chat.step("answered anyway", created=["a.py"])
            chat.write("a.py", "first_value = 1\n")
            self.assertEqual(self.writers("a.py"), ["answered anyway"])
