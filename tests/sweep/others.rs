//! What a person or another chat changes is not this agent's.

use std::time::Duration;

use serde_json::json;

use super::{BASE, MINE, NEW, RAISE, alarms, assert_nobodys, declaring, let_time_pass, with_files};
use crate::support::{Chat, Claude, Project};
use crate::why::{assert_signed, owners};

const LONG: Duration = Duration::from_secs(9);

/// A command that names no file, and so may have written any.
fn run_a_script(chat: &Chat, script: &str) {
    chat.project.write("../script", script);
    chat.run("sh ../script");
}

fn person_saves(project: &Project, path: &str) {
    project.write(path, format!("{MINE}{}", project.read(path)));
}

#[test]
fn lines_from_before_the_prompt_and_between_turns() {
    let project = with_files(&["a.py", "b.py"]);
    person_saves(&project, "a.py");
    project.write("notes.txt", MINE);
    let chat = declaring(&project, &["a.py", "b.py", "notes.txt"]);
    run_a_script(&chat, &format!("{RAISE} a.py"));
    chat.stop(1, 1);
    person_saves(&project, "b.py");
    chat.prompt("And the rest");
    run_a_script(&chat, &format!("{RAISE} b.py; echo by_a_note >> notes.txt"));
    ["a.py", "b.py", "notes.txt"].iter().for_each(|path| assert_signed(&project, path));
}

#[test]
fn a_save_while_the_agent_thinks() {
    let project = with_files(&["a.py", "b.py", "c.py", "d.py"]);
    let chat = declaring(&project, &["a.py"]);
    person_saves(&project, "b.py");
    std::fs::remove_file(project.path("c.py")).unwrap();
    let_time_pass();
    run_a_script(&chat, "echo by_a_1 >> a.py");
    // This command cannot have written another file, however close the two are in time.
    person_saves(&project, "d.py");
    chat.run(&format!("{RAISE} a.py"));
    assert_eq!(chat.end("completed")["undeclared_files"], json!([]));
    assert_signed(&project, "a.py");
}

#[test]
fn a_save_to_the_very_file_that_the_agent_then_changes() {
    let project = with_files(&["a.py"]);
    let chat = declaring(&project, &["a.py"]);
    person_saves(&project, "a.py");
    std::thread::sleep(Duration::from_millis(2100));
    chat.think("Now the limit");
    chat.run(&format!("{RAISE} a.py"));
    assert_signed(&project, "a.py");
}

#[test]
fn claude_code_takes_the_baseline_just_before_a_command() {
    let project = with_files(&["a.py"]);
    let mut claude = Claude::new(&project);
    claude.event("UserPromptSubmit", json!({ "prompt": "Go" }));
    person_saves(&project, "a.py");
    let input = json!({ "command": "sed -i s/3/30/ ../a.py" });
    claude.event("PreToolUse", json!({ "tool_name": "Bash", "tool_input": input }));
    project.replace("a.py", "return 3", "return 30");
    claude.used("Bash", input, json!({ "stdout": "" }));
    assert_eq!(owners(&project, "a.py"), [&["none"; 10][..], &["undeclared"]].concat());
}

#[test]
fn a_save_during_a_test_run_or_a_command_that_reads() {
    for command in ["pytest -q", "cargo build", "sleep 9", "git log | head"] {
        let project = with_files(&["a.py", "b.py"]);
        let chat = declaring(&project, &["b.py"]);
        chat.run(&format!("{RAISE} b.py"));
        ["a.py", "b.py"].iter().for_each(|path| person_saves(&project, path));
        chat.ran(command, true, LONG);
        chat.shell("pytest", true);
        chat.end("completed");
        assert_nobodys(&project, "a.py");
        assert_signed(&project, "b.py");
        assert_eq!(alarms(&project), [""; 0], "{command}");
    }
}

#[test]
fn what_a_test_run_writes_is_the_agents_if_a_flag_or_a_step_says_so() {
    for (command, listed, expected) in
        [("npx jest -u", "", "undeclared"), ("pytest", "golden.txt", "a")]
    {
        let project = with_files(&["a.py"]);
        let chat = declaring(&project, &Vec::from_iter(listed.split_terminator(' ')));
        project.write("golden.txt", "total: 30 EUR\n");
        chat.ran(command, true, LONG);
        assert_eq!(owners(&project, "golden.txt"), [expected], "{command}");
    }
}

#[test]
fn two_chats_each_keep_what_their_commands_name() {
    let project = with_files(&["a.py", "b.py"]);
    let first = declaring(&project, &["a.py"]);
    let mut second = first.beside();
    second.prompt("The other one");
    second.start("Other", &[]);
    second.declare("b", &["b.py"]);
    project.replace("a.py", "return 3", "return by_a_limit");
    project.replace("b.py", "return 3", "return by_b_limit");
    second.ran("python3 migrate.py", true, LONG);
    first.ran("sed -i s/3/limit/ a.py", true, LONG);
    ["a.py", "b.py"].iter().for_each(|path| assert_signed(&project, path));
    assert_eq!(second.end("completed")["undeclared_files"], json!([]));
}

#[test]
fn where_two_chats_overlap_and_nothing_decides_the_change_is_nobodys() {
    let project = with_files(&["a.py", "b.py"]);
    let first = declaring(&project, &["a.py"]);
    let mut second = first.beside();
    second.prompt("The other one");
    second.start("Other", &[]);
    ["a.py", "b.py"].iter().for_each(|path| project.write(path, format!("{BASE}{NEW}")));
    second.ran("python3 migrate.py", true, LONG);
    first.ran("python3 generate.py", true, LONG);
    assert_signed(&project, "a.py");
    assert_nobodys(&project, "b.py");
}

#[test]
fn an_edit_in_one_chat_is_not_taken_by_a_long_command_in_another() {
    let project = with_files(&["a.py"]);
    let editor = declaring(&project, &["a.py"]);
    let mut runner = editor.beside();
    runner.prompt("Migrate");
    runner.start("Other", &[]);
    editor.write("a.py", &format!("{BASE}{NEW}"));
    runner.ran("python3 migrate.py", true, LONG);
    assert_signed(&project, "a.py");
    assert_eq!(runner.end("completed")["undeclared_files"], json!([]));
}
