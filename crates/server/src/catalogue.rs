//! What the server tells a model about its tools. Every word here is paid for in each chat.
//!
//! The schemas are written out, because Cursor has rejected the references, combinators and type
//! lists that derived ones contain.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};
use tracer_model::kinds::{Outcome, StepType};

pub const SERVER_NAME: &str = "cursor-session-tracer";
pub const TOOL_NAMES: [&str; 4] = ["start_trace", "append_trace", "end_trace", "recall"];

pub(crate) const INSTRUCTIONS: &str = "Records why you change code, for whoever debugs or reviews it later. \
For any task that changes more than one file: call start_trace, then append_trace before each \
decision or change, then end_trace. Call recall before changing code whose reasons you do not know.";

fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}

fn paths() -> Value {
    json!({ "type": "array", "items": { "type": "string" } })
}

fn tool(
    name: &'static str,
    description: &'static str,
    required: &[&str],
    properties: Value,
) -> Tool {
    let mut schema = serde_json::Map::new();
    schema.extend([("type".into(), "object".into()), ("properties".into(), properties)]);
    schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    let hints =
        ToolAnnotations::new().read_only(name == "recall").destructive(false).open_world(false);
    Tool::new(name, description, schema).with_annotations(hints)
}

pub(crate) fn tools() -> Vec<Tool> {
    let session_id = text("From start_trace");
    vec![
        tool(
            "start_trace",
            "Start recording a task, before its first edit. Use it for any task that changes more than one \
             file. Returns the session_id for append_trace and end_trace.",
            &["task_description"],
            json!({
                "task_description": text("The task, in one sentence"),
                "files_in_scope": { "type": "array", "items": { "type": "string" }, "description": "Files or folders you expect to change" },
                "adr_id": text("The decision record this implements, if any"),
            }),
        ),
        tool(
            "append_trace",
            "Record one decision or change, before you make it. Give the cause and what you rejected, not a \
             summary of the edit. Good: \"Retry only GETs, since POST /charge is not idempotent; rejected a \
             global retry.\" Bad: \"Update client.\" List every file it changes, relative to the project.",
            &["session_id", "type", "reason"],
            json!({
                "session_id": session_id,
                "type": { "type": "string", "enum": StepType::KNOWN },
                "reason": text("Why, specifically"),
                "files_read": paths(), "files_modified": paths(), "files_created": paths(), "files_deleted": paths(),
                "parent_step_id": text("The step this follows from. Omit for the previous step; \"\" for none"),
                "notes": text("Assumptions, risks, rejected options"),
            }),
        ),
        tool(
            "end_trace",
            "End the trace when the task is done, stopped or given up. Returns undeclared_files, which you \
             changed without a step: explain those with append_trace. Pass usage only if you were told it.",
            &["session_id", "outcome"],
            json!({
                "session_id": session_id,
                "outcome": { "type": "string", "enum": Outcome::KNOWN },
                "model": { "type": "string" },
                "tokens_in": { "type": "integer" }, "tokens_out": { "type": "integer" }, "cost_usd": { "type": "number" },
            }),
        ),
        tool(
            "recall",
            "Look up why code is as it is: the earlier decisions whose lines are still in the files, and \
             attempts that were aborted. Call it before changing unfamiliar code. Give files, query or both.",
            &[],
            json!({
                "files": { "type": "array", "items": { "type": "string" }, "description": "Paths, or path:line" },
                "query": text("Words to look for in earlier reasons"),
                "limit": { "type": "integer", "description": "Most decisions to return; default 8" },
            }),
        ),
    ]
}
