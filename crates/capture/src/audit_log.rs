//! One line for each finished MCP call of any server. By default it holds the shapes of the
//! arguments and the result, and nothing of their values.

use std::env;

use serde_json::{Value, json};
use tracer_model::{Timestamp, text};
use tracer_store::{Redactor, Result, Workspace, disk};

use crate::excerpts::NAME_CHARS;
use crate::mcp::McpCall;

const MAX_KEYS: usize = 100;
const PREVIEW_CHARS: usize = 500;
const ARGUMENT_CHARS: usize = 16_000;

pub(crate) fn append(
    workspace: &Workspace,
    event_name: &str,
    call: &McpCall,
    redactor: &Redactor,
) -> Result<()> {
    let path = match env::var_os("CURSOR_MCP_AUDIT_LOG").filter(|path| !path.is_empty()) {
        Some(chosen) => {
            let path = workspace.root().join(chosen);
            disk::create_folder(path.parent().unwrap_or(&path))?;
            path
        }
        None => {
            let folder = workspace.store().home().join(".cursor").join("hook-logs");
            disk::create_ignored_folder(&folder)?;
            folder.join("mcp-execution.jsonl")
        }
    };
    let verbose = env::var("CURSOR_MCP_AUDIT_VERBOSE")
        .is_ok_and(|value| matches!(value.trim(), "1" | "true"));
    let line = json!({
        "timestamp": Timestamp::now().to_millis(),
        "event": event_name,
        "tool_name": redactor.excerpt(&call.tool, NAME_CHARS),
        "duration_ms": call.duration,
        "server": call.server.as_ref().map(|server| redactor.excerpt(server, NAME_CHARS)),
        "tool_input": describe_arguments(&call.arguments, verbose, redactor),
        "result": describe_result(call, verbose, redactor),
    });
    disk::append_line(&path, line.to_string().as_bytes())
}

fn describe_arguments(arguments: &Value, verbose: bool, redactor: &Redactor) -> Value {
    let mut shape = match arguments {
        Value::Object(object) => {
            let keys = object.keys().take(MAX_KEYS).map(|key| redactor.excerpt(key, NAME_CHARS));
            json!({ "type": "object", "keys": keys.collect::<Vec<_>>() })
        }
        Value::Array(items) => json!({ "type": "array", "length": items.len() }),
        Value::String(text) => json!({ "type": "string", "length": text.chars().count() }),
        Value::Number(_) => json!({ "type": "number" }),
        Value::Bool(_) => json!({ "type": "boolean" }),
        Value::Null => return json!({ "type": "missing" }),
    };
    if verbose {
        let safe = redacted(arguments, redactor);
        let printed = safe.to_string();
        let fits = printed.len() <= ARGUMENT_CHARS;
        shape["arguments"] =
            if fits { safe } else { text::excerpt(&printed, ARGUMENT_CHARS).into() };
    }
    shape
}

fn describe_result(call: &McpCall, verbose: bool, redactor: &Redactor) -> Value {
    let Some(sent) = &call.result_text else {
        return json!({ "type": "missing", "length": 0, "has_error": call.failed });
    };
    let kind = if call.result.is_some() { "json" } else { "string" };
    let mut shape =
        json!({ "type": kind, "length": sent.chars().count(), "has_error": call.failed });
    if verbose {
        shape["preview"] = match &call.result {
            Some(result) => {
                text::excerpt(&redacted(result, redactor).to_string(), PREVIEW_CHARS).into()
            }
            None => redactor.excerpt(sent, PREVIEW_CHARS).into(),
        };
    }
    shape
}

fn redacted(value: &Value, redactor: &Redactor) -> Value {
    let mut value = value.clone();
    redactor.redact_json(&mut value);
    value
}
