"""A file system that has no locks, as some network shares are."""

import subprocess

from tests.faults.scene import Scene

REFUSE_LOCKS = "#include <errno.h>\nint flock(int file, int how) { errno = ENOLCK; return -1; }\n"


class NoLocks(Scene):
    def test_a_trace_is_refused_at_its_start_and_doctor_says_why(self):
        library = self.top / "no_locks.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-o", library, "-"], input=REFUSE_LOCKS.encode(), check=True)
        self.set_environment(LD_PRELOAD=str(library))
        chat = self.chat()
        self.assertIn("cannot lock", self.refusal(chat.start, "refused"))
        self.assertEqual(self.ask("ls")["sessions"], [])
        (check,) = [check for check in self.ask("doctor")["checks"] if check["name"] == "store"]
        self.assertIn("refuses to record", check["message"])
        chat.write("a.py", "first_value = 1\n")
        self.assertEqual(self.ask("why", "a.py")["ranges"][0]["evidence"], "observed")
