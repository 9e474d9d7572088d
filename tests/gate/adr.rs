//! A session against its ADR, and against its own scope.

use serde_json::json;

use super::{PAY, on_a_branch, step, verdicts};
use crate::support::{Chat, Project, assert_has, column, utf16};

const FILE: &str = "docs/adr/ADR-1-fees.md";
const ADR: &str =
    "# ADR-1\n\n## Scope (files)\n\n- `a.py`\n- `c.py`\n- lib/\n\n## Alternatives\n\n- b.py\n";

fn implementing(id: &str) -> (Project, Chat) {
    let other = ("docs/adr/ADR-12-other.md", "## Scope\n- z.py\n");
    let (project, mut chat) =
        on_a_branch(&[("a.py", PAY), ("b.py", PAY), ("lib/d.py", PAY), (FILE, ADR), other]);
    chat.session =
        chat.call("start_trace", json!({ "task_description": "t", "adr_id": id }))["session_id"]
            .as_str()
            .unwrap()
            .into();
    [FILE, "a.py", "README.md"].iter().for_each(|path| chat.read(path));
    step(&chat, "r", "a.py", "credit", "debit");
    chat.declare("r", &["b.py", "lib/*.py"]);
    chat.run("perl -pi -e s/credit/debit/ b.py lib/d.py");
    chat.shell("pytest", true);
    (project, chat)
}

#[test]
fn drift_is_a_warning_in_the_audit_and_the_review() {
    let (project, chat) = implementing("adr-1");
    assert_eq!(verdicts(&chat), ["warning adr_drift b.py"]);
    let expected = json!({
        "path": FILE, "implemented": ["a.py", "lib/d.py"], "drift": ["b.py"], "planned_not_touched": ["c.py"], "reads_outside_scope": ["README.md"],
    });
    assert_eq!(project.json(&["audit"])["adr"], expected);
    assert_has(&project.out(&["audit"]), "drift: b.py not touched: c.py");
    assert_eq!(column(&project.json(&["review"])["findings"], "kind"), ["adr_drift"]);
    project.write(FILE, utf16(&ADR.replace('\n', "\r\n")));
    assert_eq!(project.at("docs").json(&["audit", "--adr", "adr/ADR-1-fees.md"])["adr"], expected);
}

#[test]
fn an_adr_that_cannot_be_used_is_named() {
    let (project, chat) = implementing("ADR-9");
    assert_eq!(verdicts(&chat), [""; 0]);
    assert!(project.json(&["audit"])["adr"].is_null());
    for question in ["audit", "review"] {
        let answer = project.out(&[question]);
        assert_has(&answer, "there is no docs/adr/ADR-9*.md");
        assert!(!answer.contains("No findings"));
    }
    assert_eq!(project.json(&["audit", "--adr", FILE])["adr"]["drift"], json!(["b.py"]));
    project.run(&["audit", "--adr", "missing.md"]).fails(1, "missing.md");
    project.run(&["audit", "--adr", "a.py"]).fails(1, "lists no files under a `## Scope` heading");
}

#[test]
fn scopes_and_lists_take_braces() {
    let (_, mut chat) = on_a_branch(&[("src/a.py", PAY)]);
    chat.start("t", &["src/**/*.{py,pyi}"]);
    chat.declare("r", &["{src,lib}/?.py"]);
    chat.edit("src/a.py", "credit", "debit");
    chat.shell("pytest", true);
    assert_eq!(verdicts(&chat), [""; 0]);
}
