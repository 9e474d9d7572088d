//! What explains the edits of an agent that keeps no trace, and what reminds it to keep one.

use serde_json::{Value, json};

use crate::share::{author, clone};
use crate::support::{Chat, Claude, Project, assert_has, column};

const WORDS: &str = "VAT differs by country, so the rate has to be looked up.";

/// Claude Code says `words`, writes `a.py`, and says something else.
fn write_after(project: &Project, words: &str) {
    let mut claude = Claude::new(project);
    claude.event("UserPromptSubmit", json!({ "prompt": "Charge fees" }));
    project.write("a.py", "rate = look_up(country)\n");
    claude.used("Write", json!({ "file_path": project.path("a.py") }), json!({ "type": "create" }));
    let blocks = [
        json!({ "type": "text", "text": words }),
        json!({ "type": "tool_use", "id": "1", "name": "Write" }),
        json!({ "type": "text", "text": "All done." }),
    ];
    let lines = blocks.iter().enumerate().map(|(number, block)| {
        let message =
            json!({ "id": format!("m{}", number / 2), "model": "model-b", "content": [block] });
        format!("{}\n", json!({ "type": "assistant", "message": message }))
    });
    project.write("../home/s1.jsonl", lines.collect::<String>());
    claude.event("Stop", json!({}));
}

#[test]
fn the_words_before_an_edit_explain_it_and_are_no_reason() {
    let project = author();
    write_after(&project, &format!("{WORDS} Mail kim@example.com.\n```\nSOURCE\n```"));
    let range = project.json(&["why", "a.py:1"])["ranges"][0].take();
    assert_eq!((&range["reason"], &range["model"]), (&Value::Null, &json!("model-b")));
    for question in [&["why", "a.py:1"][..], &["render"], &["review"]] {
        assert_has(&project.out(question), WORDS);
    }
    let recalled = Chat::new(&project).call("recall", json!({ "files": ["a.py"] }));
    assert_has(recalled["decisions"][0]["thought"].as_str().unwrap(), WORDS);
    assert_eq!(recalled["decisions"][0].get("reason"), None);
    assert!(["kim@", "SOURCE", "All done"].iter().all(|text| !project.stored().contains(text)));
}

#[test]
fn the_words_stay_on_this_machine() {
    let project = author();
    write_after(&project, WORDS);
    for question in [
        &["push", "--all", "--dry-run"][..],
        &["review", "--format", "markdown"],
        &["review", "--format", "html"],
        &["export", "--format", "cypher"],
    ] {
        assert!(!project.out(question).contains("VAT"), "{question:?}");
    }
    project.commit("work");
    project.git(&["push", "-q", "origin", "HEAD:main"]);
    project.out(&["push", "--all", "--with-prompts"]);
    let reviewer = clone(&project, "reviewer");
    reviewer.out(&["pull"]);
    assert_eq!(reviewer.json(&["why", "a.py:1"])["ranges"][0]["thought"], WORDS);
}

#[test]
fn the_words_can_be_switched_off() {
    let project = Project::new();
    project.write(".cursor/tracer.json", r#"{"thoughts": false}"#);
    write_after(&project, WORDS);
    assert_eq!(project.json(&["why", "a.py:1"])["ranges"][0]["model"], "model-b");
    assert!(!project.stored().contains("VAT"));
}

#[test]
fn a_reply_or_a_notification_is_no_title() {
    let project = Project::new();
    let mut claude = Claude::new(&project);
    for prompt in [
        "Charge fees by region",
        "do both please",
        "<task-notification>\n<status>completed</status>\n</task-notification>",
    ] {
        claude.event("Stop", json!({}));
        claude.event("UserPromptSubmit", json!({ "prompt": prompt }));
    }
    project.write("a.py", "fee = 1\n");
    claude.used("Write", json!({ "file_path": project.path("a.py") }), json!({ "type": "create" }));
    assert_eq!(column(&project.json(&["ls"])["sessions"], "task"), ["Charge fees by region"]);
    assert!(!project.stored().contains("task-notification"));
}

#[test]
fn an_edit_after_the_end_follows_that_task() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    let id = chat.task("fees", "a.py", "fee = 1\n");
    chat.stop(10, 1);
    chat.prompt("also give rebates");
    chat.write("a.py", "fee = 1\nrebate = 2\n");
    assert_eq!(column(&project.json(&["ls"])["sessions"], "follows"), [&*id, "null"]);
    assert_eq!(project.json(&["why", "a.py:2"])["ranges"][0]["follows"]["session_id"], id);
    assert_has(&project.out(&["render", &id]), "also give rebates");
    assert_has(
        &chat.call("recall", json!({ "files": ["a.py:2"] })).to_string(),
        "also give rebates",
    );
}

/// What a hook with these arguments answers to an edit.
fn answer_to_an_edit(chat: &Chat, arguments: &[&str], name: &str) -> Value {
    chat.project.write(name, "x = 1\n");
    let call = json!({ "tool_name": "Write", "tool_input": { "file_path": chat.project.path(name) }, "tool_use_id": name });
    serde_json::from_str(
        &chat.project.pipe(arguments, chat.payload("postToolUse", call).to_string()).ok(),
    )
    .unwrap()
}

#[test]
fn the_agent_is_reminded_once_a_turn_and_only_with_no_trace_open() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    let is_reminded =
        |chat: &Chat, name| answer_to_an_edit(chat, &["hook", "--remind"], name) != json!({});
    chat.prompt("Charge fees");
    assert_eq!(answer_to_an_edit(&chat, &["hook"], "a.py"), json!({}));
    let first = answer_to_an_edit(&chat, &["hook", "--remind"], "b.py");
    assert_has(first["additional_context"].as_str().unwrap(), "no trace open");
    assert!(!is_reminded(&chat, "c.py"));
    chat.stop(1, 1);
    chat.prompt("And rebates");
    assert!(is_reminded(&chat, "d.py"));
    chat.stop(1, 1);
    chat.prompt("And taxes");
    chat.start("Taxes", &[]);
    assert!(!is_reminded(&chat, "e.py"));

    project.write(".cursor/tracer.json", r#"{"remind": false}"#);
    assert!(!is_reminded(&chat.beside(), "f.py"));
}
