//! A formatter writes no lines, and neither it nor a lock file raises an alarm.

use serde_json::json;

use super::{BASE, NEW, alarms, declaring, with_files};
use crate::support::{Chat, Project, assert_has};
use crate::why::owners;

const FILES: [&str; 4] = ["a.py", "b.py", "c.py", "d.py"];

/// Splits calls, and changes quotes and indents.
fn format(project: &Project) {
    for path in FILES {
        let text = project.read(path).replace(
            "sum(item.price for item in cart)",
            "sum(\n        item.price for item in cart\n    )",
        );
        project.write(
            path,
            text.replace(
                "('eu', total, strict=True)",
                "(\n        \"eu\", total, strict=True,\n    )",
            )
            .replace("    ", "  "),
        );
    }
}

fn after_an_edit_and_the_tests() -> (Project, Chat) {
    let project = with_files(&FILES);
    let chat = declaring(&project, &["a.py"]);
    chat.write("a.py", &format!("{BASE}{NEW}"));
    chat.shell("pytest", true);
    (project, chat)
}

#[test]
fn what_is_reformatted_keeps_its_owner_or_its_lack_of_one() {
    for command in ["ruff format .", "uv run black a.py", "make tidy", "pre-commit run -a"] {
        let (project, chat) = after_an_edit_and_the_tests();
        format(&project);
        chat.shell(command, true);
        assert_eq!(chat.end("completed")["undeclared_files"], json!([]), "{command}");
        assert_eq!(owners(&project, "a.py"), [&["none"; 11][..], &["a"; 5]].concat(), "{command}");
        super::assert_nobodys(&project, "b.py");
        assert_eq!(alarms(&project), [""; 0], "{command}");
        assert_eq!(project.run(&["review", "--check"]).code, 0, "{command}");
    }
}

#[test]
fn a_bulk_change_is_one_row() {
    let (project, chat) = after_an_edit_and_the_tests();
    format(&project);
    chat.shell("ruff format .", true);
    for question in [&["render"][..], &["review"], &["review", "--format", "markdown"]] {
        let answer = project.out(question);
        assert_has(&answer, "ruff format .");
        assert_has(&answer, "4 files, formatting only");
        assert!(!answer.contains("c.py"), "{answer}");
    }
}

#[test]
fn a_change_cannot_hide_behind_a_formatter() {
    for command in ["sed -i s/3/30/ b.py && ruff format .", "make tidy"] {
        let (project, chat) = after_an_edit_and_the_tests();
        project.replace("b.py", "return 3", "return 30");
        format(&project);
        chat.shell(command, true);
        assert_eq!(chat.end("completed")["undeclared_files"], json!(["b.py"]), "{command}");
        assert_eq!(
            owners(&project, "b.py"),
            [&["none"; 10][..], &["undeclared"]].concat(),
            "{command}"
        );
    }
}

#[test]
fn a_dedent_is_no_formatting() {
    for command in ["sed -i '9s/^ *//' b.py", "python3 fix.py"] {
        let (project, chat) = after_an_edit_and_the_tests();
        project.replace("b.py", "    return 3", "return 3");
        chat.shell(command, true);
        assert_eq!(chat.end("completed")["undeclared_files"], json!(["b.py"]), "{command}");
    }
}

#[test]
fn a_lock_file_that_a_command_writes_needs_no_step() {
    for command in ["cargo update", "cargo test", "make deps"] {
        let project = with_files(&["Cargo.lock"]);
        let chat = declaring(&project, &[]);
        project.write("Cargo.lock", "version = 4\n");
        chat.shell(command, true);
        assert_eq!(chat.end("completed")["undeclared_files"], json!([]), "{command}");
        assert_eq!(alarms(&project), [""; 0], "{command}");
        assert_eq!(project.run(&["review", "--check"]).code, 0, "{command}");
    }
}
