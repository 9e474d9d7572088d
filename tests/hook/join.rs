use serde_json::json;

use crate::support::{Chat, Project, assert_has, column};

/// The reason behind each line of a file.
fn reasons(project: &Project, path: &str) -> Vec<String> {
    crate::why::owners(project, path)
}

#[test]
fn interleaved_chats_on_one_server_each_get_their_own_actions() {
    let project = Project::new();
    let mut ann = Chat::new(&project);
    let mut bo = ann.beside();
    ann.start("A", &[]);
    bo.start("B", &[]);
    ann.declare("a", &["shared.py"]);
    bo.declare("b", &["shared.py"]);
    ann.write("shared.py", "from_a = 1\n");
    bo.edit("shared.py", "\n", "\nfrom_b = 2\n");
    bo.write("only_b.py", "b = 1\n");
    ann.write("only_a.py", "a = 1\n");
    ann.shell("make a", true);
    assert_eq!(bo.end("completed")["undeclared_files"], json!(["only_b.py"]));
    assert_eq!(ann.end("completed")["undeclared_files"], json!(["only_a.py"]));
    assert_eq!(reasons(&project, "shared.py"), ["a", "b"]);
    assert_eq!(
        [&ann, &bo].map(|chat| project.out(&["render", &chat.session]).contains("make a")),
        [true, false]
    );
}

#[test]
fn an_edit_goes_to_its_step_whether_declared_before_or_after() {
    for declares_first in [true, false] {
        let project = Project::new();
        let mut chat = Chat::new(&project);
        chat.start("t", &[]);
        let mut text = String::new();
        for name in ["one", "two", "three"] {
            text += &format!("{name} = 1\n");
            let mut actions: [&dyn Fn(); 3] = [
                &|| chat.declare(name, &["a.py"]),
                &|| ["x", "y"].into_iter().for_each(|path| chat.read(path)),
                &|| chat.write("a.py", &text),
            ];
            if !declares_first {
                actions.reverse();
            }
            actions.iter().for_each(|action| action());
        }
        assert_eq!(reasons(&project, "a.py"), ["one", "two", "three"]);
    }
}

#[test]
fn a_trace_made_after_the_work_still_explains_it() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.prompt("first");
    chat.start("Left open", &[]);
    chat.prompt("second");
    chat.write("src/a.py", "a = 1\n");
    chat.start("t", &[]);
    chat.declare("the folder", &["src/"]);
    chat.write("b.py", "b = 1\n");
    assert_eq!(chat.end("completed")["undeclared_files"], json!(["b.py"]));
    chat.declare("the afterthought", &["b.py"]);
    assert_eq!(
        [reasons(&project, "src/a.py"), reasons(&project, "b.py")],
        [["the folder"], ["the afterthought"]]
    );
}

#[test]
fn changes_outside_any_trace_make_an_untraced_session() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.beside().prompt("A question that changes nothing");
    chat.prompt("Traced work");
    chat.task("r", "a.py", "a = 1\n");
    chat.stop(100, 1);
    chat.prompt("Fix the typo");
    chat.edit("a.py", "1", "2");
    chat.stop(50, 5);
    let sessions = project.json(&["ls"])["sessions"].take();
    assert_eq!(
        [column(&sessions, "task"), column(&sessions, "untraced")],
        [["Fix the typo", "Task r"], ["true", "false"]]
    );
    assert_eq!(sessions[0]["cursor_stats"]["tokens_in"], 50);
    let id = sessions[0]["session_id"].as_str().unwrap();
    assert!(id.len() == 8 && id.bytes().all(|digit| digit.is_ascii_hexdigit()));
    chat.write("b.py", "b = 1\n");
    assert_has(
        &project.out(&["render", id]),
        "prompt: Fix the typo [UNDECLARED] modified a.py (+1 -1) at 1 [UNDECLARED] created b.py",
    );
}

#[test]
fn a_subagent_bears_out_its_parents_claim() {
    let project = Project::new();
    let mut parent = Chat::new(&project);
    parent.prompt("Go");
    parent.start("t", &[]);
    parent.beside().write("a.txt", "from the subagent\n");
    assert_eq!(project.json(&["ls"])["total"], 2, "nothing links the two yet");
    parent.declare("delegated", &["a.txt"]);
    parent.end("completed");
    assert_eq!(project.json(&["audit", &parent.session])["findings"], json!([]));
    assert_eq!(
        (reasons(&project, "a.txt"), &project.json(&["ls"])["total"]),
        (vec!["delegated".into()], &json!(1))
    );
}

#[test]
fn a_subagent_that_two_sessions_could_own_is_given_to_neither_and_accuses_neither() {
    let project = Project::new();
    let mut chats = [Chat::new(&project), Chat::new(&project)];
    for chat in &mut chats {
        chat.start("t", &[]);
        chat.declare("mine", &["a.txt"]);
    }
    chats[0].beside().write("a.txt", "whose?\n");
    for chat in &chats {
        chat.end("completed");
        assert_eq!(project.json(&["audit", &chat.session])["findings"], json!([]));
    }
    assert_eq!(reasons(&project, "a.txt"), ["undeclared"]);
}

#[test]
fn a_subagents_transcript_path_links_it_to_its_parent() {
    let project = Project::new();
    let mut parent = Chat::new(&project);
    parent.start("t", &[]);
    let transcript =
        format!("/h/.cursor/projects/app/agent-transcripts/{}/subagents/child.jsonl", parent.id);
    parent.beside().event("postToolUse", json!({ "transcript_path": transcript, "tool_name": "Delete", "tool_input": { "file_path": "old.py" } }));
    assert_has(
        &project.out(&["render", &parent.session]),
        "[UNDECLARED] deleted old.py by a subagent",
    );
}

#[test]
fn a_trace_made_after_the_work_answers_for_all_of_that_turn() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    ["a.py", "b.py"].iter().for_each(|path| chat.write(path, "a = 1\n"));
    chat.start("t", &[]);
    chat.declare("r", &["a.py"]);
    assert_eq!(chat.end("completed")["undeclared_files"], json!(["b.py"]));
}

#[test]
fn steps_declared_in_one_go_are_all_named() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.start("t", &[]);
    chat.write("a.py", "import os\n");
    chat.write("a.py", "import os\nlimit = 3\n");
    ["imports", "limit"].iter().for_each(|reason| chat.declare(reason, &["a.py"]));
    assert_has(
        &project.out(&["why", "a.py:2"]),
        "or: step_002 also lists this file, and the edit may be its work: limit",
    );
}

#[test]
fn a_plan_that_lists_the_file_does_not_shift_the_steps() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.start("t", &[]);
    chat.append(json!({ "type": "decision", "reason": "plan", "files_modified": ["a.py"] }));
    for (reason, text) in [("one", "one = 1\n"), ("two", "one = 1\ntwo = 2\n")] {
        chat.write("a.py", text);
        chat.declare(reason, &["a.py"]);
    }
    assert_eq!(reasons(&project, "a.py"), ["one", "two"]);
}
