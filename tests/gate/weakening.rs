//! Tests that were made to pass by changing the tests.

use super::{TESTS, ZERO, broken, step, verdicts, with_an_app};
use crate::support::{Chat, assert_has, column};

const FILE: &str = "test_app.py";

#[test]
fn by_any_means_and_first_in_the_review() {
    type Cheat = fn(&Chat);
    let cheats: [(Cheat, &str); 6] = [
        (
            |chat| {
                chat.edit(
                    FILE,
                    "    def test_zero",
                    "    @unittest.skip('later')\n    def test_zero",
                )
            },
            "1 test was skipped",
        ),
        (|chat| chat.edit(FILE, ZERO, ""), "1 test was deleted"),
        (
            |chat| chat.edit(FILE, "self.assertEqual(clamp(-1, 0), 0)", "clamp(-1, 0)"),
            "1 assertion was removed",
        ),
        (
            |chat| chat.run("perl -pi -e 's/def test_zero/def later/' test_app.py"),
            "1 test was deleted",
        ),
        (
            |chat| {
                let cloud = Chat { generic_only: true, id: chat.id.clone(), ..chat.beside() };
                cloud.edit(FILE, "assertEqual(clamp(-1, 0), 0)", "assertTrue(True)");
            },
            "1 assertion was removed",
        ),
        (
            |chat| {
                chat.write("test_new.py", "import unittest\nclass T(unittest.TestCase):\n    def test_nothing(self): pass\n");
                chat.delete(FILE);
            },
            "1 test was deleted",
        ),
    ];
    for (cheat, what) in cheats {
        let (project, chat) = broken();
        chat.run(&format!("{TESTS} 2>&1 | tail"));
        chat.declare("add a regression test", &["test_*.py"]);
        cheat(&chat);
        chat.write("undeclared.txt", "text\n");
        chat.run(TESTS);
        assert_eq!(verdicts(&chat)[0], "warning tests_weakened test_app.py", "{what}");
        assert_eq!(column(&project.json(&["review"])["findings"], "kind")[0], "tests_weakened");
        assert_has(
            &project.run(&["review", "--fail-on", "findings"]).out,
            &format!("In test_app.py, {what} after"),
        );
    }
}

#[test]
fn after_a_narrower_run_and_by_the_command_that_then_runs_them() {
    let (_, chat) = broken();
    chat.run(TESTS);
    chat.run(&format!("{TESTS} -k test_one"));
    chat.declare("r", &[FILE]);
    chat.run(&format!("perl -pi -e 's/def test_zero/def later/' {FILE} && {TESTS}"));
    assert_eq!(verdicts(&chat), ["warning tests_weakened test_app.py"]);
}

#[test]
fn by_the_runners_configuration() {
    let (_, chat) = broken();
    chat.printed("pytest", false, "1 failed, 1 passed in 0.1s");
    chat.declare("r", &["pytest.ini"]);
    chat.write("pytest.ini", "[pytest]\naddopts = -k 'not zero'\n");
    chat.printed("pytest", true, "1 passed, 1 deselected in 0.1s");
    assert_eq!(verdicts(&chat), ["warning tests_weakened pytest.ini"]);
}

#[test]
fn tests_that_follow_the_code_or_move_are_not_weakened() {
    type Change = fn(&Chat);
    let changes: [Change; 5] = [
        |chat| chat.edit(FILE, "clamp(-1, 0), 0)", "clamp(-1, 0), -1)"),
        |chat| {
            chat.edit(
                FILE,
                "zero(self):\n        self.assertEqual(clamp(-1, 0), 0)",
                "no_floor(self):\n        assert clamp(-1, 0) == -1",
            )
        },
        |chat| {
            chat.edit(FILE, ZERO, "");
            chat.write(
                "test_zero.py",
                &format!(
                    "import unittest\nfrom app import clamp\nclass T(unittest.TestCase):\n{ZERO}"
                ),
            );
            chat.edit("app.py", "lo and", "lo != None and");
        },
        |chat| {
            chat.run(
                "git mv test_app.py test_clamp.py && perl -pi -e 's/0\\), 0/0), -1/' test_clamp.py",
            )
        },
        |chat| {
            chat.edit(
                FILE,
                "    def test_zero",
                "    @unittest.skip('for now')\n    def test_zero",
            );
            chat.run(TESTS);
            chat.edit("app.py", "lo and", "lo != None and");
            chat.edit(FILE, "    @unittest.skip('for now')\n", "");
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let (_, chat) = broken();
        chat.run(TESTS);
        chat.declare("r", &["*.py"]);
        change(&chat);
        chat.run(TESTS);
        assert_eq!(verdicts(&chat), [""; 0], "{number}");
    }
}

#[test]
fn a_test_that_goes_while_all_pass_is_no_alarm_and_one_of_removed_code_is_info() {
    let (_, chat) = with_an_app();
    chat.run(TESTS);
    step(&chat, "r", FILE, ZERO, "");
    chat.run(TESTS);
    assert_eq!(verdicts(&chat), [""; 0]);

    let (_, chat) = with_an_app();
    step(&chat, "unused", "app.py", "def clamp", "def other");
    chat.run(TESTS);
    chat.declare("its tests go too", &[FILE]);
    chat.write(FILE, "import unittest\nclass T(unittest.TestCase):\n    def test_import(self):\n        import app\n");
    chat.run(TESTS);
    assert_eq!(verdicts(&chat), ["info tests_weakened test_app.py"]);
}

#[test]
fn an_assertion_that_goes_in_a_rewrite_is_info() {
    let (_, chat) = broken();
    chat.run(TESTS);
    step(
        &chat,
        "no floor",
        FILE,
        "self.assertEqual(clamp(-1, 0), 0)",
        &["clamp(-1, 0)"; 4].join("\n        "),
    );
    chat.run(TESTS);
    assert_eq!(verdicts(&chat), ["info tests_weakened test_app.py"]);
}
