use serde_json::{Value, json};

use crate::support::{Project, Server, assert_has, column};

const PING: &str = r#"{"jsonrpc":"2.0","id":"after","method":"ping"}"#;

#[test]
fn no_request_goes_unanswered() {
    let project = Project::new();
    let mut server = Server::start(&project);
    let oversized = format!(
        r#"{{"jsonrpc":"2.0","method":"ping","params":{{"id":1,"x":"{}"}},"id":7}}"#,
        "x".repeat(17 << 20)
    );
    let deep = format!(
        r#"{{"jsonrpc":"2.0","method":"ping","params":{}{},"id":7}}"#,
        "[".repeat(9000),
        "]".repeat(9000)
    );
    let requests = [
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"#,
            json!(7),
            "not valid JSON",
        ),
        ("hello", Value::Null, "not valid JSON"),
        (&oversized, json!(7), "16 MiB"),
        (&deep, json!(7), "not valid JSON"),
        (r#"{"jsonrpc":"2.0","id":7}"#, json!(7), "no method"),
        (r#"{"id":"x","method":"ping"}"#, json!("x"), "jsonrpc"),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, json!(1.5), "id"),
        ("[]", Value::Null, "no method"),
        (r#"{"jsonrpc":"2.0","id":7,"method":"no/such"}"#, json!(7), "no/such"),
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"subscriptions/listen","params":{"notifications":{}}}"#,
            json!(7),
            "",
        ),
        (r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{}}"#, json!(7), ""),
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"forget"}}"#,
            json!(7),
            "the tools are",
        ),
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"recall","arguments":3}}"#,
            json!(7),
            "must be a JSON object",
        ),
    ];
    for (request, id, message) in requests {
        server.send(request);
        let reply = server.reply().unwrap();
        assert_eq!(reply["id"], id, "{reply}");
        assert_has(reply["error"]["message"].as_str().unwrap(), message);
    }
    for unanswerable in [
        "",
        r#"{"jsonrpc":"2.0","id":9,"result":{}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"after"}}"#,
    ] {
        server.send(unanswerable);
    }
    server.send(PING);
    assert_eq!(server.reply().unwrap()["id"], "after");
}

#[test]
fn broken_text_is_mended_and_stored() {
    let project = Project::new();
    let mut server = Server::start(&project);
    let id = server.begin("t");
    let line = Server::call_line(
        1,
        "append_trace",
        json!({ "session_id": id, "type": "decision", "reason": "cut @ here" }),
    );
    let (start, end) = line.split_once('@').unwrap();
    for broken in [&br"\ud83d"[..], b"\xff"] {
        server.send([start.as_bytes(), broken, end.as_bytes()].concat());
        assert_eq!(server.reply().unwrap()["result"]["isError"], false);
    }
    assert_eq!(column(&project.trace(&id)["events"], "reason"), ["cut \u{fffd} here"; 2]);
}

#[test]
fn answers_a_batch_and_a_last_line_without_its_end_and_then_exits() {
    let project = Project::new();
    let hello = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","clientInfo":{"name":"t","version":"1"}}}"#;
    // With no command, since its input is not a terminal.
    let output = project.pipe(&[], format!("\u{feff}{hello}\r\n[{PING},3]\n{PING}")).ok();
    let replies: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(replies[0]["result"]["protocolVersion"], "2025-03-26");
    assert_eq!(column(&replies[1], "id"), ["after", "null"]);
    assert_eq!((replies.len(), &replies[2]["id"]), (3, &json!("after")));
    assert_eq!(project.out(&["mcp"]), "");
    assert!(!project.path(".cursor").exists());
}

#[test]
fn pipelined_appends_keep_their_order() {
    let project = Project::new();
    let mut server = Server::start(&project);
    let id = server.begin("t");
    // The replies fill a pipe's buffer before the first is read.
    let reasons: Vec<String> = (0..600).map(|number| format!("reason {number}")).collect();
    for (number, reason) in reasons.iter().enumerate() {
        server.send(Server::call_line(
            number,
            "append_trace",
            json!({ "session_id": id, "type": "decision", "reason": reason }),
        ));
    }
    for number in 0..reasons.len() {
        let reply = server.reply().unwrap();
        assert_eq!(
            (&reply["id"], &Server::answer(&reply)["step_id"]),
            (&json!(number), &json!(format!("step_{:03}", number + 1)))
        );
    }
    assert_eq!(column(&project.trace(&id)["events"], "reason"), reasons);
}
