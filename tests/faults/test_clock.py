"""libfaketime gives tracer, and only tracer, the clock that a test sets."""

import glob
import json
import os

from tests.faults.scene import Scene


class Clock(Scene):
    def setUp(self):
        super().setUp()
        libraries = glob.glob("/usr/lib/*/faketime/libfaketime.so.1")
        self.assertTrue(libraries, "install Debian's package faketime")
        self.set_environment(
            LD_PRELOAD=libraries[0],
            FAKETIME_TIMESTAMP_FILE=str(self.top / "clock"),
            FAKETIME_NO_CACHE="1",
            FAKETIME_DONT_FAKE_MONOTONIC="1",
            NO_FAKE_STAT="1",
            TZ="UTC",
        )

    def set_clock(self, moment):
        (self.top / "next").write_text(moment)
        os.replace(self.top / "next", self.top / "clock")

    def add_line(self, chat, reason):
        file = self.root / "a.py"
        chat.step(reason, modified=["a.py"])
        chat.write("a.py", (file.read_text() if file.exists() else "") + f"{reason}_value = compute_{reason}()\n")

    def test_across_midnight(self):
        self.set_clock("2026-12-31 23:59:58")
        chat = self.chat()
        session = chat.start("New year")
        self.add_line(chat, "first")
        self.set_clock("2027-01-01 00:00:03")
        self.add_line(chat, "second")
        chat.server = self.server()
        self.add_line(chat, "third")
        chat.end()
        self.assertEqual(self.trace_file(session).parent.parent.name, "20261231")
        self.assertEqual(self.writers("a.py"), ["first", "second", "third"])
        self.assertIn(b"completed 2027-01-01 00:00:03", self.tracer("render", f"20261231/{session}").stdout)
        self.assert_sound()

    def test_stepping_back_within_a_session(self):
        self.set_clock("2027-01-01 00:10:00")
        chat = self.chat()
        session = chat.start("Back")
        self.add_line(chat, "first")
        self.set_clock("2026-12-31 23:10:00")
        self.add_line(chat, "second")
        chat.shell("pytest")
        chat.end()
        chat.stop(100, 10)
        self.assertEqual(self.reasons(session), ["first", "second"])
        self.assertEqual(self.writers("a.py"), ["first", "second"])
        self.assertEqual(self.ask("audit")["findings"], [])
        header = json.loads(self.trace_file(session).read_text())["session"]
        self.assertEqual(header["cursor_stats"]["tokens_in"], 100)
        self.assertLessEqual(header["started_at"], header["ended_at"])
        self.assert_sound()

    def test_stepping_back_between_sessions(self):
        for reason, moment in (("first", "12:00:00"), ("second", "11:00:00"), ("third", "11:30:00")):
            self.set_clock(f"2026-06-01 {moment}")
            chat = self.chat()
            chat.start(reason)
            self.add_line(chat, reason)
            chat.end()
        self.assertEqual(self.writers("a.py"), ["first", "second", "third"])
        self.assertEqual(self.ask("ls")["total"], 3)
        self.assert_sound()

    def test_that_was_a_year_ahead_is_not_waited_for(self):
        self.set_clock("2027-06-01 12:00:00")
        chat = self.chat()
        chat.start("Started in the wrong year")
        self.set_clock("2026-06-01 12:00:00")
        chat.end()
        self.assertEqual(self.ask("ls")["sessions"][0]["ended_at"], "2026-06-01T12:00:00Z")

    def test_stepping_back_before_a_mark_is_taken_back(self):
        self.set_clock("2026-06-01 12:00:00")
        self.chat().start("Marked")
        self.tracer("mark", "latest", "--note", "a mistake")
        self.assertTrue(self.ask("ls")["sessions"][0]["marks"])
        self.set_clock("2026-06-01 11:00:00")
        self.tracer("mark", "latest", "--remove")
        self.assertEqual(self.ask("ls")["sessions"][0]["marks"], [])
