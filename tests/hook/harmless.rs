//! `Project::hook` itself checks the answer, the silence and the exit code.

use std::io::Write;
use std::process::Stdio;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::support::{Chat, Project, TRACER, column, seeded};

fn dropped(project: &Project) -> String {
    std::fs::read_to_string(project.path(".cursor/traces/.dropped.json")).unwrap_or_default()
}

#[test]
fn any_flag_is_harmless() {
    let project = Project::new();
    let chat = Chat::new(&project);
    let variants =
        ["hook --stale x", "hook --help", "hook --root", "--stale hook", "--root /gone hook"];
    for arguments in variants {
        let payload = chat.payload("beforeSubmitPrompt", json!({ "prompt": arguments }));
        let run = project.pipe(&Vec::from_iter(arguments.split(' ')), payload.to_string());
        assert_eq!((run.code, &*run.out, &*run.err), (0, "{}\n", ""), "{arguments}");
    }
    assert_eq!(column(&project.journal(), "text"), variants);
    project.run(&["search", "hook", "--stale"]).fails(2, "--stale");
}

#[test]
fn does_not_wait_for_its_input_to_close() {
    let project = Project::new();
    let payload = Chat::new(&project)
        .payload("beforeSubmitPrompt", json!({ "prompt": "a } in \"text\"" }))
        .to_string();
    let leaving_open = |input: &str| {
        let mut child = project
            .command(TRACER)
            .arg("hook")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
    };
    leaving_open(&payload);
    assert_eq!(
        (column(&project.journal(), "kind"), &*dropped(&project)),
        (vec!["prompt".into()], "")
    );
    leaving_open(&payload[..40]);
    assert!(dropped(&project).contains("ran out of time"));
}

#[test]
fn counts_what_it_cannot_read() {
    let project = Project::new();
    for (input, cause) in [
        ("", "no payload"),
        ("[1]", "not a JSON object"),
        ("{\"a\":", "cut short"),
        ("{}", "no hook_event_name"),
    ] {
        project.hook(input);
        assert!(dropped(&project).contains(cause), "{cause}: {}", dropped(&project));
    }
}

#[test]
fn another_agents_payload_is_counted_and_never_read_as_a_known_ones() {
    let project = Project::new();
    for event in ["tool.finished", "post_run_command"] {
        let call = json!({ "hook_event_name": event, "session_id": "s", "cwd": project.root, "tool_name": "Bash", "tool_input": { "command": "pytest" } });
        project.hook(call.to_string());
    }
    assert_eq!(project.journal(), json!([]));
    let report = project.run(&["doctor"]).out;
    crate::support::assert_has(
        &report,
        "2 events not recorded: a payload came from an agent that tracer does not know",
    );
}

fn payloads(chat: &Chat) -> Vec<Value> {
    let file = chat.project.path("a.py");
    let patch = json!({ "structuredPatch": [{ "newStart": 1, "lines": [" a", "-c", "+b"] }] });
    vec![
        chat.payload("afterFileEdit", json!({ "file_path": file, "edits": [{ "old_string": "c", "new_string": "b" }] })),
        chat.payload("postToolUse", json!({ "tool_name": "Write", "tool_input": { "file_path": file, "content": "a\n" }, "tool_output": "{}" })),
        chat.payload("postToolUse", json!({ "tool_name": "Shell", "tool_input": { "command": "cat <<E" } })),
        chat.payload("afterMCPExecution", json!({ "tool_name": "start_trace", "tool_input": "{}", "result_json": "{\"session_id\":\"a1b2c3d4\"}" })),
        chat.payload("stop", json!({ "input_tokens": 5, "output_tokens": 1 })),
        chat.payload("afterAgentThought", json!({ "text": "```" })),
        json!({ "hook_event_name": "PostToolUse", "cwd": chat.project.root, "tool_name": "Edit", "tool_input": { "file_path": file }, "tool_response": patch }),
    ]
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(object) => object.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    children
        .iter()
        .flat_map(|(key, child)| {
            [vec![format!("{at}/{key}")], pointers(child, &format!("{at}/{key}"))].concat()
        })
        .collect()
}

fn odd_value() -> impl Strategy<Value = Value> {
    let fixed = vec![
        json!(null),
        json!(""),
        json!([]),
        json!({}),
        json!(-1),
        json!(u64::MAX),
        json!(1e300),
        json!(true),
        json!(["é", 1]),
    ];
    prop_oneof![prop::sample::select(fixed), "(?s).{0,40}".prop_map(Value::from)]
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn survives_arbitrary_and_mutated_input(
        noise in prop::collection::vec(any::<u8>(), 0..200),
        mutations in prop::collection::vec((any::<Index>(), odd_value(), any::<Index>(), any::<u8>()), 7),
    ) {
        let project = Project::new().with("CURSOR_MCP_AUDIT_VERBOSE", "1");
        project.write("a.py", "a\nb\n");
        project.hook(&noise);
        for (mut payload, (field, value, place, byte)) in payloads(&Chat::new(&project)).into_iter().zip(mutations) {
            let mut bytes = payload.to_string().into_bytes();
            *place.get_mut(&mut bytes) = byte;
            project.hook(bytes);
            let field = field.get(&pointers(&payload, "")).clone();
            *payload.pointer_mut(&field).unwrap() = value;
            project.hook(payload.to_string());
        }
        prop_assert!(!dropped(&project).contains("bug"));
        prop_assert_eq!(&project.json(&["ls"])["unreadable"], &json!([]));
        project.out(&["why", "a.py"]);
    }
}
