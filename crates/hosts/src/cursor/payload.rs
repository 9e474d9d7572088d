//! Cursor's hook payloads, as far as tracer reads them. One type serves all events.

use serde::Deserialize;
use serde_json::{Number, Value};

use crate::field::{Count, Field, Text};
use crate::string_edits::StringEdits;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Payload {
    pub hook_event_name: Text,
    /// Empty or `unknown` on some self-hosted workers.
    pub conversation_id: Text,
    pub session_id: Text,
    /// One for each prompt.
    pub generation_id: Value,
    pub workspace_roots: Field<Vec<Text>>,
    pub transcript_path: Text,
    pub model: Text,
    pub model_id: Text,

    pub prompt: Text,
    /// Of a thought.
    pub text: Text,
    pub file_path: Text,
    #[serde(flatten)]
    pub edits: StringEdits,
    pub command: Text,
    pub output: Text,
    /// After a command has failed, this is its output.
    pub error_message: Text,
    pub trigger: Text,

    pub tool_name: Text,
    /// An object, or a string that holds one.
    pub tool_input: Value,
    pub tool_output: Value,
    pub result_json: Value,
    pub tool_use_id: Text,
    /// In milliseconds.
    pub duration: Field<Number>,
    pub duration_ms: Field<Number>,
    pub failure_type: Text,
    pub is_interrupt: Field<bool>,
    pub mcp_server_name: Text,
    pub server_name: Text,
    pub mcp_server: Text,

    /// The id of the call that started the subagent, which its own events have as `parent_tool_call_id`.
    pub subagent_id: Text,
    pub parent_tool_call_id: Text,
    pub parent_conversation_id: Text,
    pub child_conversation_id: Text,
    pub subagent_type: Text,
    pub description: Text,
    pub task: Text,

    pub status: Text,
    pub loop_count: Count,
    /// Of one turn, the cached ones included.
    pub input_tokens: Count,
    pub output_tokens: Count,
    pub cache_read_tokens: Count,
    pub cache_write_tokens: Count,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolInput {
    pub file_path: Text,
    pub path: Text,
    pub content: Text,
    pub contents: Text,
    pub command: Text,
    #[serde(flatten)]
    pub edits: StringEdits,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolOutput {
    pub file_path: Text,
    pub success: Field<bool>,
    pub deleted: Field<bool>,
    #[serde(rename = "exitCode")]
    pub exit_code: Field<i64>,
    /// Present if the command goes on in the background.
    pub shell_id: Value,
    #[serde(alias = "stdout")]
    pub output: Text,
    pub stderr: Text,
}
