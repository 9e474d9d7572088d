//! `why` names the earlier writers of a line.

use super::{PAY, broken, on_a_branch, step};
use crate::support::{Project, assert_has, column};

const FEE: &str =
    "def fee(total):\n    rate = lookup('eu', total, strict=True)\n    return total * rate\n";

/// The owner's reason, and then those of the earlier writers.
fn writers(project: &Project, place: &str) -> Vec<String> {
    let ranges = project.json(&["why", place])["ranges"].take();
    [column(&ranges, "reason"), column(&ranges[0]["history"], "reason")].concat()
}

#[test]
fn through_touches_by_edit_tools_commands_and_people() {
    let (project, mut chat) = broken();
    chat.end("completed");
    chat.start("Docs", &[]);
    step(&chat, "comment", "app.py", "x < lo:", "x < lo:  # floor");
    chat.declare("rename", &["app.py"]);
    chat.run("perl -pi -e 's/\\blo\\b/low/g' app.py");
    assert_eq!(writers(&project, "app.py:2"), ["rename", "comment", "truthiness"]);
    assert_eq!(writers(&project, "app.py:3"), ["rename"]);
    assert_has(&project.out(&["why", "app.py:2"]), "truthiness");
    assert!(project.json(&["why", "app.py"])["ranges"][0].get("history").is_none());
    project.replace("app.py", "# floor", "# the floor");
    assert_eq!(writers(&project, "app.py:2"), ["null", "rename", "comment", "truthiness"]);
}

#[test]
fn not_for_a_line_that_is_written_anew_or_was_there_before() {
    let (project, chat) = broken();
    step(&chat, "anew", "app.py", "if lo and x < lo:", "while below_the_floor():");
    assert_eq!(writers(&project, "app.py:2"), ["anew"]);
    project.git(&["checkout", "app.py"]);
    assert_eq!(writers(&project, "app.py:2"), ["null"]);
}

#[test]
fn through_moves_within_a_file() {
    for in_one_edit in [true, false] {
        let (project, chat) = on_a_branch(&[("a.py", &PAY.repeat(2))]);
        step(&chat, "fees", "a.py", "def pay", &format!("{FEE}def pay"));
        chat.declare("reorder", &["a.py"]);
        if !in_one_edit {
            chat.edit("a.py", FEE, "");
        }
        chat.write("a.py", &(PAY.repeat(2) + FEE));
        assert_eq!(writers(&project, "a.py:16"), ["reorder", "fees"]);
    }
}

#[test]
fn through_moves_between_files() {
    let (project, mut chat) = on_a_branch(&[("a.py", PAY)]);
    step(&chat, "fees", "a.py", "def pay", &format!("{FEE}def pay"));
    step(&chat, "lenient", "a.py", "strict=True", "strict=False");
    let fee = FEE.replace("True", "False");
    project.commit("fees");
    chat.start("Split", &[]);
    chat.declare("split", &["a.py", "fees.py"]);
    chat.write("fees.py", &fee);
    chat.edit("a.py", &fee, "");
    project.commit("split");
    assert_eq!(writers(&project, "fees.py:2"), ["split", "lenient", "fees"]);
    chat.start("Merge", &[]);
    chat.declare("merge", &["fees.py", "money.py"]);
    chat.run("(seq 20; cat fees.py) > money.py; rm fees.py");
    assert_eq!(writers(&project, "money.py:22"), ["merge", "split", "lenient", "fees"]);
}

#[test]
fn a_missing_file_of_revisions_to_ignore_does_not_stop_blame() {
    let (project, _) = on_a_branch(&[("a.py", PAY)]);
    project.git(&["config", "blame.ignoreRevsFile", ".git-blame-ignore-revs"]);
    assert_eq!(project.json(&["why", "a.py:2"])["ranges"][0]["commit"]["summary"], "base");
}
