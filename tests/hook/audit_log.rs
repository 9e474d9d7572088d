use serde_json::{Value, json};

use crate::support::{Chat, Project};

/// The line that one call leaves.
fn logged(project: &Project, mut fields: Value) -> Value {
    fields["tool_name"] = "search_contacts".into();
    Chat::new(project).event("afterMCPExecution", fields);
    project.lines_in(".cursor/hook-logs").pop().unwrap()
}

#[test]
fn writes_shapes_and_no_values() {
    let project = Project::new();
    let arguments = json!({ "query": "Ada", "api_key": "k" }).to_string();
    let mut line = logged(
        &project,
        json!({ "tool_input": arguments, "result_json": r#"{"contacts":["Ada Lovelace"]}"#, "duration": 42 }),
    );
    assert!(
        regex_lite::Regex::new(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$")
            .unwrap()
            .is_match(line["timestamp"].take().as_str().unwrap())
    );
    let expected = r#"{"timestamp":null,"event":"afterMCPExecution","tool_name":"search_contacts","duration_ms":42,"server":null,"tool_input":{"type":"object","keys":["query","api_key"]},"result":{"type":"json","length":29,"has_error":false}}"#;
    assert_eq!(line.to_string(), expected);
    assert!(!project.stored().contains("Ada"));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn tells_errors_servers_and_plain_text() {
    let project = Project::new();
    for (result, has_error) in [
        (json!({ "isError": true }), true),
        (json!({ "error": "no" }), true),
        (json!({ "rejected": true, "reason": "user" }), true),
        (json!({ "permissionDenied": true }), true),
        (json!({ "isError": false, "error": null }), false),
    ] {
        assert_eq!(
            logged(&project, json!({ "result_json": result.to_string() }))["result"]["has_error"],
            has_error,
            "{result}"
        );
    }
    for field in ["mcp_server_name", "server_name", "mcp_server"] {
        assert_eq!(logged(&project, json!({ field: "crm" }))["server"], "crm");
    }
    assert_eq!(
        logged(&project, json!({ "command": "npx crm", "url": "x" }))["server"],
        Value::Null
    );
    assert_eq!(
        logged(&project, json!({ "result_json": "plain" }))["result"],
        json!({ "type": "string", "length": 5, "has_error": false })
    );
}

#[test]
fn verbose_adds_redacted_values() {
    let project = Project::new().with("CURSOR_MCP_AUDIT_VERBOSE", "1");
    let arguments = json!({ "query": "Ada", "deep": [{ "API_Key": "s1" }, "--password", "s4"], "held": json!({ "Authorization": "s2" }).to_string() });
    let result = json!({ "content": [{ "text": json!({ "name": "Ada", "accessToken": "s3" }).to_string() }], "long": "x".repeat(9000) });
    let line = logged(
        &project,
        json!({ "tool_input": arguments.to_string(), "result_json": result.to_string() }),
    );
    let redacted = json!({ "query": "Ada", "deep": [{ "API_Key": "[REDACTED]" }, "--password", "[REDACTED]"], "held": r#"{"Authorization":"[REDACTED]"}"# });
    assert_eq!(line["tool_input"]["arguments"], redacted);
    let preview = line["result"]["preview"].as_str().unwrap();
    assert!(preview.contains("Ada") && !preview.contains("s3") && preview.len() < 600, "{preview}");
    assert_eq!(
        logged(&project, json!({ "result_json": "ok, PASSWORD=hunter2" }))["result"]["preview"],
        "ok, PASSWORD=[REDACTED]"
    );
    assert_eq!(logged(&project, json!({}))["result"].get("preview"), None);
}

#[test]
fn goes_where_the_variable_says() {
    let project = Project::new().with("CURSOR_MCP_AUDIT_LOG", "logs/mcp.jsonl");
    Chat::new(&project).called("crm", "find", json!({}), json!({}));
    assert_eq!(
        (project.lines_in("logs").len(), project.path(".cursor/hook-logs").exists()),
        (1, false)
    );
}
