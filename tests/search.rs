use serde_json::json;

use crate::support::{Chat, Project, assert_has, column, old_step, old_trace};

fn recorded() -> Project {
    let project = Project::new();
    project.put_trace(&old_trace(
        "a1b2c3d4",
        vec![old_step(1, None, "decision", "An old retry idea")],
    ));
    let mut chat = Chat::new(&project);
    chat.prompt("Почему падает ОПЛАТА?");
    chat.start("Fix the checkout", &[]);
    chat.decide("Retry");
    chat.append(json!({ "type": "checkpoint", "reason": "Green", "notes": "no retry needed for 令牌已过期 in the Straße café" }));
    chat.declare("Escape \"50%_off\" (a*b) AND -x", &["src/cart.py"]);
    chat.declare("Nonretryable errors now stop it", &["src/pay.py"]);
    chat.write("src/hidden.py", "a = 1\n");
    project
}

fn texts(project: &Project, arguments: &[&str]) -> Vec<String> {
    column(&project.json(&[&["search"], arguments].concat())["matches"], "text")
}

#[test]
fn ranks_and_filters() {
    let project = recorded();
    assert_eq!(
        texts(&project, &["RETRY"]),
        ["Retry", "An old retry idea", "Green", "Nonretryable errors now stop it"]
    );
    assert_eq!(texts(&project, &["retry", "pay.py"]), ["Nonretryable errors now stop it"]);
    assert_eq!(texts(&project, &["retry", "--type", "checkpoint"]), ["Green"]);
    assert_eq!(texts(&project, &["retry", "--since", "1d", "--type", "decision"]), ["Retry"]);
    assert_eq!(texts(&project, &["retry", "--file", "src/cart.py"]), ["Retry", "Green"]);
    assert_eq!(project.json(&["search", "retry", "--limit", "1"])["total"], 4);
    assert_eq!(project.json(&["search", "hidden.py"])["matches"][0]["type"], "undeclared");
}

#[test]
fn takes_any_script_and_punctuation_as_text() {
    let project = recorded();
    for query in [
        "оплата",
        "过期",
        "STRASSE",
        "CAFE\u{301}",
        "checkout",
        "\"50%_off\"",
        "(a*b)",
        "a*b AND -x",
    ] {
        assert_eq!(texts(&project, &[query]).len(), 1, "{query}");
    }
    for query in ["r%y", "re_ry", "ret*", "retry OR absent", "'; DROP TABLE passages; --"] {
        assert_eq!(texts(&project, &[query]), [""; 0], "{query}");
    }
    assert_has(&project.run(&["search", "absent"]).err, "No match");
    project.run(&["search", " "]).fails(1, "the query is empty");
}

#[test]
fn highlights_the_match() {
    let output = recorded().with("CLICOLOR_FORCE", "1").out(&["search", "strasse"]);
    assert!(output.contains("\x1b[33mStraße\x1b[0m"), "{output:?}");
}

#[test]
fn finds_commands_words_marks_and_ids_and_its_filters_combine() {
    let project = crate::review::based();
    let mut chat = Chat::new(&project);
    let first = chat.start("Fees", &[]);
    chat.think("The zebra table is stale");
    chat.declare("Refresh the table", &["src/fees.py"]);
    chat.write("src/fees.py", "fee = 1\n");
    (0..3).for_each(|_| chat.shell("make zebra", true));
    chat.end("aborted");
    let second = chat.task("Feed the zebra", "zoo.py", "hay = 1\n");
    project.out(&["mark", &format!("{first}/1"), "--note", "Broke the Zebra export"]);
    let kinds = |words: &[&str]| {
        let mut kinds = column(&project.json(&[&["search"], words].concat())["matches"], "type");
        kinds.sort();
        kinds
    };
    assert_eq!(kinds(&["zebra"]), ["command", "file_modify", "mark", "task", "thought"]);
    assert_eq!(kinds(&["zebra", "--outcome", "aborted"]), ["command", "mark", "thought"]);
    assert_eq!(kinds(&["zebra", "--outcome", "completed"]), ["file_modify", "task"]);
    assert_eq!(kinds(&["zebra", "--file", "fees.py", "--type", "mark"]), ["mark"]);
    assert_eq!(kinds(&["zebra", "--outcome", "completed", "--file", "fees.py"]), [""; 0]);
    assert_eq!(column(&project.json(&["search", &second[..6]])["matches"], "session_id"), [second]);
}
