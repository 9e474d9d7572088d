//! A finished MCP call, and what its result says.

use serde_json::Value;
use tracer_model::record::Marker;
use tracer_model::{SessionId, StepId, json, stable_hash};

use crate::event::Payload;

pub(crate) struct McpCall {
    pub server: Option<String>,
    pub tool: String,
    pub arguments: Value,
    /// The result as the editor sent it.
    pub result_text: Option<String>,
    /// The same, where it is JSON.
    pub result: Option<Value>,
    pub failed: bool,
    pub duration: Value,
}

impl McpCall {
    pub(crate) fn new(payload: Payload, tool: &str, result_field: &str, failed: bool) -> Self {
        let (result_text, result) = match &payload.0[result_field] {
            Value::Null => (None, None),
            Value::String(text) => (Some(text.clone()), json::parse(text).ok()),
            value => (Some(value.to_string()), Some(value.clone())),
        };
        let mut durations = ["duration", "duration_ms"].into_iter().map(|name| &payload.0[name]);
        Self {
            server: payload
                .first_text(&["mcp_server_name", "server_name", "mcp_server"])
                .map(Into::into),
            tool: tool.into(),
            arguments: json::unquoted(&payload.0["tool_input"]).into_owned(),
            failed: failed || result.as_ref().is_some_and(reports_error),
            result_text,
            result,
            duration: durations.find(|value| value.is_number()).cloned().unwrap_or_default(),
        }
    }

    /// The same for both events of one call, however each orders the arguments.
    pub(crate) fn subject(&self) -> u64 {
        let mut arguments = self.arguments.clone();
        arguments.sort_all_objects();
        stable_hash(&[self.tool.as_bytes(), arguments.to_string().as_bytes()])
    }

    /// The step of a trace that this call made. Editors decorate a server's name and users change
    /// it, so tracer's tools are told by their own names and by the shape of their results.
    pub(crate) fn marker(&self) -> Option<(SessionId, Marker)> {
        let result = self.result.as_ref().filter(|_| !self.failed)?;
        let blocks = result.get("content").unwrap_or(result);
        let answer = json::unquoted(blocks.get(0).map_or(result, |block| &block["text"]));
        let answer = Payload(&answer);
        let session = answer.text("session_id").or(Payload(&self.arguments).text("session_id"));
        let marker = match self.tool.rsplit(['-', ':', '.', '/']).next()? {
            "start_trace" => Marker::Start,
            "append_trace" => {
                Marker::Append { step: StepId::from(answer.text("step_id")?).respelt()? }
            }
            "end_trace" => answer.text("trace_file_path").map(|_| Marker::End)?,
            _ => return None,
        };
        Some((session?.parse().ok()?, marker))
    }
}

fn reports_error(result: &Value) -> bool {
    let is_set = |name: &&str| {
        let value = &result[name];
        !(value.is_null() || *value == false || *value == "")
    };
    ["isError", "is_error", "error", "rejected", "permissionDenied"].iter().any(is_set)
}
