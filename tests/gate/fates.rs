//! A step is a dropped attempt only if nothing of it has shipped.

use super::{PAY, ZERO, broken, fates, on_a_branch, step};
use crate::support::{Chat, Project};

const FEE: &str =
    "def fee(total):\n    rate = lookup('eu', total, strict=True)\n    return total * rate\n";

#[test]
fn by_what_is_left_of_it() {
    type Edits = &'static [(&'static str, &'static str)];
    let cases: [(Edits, &[&str]); 7] = [
        (
            &[("    require_login(user)\n", ""), ("charge(user)", "charge(user, total)")],
            &["shipped", "shipped"],
        ),
        (&[("    return charge", "return charge")], &["shipped"]),
        (
            &[("charge(user)", "charge(user, cap)"), ("user, cap)", "user, cap)  # in cents")],
            &["shipped", "shipped"],
        ),
        (&[("charge(user)", "charge(user, cap)"), ("cap)", "limit)")], &["shipped", "shipped"]),
        (
            &[("return charge(user)", "enqueue(later)"), ("enqueue(later)", "return retry(user)")],
            &["dropped", "shipped"],
        ),
        (
            &[("charge(user)", "enqueue(user)"), ("enqueue(user)", "charge(user)")],
            &["dropped", "context"],
        ),
        (&[("def refund", "print(1)\ndef refund"), ("print(1)\n", "")], &["dropped", "context"]),
    ];
    for (edits, expected) in cases {
        let (project, chat) = on_a_branch(&[("a.py", PAY)]);
        edits.iter().for_each(|(old, new)| step(&chat, "r", "a.py", old, new));
        assert_eq!(fates(&project.json(&["review"])), expected, "{edits:?}");
    }
}

#[test]
fn a_step_whose_lines_were_moved_to_another_file_has_shipped() {
    let (project, chat) = on_a_branch(&[("a.py", PAY)]);
    step(&chat, "fees", "a.py", "def refund", &format!("{FEE}def refund"));
    chat.declare("split", &["a.py", "fees.py"]);
    chat.write("fees.py", FEE);
    chat.edit("a.py", FEE, "");
    assert_eq!(fates(&project.json(&["review"])), ["shipped", "shipped"]);
}

fn assert_same_after_a_squash(project: &Project, chat: &Chat) {
    chat.end("completed");
    project.commit("work");
    let parts = |range: &str| {
        let review = project.json(&["review", range, "--diff"]);
        ["share", "sessions", "findings", "undeclared", "unrecorded"]
            .map(|part| review[part].clone())
    };
    let before = parts("main..topic");
    assert_eq!(before[0]["explained_percent"], 100.0);
    // The base moves on, to a time after all of the session.
    let later = project
        .with("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z")
        .with("GIT_AUTHOR_DATE", "2099-01-01T00:00:00Z");
    later.git(&["switch", "-q", "main"]);
    later.write("other.txt", "text\n");
    later.commit("meanwhile");
    later.git(&["merge", "-q", "--squash", "topic"]);
    later.commit("squash");
    assert_eq!(parts("main~1..main"), before);
    later.git(&["branch", "-qD", "topic"]);
    later.commit("afterwards");
    assert_eq!(parts("main~2..main~1"), before);
}

#[test]
fn a_review_is_the_same_after_a_squash() {
    let (project, mut chat) = broken();
    chat.end("completed");
    chat.start("Another task on the branch", &[]);
    step(&chat, "drop a test", "test_app.py", ZERO, "");
    step(&chat, "try", "app.py", "def clamp", "import attempt\ndef clamp");
    step(&chat, "undo", "app.py", "import attempt\n", "");
    assert_same_after_a_squash(&project, &chat);
}

#[test]
fn also_where_the_work_only_removed() {
    let (project, chat) = on_a_branch(&[("a.py", PAY), ("old.py", FEE)]);
    step(&chat, "the gateway checks it", "a.py", "    require_login(user)\n", "");
    chat.declare("unused", &["old.py"]);
    chat.delete("old.py");
    assert_same_after_a_squash(&project, &chat);
}

#[test]
fn a_removal_on_another_branch_does_not_explain_a_persons() {
    let (project, chat) = on_a_branch(&[("a.py", PAY)]);
    step(&chat, "r", "a.py", "    require_login(user)\n", "");
    chat.end("completed");
    project.commit("the agent's");
    project.git(&["switch", "-qc", "mine", "main"]);
    project.replace("a.py", "    require_login(user)\n", "");
    project.commit("mine");
    assert_eq!(project.json(&["review"])["share"]["unrecorded"], 1);
}
