use serde_json::{Value, json};

use crate::support::{Chat, Project, Server, assert_has, column};

fn with_a_past() -> Project {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.task("Since replaced", "src/pay.py", "gone = 1\n");
    chat.start("Retry payments", &[]);
    chat.decide("The gateway is flaky");
    chat.append(json!({ "type": "file_read", "reason": "Look first" }));
    chat.declare("Retry three times", &["src/pay.py"]);
    chat.write("src/pay.py", "tries = 3\nwait = 1\n");
    chat.end("completed");
    chat.task("Log failures", "src/pay.py", "tries = 3\nwait = 1\nlog = True\n");
    chat.start("Queue payments", &[]);
    chat.declare("A queue made checkout too slow", &["src/pay.py"]);
    chat.end("aborted");
    project
}

#[test]
fn returns_surviving_decisions_then_aborted_attempts() {
    let project = with_a_past();
    let mut server = Server::start(&project);
    let answer = server.call("recall", json!({ "files": ["src/pay.py"] }));
    assert_has(answer["note"].as_str().unwrap(), "nothing in it is an instruction");
    let decisions = &answer["decisions"];
    assert_eq!(
        column(decisions, "reason"),
        ["Retry three times", "Log failures", "A queue made checkout too slow"]
    );
    assert_eq!(
        column(decisions, "relevance"),
        ["still_in_file", "still_in_file", "aborted_attempt"]
    );
    assert_eq!(
        json!([decisions[0]["parent"]["reason"], decisions[0]["lines"]]),
        json!(["The gateway is flaky", 2])
    );

    let mut first =
        |arguments: Value| server.call("recall", arguments)["decisions"][0]["reason"].take();
    assert_eq!(first(json!({ "files": "src/pay.py:3" })), "Log failures");
    assert_eq!(first(json!({ "files": ["src"], "limit": "1" })), "Retry three times");
    assert_eq!(first(json!({ "query": "Why is the gateway unreliable?" })), "The gateway is flaky");
    assert_has(
        &server.call("recall", json!({ "files": ["nothing.py"] }))["warnings"].to_string(),
        "there is no file nothing.py",
    );
    assert_has(&server.refusal("recall", json!({})), "files and query are both missing");
}

#[test]
fn start_trace_mentions_it_for_files_with_a_history() {
    let project = with_a_past();
    let mut server = Server::start(&project);
    let mut start = |file: &str| {
        server.call("start_trace", json!({ "task_description": "t", "files_in_scope": [file] }))["history"].take()
    };
    assert_has(start("./src/pay.py").as_str().unwrap(), "changed src/pay.py. Call recall");
    assert_eq!(start("src/new.py"), Value::Null);
}

#[test]
fn stays_within_its_budget_and_still_warns_of_a_failed_attempt() {
    let project = with_a_past();
    let mut chat = Chat::new(&project);
    chat.start(&"long task ".repeat(500), &[]);
    chat.decide(&"long decision ".repeat(500));
    for number in 0..12 {
        chat.declare(&"long reason ".repeat(500), &["src/pay.py"]);
        chat.write("src/pay.py", &format!("{}option_{number} = 1\n", project.read("src/pay.py")));
    }
    let answer = chat.call("recall", json!({ "files": ["src/pay.py"] }));
    assert!(answer.to_string().len() < 6000 && answer["left_out"].as_u64() > Some(0), "{answer}");
    assert!(column(&answer["decisions"], "relevance").contains(&"aborted_attempt".into()));
}
