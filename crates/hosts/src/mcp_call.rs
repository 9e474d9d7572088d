//! A finished MCP call.

use std::time::Duration;

use serde_json::{Number, Value};
use tracer_model::json;

#[derive(Debug, Default, PartialEq)]
pub struct McpCall {
    pub server: Option<String>,
    pub tool: String,
    pub arguments: Value,
    /// The result as the host sent it.
    pub result_text: Option<String>,
    /// The same, where it is JSON.
    pub result: Option<Value>,
    pub failed: bool,
    pub duration_ms: Option<Number>,
}

impl McpCall {
    pub fn duration(&self) -> Option<Duration> {
        crate::field::milliseconds(&self.duration_ms)
    }

    /// The server and the tool in a name like `mcp__server__tool`.
    pub(crate) fn split_name(name: &str) -> Option<(&str, &str)> {
        name.strip_prefix("mcp__")?.split_once("__")
    }

    /// Hosts send the arguments and the result as JSON, or as strings that hold it.
    pub(crate) fn new(tool: &str, arguments: Value, result: Value, failed: bool) -> Self {
        let (result, result_text) = match result {
            Value::Null => (None, None),
            Value::String(text) => (json::parse(&text).ok(), Some(text)),
            value => {
                let text = value.to_string();
                (Some(value), Some(text))
            }
        };
        Self {
            tool: tool.into(),
            arguments: json::into_unquoted(arguments),
            failed: failed || result.as_ref().is_some_and(reports_error),
            result_text,
            result,
            ..Self::default()
        }
    }
}

fn reports_error(result: &Value) -> bool {
    let is_set = |name: &&str| {
        let value = &result[name];
        !(value.is_null() || *value == false || *value == "")
    };
    ["isError", "is_error", "error", "rejected", "permissionDenied"].iter().any(is_set)
}
