//! Recognises a call of one of tracer's own tools.

use tracer_hosts::McpCall;
use tracer_model::record::Marker;
use tracer_model::{SessionId, StepId, json};

/// Hosts decorate a server's name and users change it, so tracer's tools are told by their own
/// names and by the shape of their results.
pub(crate) fn of(call: &McpCall) -> Option<(SessionId, Marker)> {
    let tool =
        call.tool.rsplit(['-', ':', '.', '/']).next().filter(|tool| tool.ends_with("_trace"))?;
    let result = call.result.as_ref().filter(|_| !call.failed)?;
    let blocks = result.get("content").unwrap_or(result);
    let answer = json::into_unquoted(blocks.get(0).map_or(result, |block| &block["text"]).clone());
    let marker = match tool {
        "start_trace" => Marker::Start,
        "append_trace" => {
            Marker::Append { step: StepId::from(answer["step_id"].as_str()?).respelt()? }
        }
        "end_trace" => answer["trace_file_path"]
            .as_str()
            .filter(|path| !path.is_empty())
            .map(|_| Marker::End)?,
        _ => return None,
    };
    let session = answer["session_id"].as_str().or(call.arguments["session_id"].as_str())?;
    Some((session.parse().ok()?, marker))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn marker(tool: &str, result: Value) -> Option<Marker> {
        of(&McpCall { tool: tool.into(), result: Some(result), ..McpCall::default() })
            .map(|(_, marker)| marker)
    }

    #[test]
    fn a_tool_is_known_by_its_name_and_its_answer_in_any_wrapping() {
        let answer = json!({ "session_id": "a1b2c3d4", "step_id": "step_002" });
        let blocks = json!([{ "type": "text", "text": answer.to_string() }]);
        for result in [json!({ "content": blocks }), blocks.clone(), answer] {
            assert_eq!(
                marker("user-tracer-append_trace", result),
                Some(Marker::Append { step: "step_002".into() })
            );
        }
        assert_eq!(marker("restart_trace", blocks), None);
        assert_eq!(
            marker("start_trace", json!({ "session_id": "span-17" })),
            None,
            "another server's"
        );
    }
}
