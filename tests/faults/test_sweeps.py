"""Sweeps that are killed, crowded, past their budget, or beside `rm`."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.faults.scene import Scene, report, usual_seconds
from tools.editor import commit

FILES, KILLS, CHATS = 40, 150, 32
# Long enough for each image to be stored apart from its record.
PERSONS_LINES = 100


class Sweeps(Scene):
    def setUp(self):
        super().setUp()
        self.paths = [f"src/{number}.py" for number in range(FILES)]
        (self.root / "src").mkdir()
        for path in self.paths:
            (self.root / path).write_text("".join(f"persons_{line} = '{path}'\n" for line in range(PERSONS_LINES)))
        commit(self.root, "base")

    def add_line(self, path, text):
        with (self.root / path).open("a") as file:
            file.write(f"{text} = 'a line of its own'\n")

    def in_a_turn(self, chat=None):
        chat = chat or self.chat()
        chat.prompt("Go")
        chat.start("Sweep")
        return chat

    def test_a_killed_sweep_is_finished_by_the_next(self):
        dice, chat, killed, lines = random.Random(6), self.in_a_turn(), 0, []
        chat.step("by the script", modified=["src/"])

        def run_script(number):
            for path in self.paths:
                self.add_line(path, f"agents_{number}")
            lines.append("by the script")
            call = {"tool_name": "Shell", "tool_input": {"command": f"./script {number}"}, "duration": 30}
            return chat.payload("postToolUse", tool_use_id=str(number), tool_output='{"exitCode": 0}', **call)

        numbers = iter(range(10**6))
        sweep = usual_seconds(lambda: self.killed_within(None, dice, "hook", payload=run_script(next(numbers))))
        while killed < KILLS:
            killed += self.killed_within(1.2 * sweep, dice, "hook", payload=run_script(next(numbers)))
        self.killed_within(None, dice, "hook", payload=run_script(next(numbers)))
        chat.stop(1, 1)
        report(f"{killed} kills among {len(lines)} sweeps of {FILES} changed files")
        for path in self.paths:
            self.assertEqual(self.writers(path), [None] * PERSONS_LINES + lines)
        self.assertEqual(list(self.store.glob("baseline/*/.next")), [])
        self.assert_sound(damage="is torn")

    def test_a_crowd_of_chats_each_keep_their_own_lines(self):
        chats = [self.in_a_turn() for _ in range(CHATS)]
        reasons = [f"edit {edit}" for edit in range(5)]

        def work(chat, path):
            for number, reason in enumerate(reasons):
                chat.step(reason, modified=[path])
                chat.run(f"echo 'agents_{number} = \"a line of its own\"' >> {path}")
            return chat.call("end_trace", session_id=chat.session_id, outcome="completed")["undeclared_files"]

        with ThreadPoolExecutor(CHATS) as pool:
            self.assertEqual(list(pool.map(work, chats, self.paths)), [[]] * CHATS)
        for chat, path in zip(chats, self.paths, strict=False):
            self.assertEqual(self.writers(path), [None] * PERSONS_LINES + reasons)
            self.assertEqual(self.ask("why", f"{path}:101")["ranges"][0]["session_id"], chat.session_id)
        self.assertEqual(self.dropped(), "")
        self.assert_sound()

    def test_rm_beside_a_live_chat_loses_no_record(self):
        chat, doomed, path = self.chat(), [], self.paths[0]
        for number in range(60):
            doomed.append(self.in_a_turn(chat).session_id)
            chat.step("doomed", modified=[path])
            chat.edit(path, f"persons_{number} ", f"doomed_{number} ")
            chat.end()
        self.in_a_turn(chat)
        removing = threading.Thread(target=lambda: [self.tracer("rm", session, "--yes") for session in doomed])
        removing.start()
        reasons = []
        while removing.is_alive():
            reasons.append(f"edit {len(reasons)}")
            chat.step(reasons[-1], modified=[path])
            text = f"agents_{len(reasons)} = 1"
            if len(reasons) % 2:
                chat.run(f"echo '{text}' >> {path}")
            else:
                chat.write(path, f"{(self.root / path).read_text()}{text}\n")
        report(f"{len(reasons)} edits beside {len(doomed)} removals")
        self.assertEqual([session["session_id"] for session in self.ask("ls")["sessions"]], [chat.session_id])
        self.assertEqual(self.writers(path), [None] * PERSONS_LINES + reasons)
        self.assert_sound()

    def gaps(self):
        return " ".join(gap["message"] for gap in self.ask("audit")["gaps"])

    def test_too_many_changes_are_a_gap(self):
        chat = self.in_a_turn()
        chat.run("mkdir out && seq 6000 | split -l 1 -a 4 - out/")
        self.assertIn("changed too many to read", self.gaps())
        chat.step("afterwards", modified=[self.paths[0]])
        chat.run(f"echo 'agents = 1' >> {self.paths[0]}")
        self.assertEqual(self.writers(self.paths[0])[-1], "afterwards")

    def test_too_many_files_are_a_gap(self):
        for folder in range(251):
            (self.root / f"data/{folder}").mkdir(parents=True)
            for number in range(1000):
                (self.root / f"data/{folder}/{number}").hardlink_to(self.root / self.paths[folder % FILES])
        chat = self.in_a_turn()
        chat.run("sh -c ./script")
        self.assertRegex(self.gaps(), "more than 250,000 files|took too long")
