//! Where an edit's hunks cannot be placed, the baseline says what stood there before. In each case
//! a person's uncommitted lines are in the file.

use serde_json::json;

use super::{BASE, MINE, NEW, assert_nobodys, declaring, with_files};
use crate::support::{Chat, Claude, Project};
use crate::why::{assert_signed, owners};

fn with_a_persons_lines() -> Project {
    let project = with_files(&["a.py"]);
    project.write("a.py", format!("{MINE}{BASE}"));
    project
}

fn patch(header: &str) -> serde_json::Value {
    let added: String = NEW.lines().map(|line| format!("+{line}\n")).collect();
    json!({ "patch": format!("*** Begin Patch\n*** Update File: a.py\n{header}@@\n{added}*** End Patch") })
}

#[test]
fn a_cloud_agent_sends_only_the_new_file() {
    for project in [with_a_persons_lines(), Project::without_git()] {
        project.write("a.py", format!("{MINE}{BASE}"));
        let mut chat = Chat { generic_only: true, ..Chat::new(&project) };
        chat.task("a", "a.py", &format!("{MINE}{BASE}{NEW}"));
        assert_signed(&project, "a.py");
    }
}

#[test]
fn a_patch_adds_only_its_own_lines() {
    let project = with_a_persons_lines();
    let chat = declaring(&project, &["a.py"]);
    project.write("a.py", format!("{MINE}{BASE}{NEW}"));
    chat.used("ApplyPatch", patch(""), json!({}));
    assert_signed(&project, "a.py");
}

#[test]
fn a_patch_moves_a_file() {
    let project = with_a_persons_lines();
    let chat = declaring(&project, &["a.py", "b.py"]);
    std::fs::remove_file(project.path("a.py")).unwrap();
    project.write("b.py", format!("{MINE}{BASE}{NEW}"));
    chat.used("ApplyPatch", patch("*** Move to: b.py\n"), json!({}));
    assert_signed(&project, "b.py");
}

#[test]
fn a_code_page_has_garbled_the_payload() {
    let project = with_a_persons_lines();
    let (chat, file) = (declaring(&project, &["a.py"]), project.path("a.py"));
    project.write("a.py", format!("{MINE}{BASE}by_a_label = 'Gebühr'\n"));
    for garbled in ["by_a_label = 'GebÃ¼hr'", "by_a_label = 'Geb?hr'"] {
        chat.event(
            "afterFileEdit",
            json!({ "file_path": file, "edits": [{ "old_string": "", "new_string": garbled }] }),
        );
        chat.used(
            "Write",
            json!({ "file_path": file, "content": format!("{MINE}{BASE}{garbled}\n") }),
            json!({}),
        );
        assert_signed(&project, "a.py");
    }
}

#[test]
fn a_formatters_hook_has_run_first() {
    let project = with_a_persons_lines();
    let mut claude = Claude::new(&project);
    claude.event("UserPromptSubmit", json!({ "prompt": "Go" }));
    let formatted =
        NEW.replace("('eu', total, strict=True)", "(\n        \"eu\", total, strict=True\n    )");
    project.write("a.py", format!("{MINE}{BASE}{formatted}"));
    let input = json!({ "file_path": project.path("a.py"), "old_string": "return 3\n", "new_string": format!("return 3\n{NEW}") });
    claude.used("Edit", input, json!({}));
    assert_eq!(owners(&project, "a.py"), [&["none"; 11][..], &["undeclared"; 5]].concat());
}

#[test]
fn a_notebook_is_edited() {
    let project = with_files(&["a.ipynb"]);
    project.write("a.ipynb", format!("{MINE}{BASE}"));
    let mut claude = Claude::new(&project);
    claude.event("UserPromptSubmit", json!({ "prompt": "Go" }));
    project.write("a.ipynb", format!("{MINE}{BASE}\"source\": [\"fee = 1\"]\n"));
    claude.used(
        "NotebookEdit",
        json!({ "notebook_path": project.path("a.ipynb"), "new_source": "fee = 1" }),
        json!({}),
    );
    assert_eq!(owners(&project, "a.ipynb"), [&["none"; 11][..], &["undeclared"]].concat());
}

#[test]
fn a_write_changes_nothing() {
    let project = with_a_persons_lines();
    let (mut claude, text) = (Claude::new(&project), project.read("a.py"));
    let response = json!({ "type": "update", "structuredPatch": [], "originalFile": text });
    claude.used("Write", json!({ "file_path": project.path("a.py"), "content": text }), response);
    assert_nobodys(&project, "a.py");
}
