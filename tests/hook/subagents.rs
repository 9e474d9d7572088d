use serde_json::json;

use crate::support::{Chat, Claude, Project, column};

#[test]
fn what_a_linked_subagent_of_cursors_does_is_in_its_parents_audit() {
    for link in ["child_conversation_id", "subagent_id"] {
        let project = Project::new();
        let mut parent = Chat::new(&project);
        parent.start("Raise A", &[]);
        parent.declare("delegate", &["a.py"]);
        let child = parent.beside();
        child.write("a.py", "A = 2\n");
        child.write("b.py", "B = 2\n");
        child.event("postToolUseFailure", json!({ "tool_name": "Shell", "tool_input": { "command": "pytest" }, "failure_type": "error", "parent_tool_call_id": "call-1" }));
        let mut stop = json!({ "status": "completed", "parent_conversation_id": parent.id });
        stop[link] = json!(if link == "subagent_id" { "call-1" } else { &child.id });
        parent.event("subagentStop", stop);

        assert_eq!(parent.end("completed")["undeclared_files"], json!(["b.py"]));
        assert_eq!(
            column(&project.json(&["audit"])["findings"], "kind"),
            ["failing_at_end", "undeclared_change"]
        );
        assert_eq!(project.json(&["ls"])["total"], 1);
    }
}

#[test]
fn a_test_that_times_out_has_no_result_until_its_notification() {
    let project = Project::new();
    let mut claude = Claude::new(&project);
    claude.call("start_trace", json!({ "task_description": "t" }));
    claude.used(
        "Bash",
        json!({ "command": "pytest" }),
        json!({ "stdout": "", "backgroundTaskId": "b1", "timedOutAfterMs": 120_000 }),
    );
    let results = || column(&project.json(&["render"])["actions"], "ok");
    assert_eq!(results(), ["null"]);
    let notification = "<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>2</tool-use-id>\n<status>failed</status>\n</task-notification>";
    claude.event("UserPromptSubmit", json!({ "prompt": notification }));
    assert_eq!(results(), ["false"]);
}

#[test]
fn the_summariser_of_a_compaction_is_no_subagent() {
    let project = Project::new();
    let mut claude = Claude::new(&project);
    claude.call("start_trace", json!({ "task_description": "t" }));
    claude.event("PreCompact", json!({ "trigger": "manual" }));
    claude.event("SubagentStop", json!({ "agent_id": "a1", "agent_type": "" }));
    assert_eq!(column(&project.json(&["render"])["actions"], "kind").len(), 1);
    assert!(!column(&project.journal(), "kind").contains(&"subagent".into()));
}
