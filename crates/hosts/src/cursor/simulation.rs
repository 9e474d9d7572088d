//! The payloads that Cursor sends for each action, in its order, for the scripted agent of the demo.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

pub struct Conversation {
    root: String,
    tool_uses: u32,
}

impl Conversation {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_string_lossy().into(), tool_uses: 0 }
    }

    pub fn prompt(&self, text: &str) -> Vec<Value> {
        vec![self.payload("beforeSubmitPrompt", json!({ "prompt": text }))]
    }

    pub fn thought(&self, text: &str) -> Vec<Value> {
        vec![self.payload("afterAgentThought", json!({ "text": text }))]
    }

    pub fn stop(&self) -> Vec<Value> {
        vec![self.payload("stop", json!({ "status": "completed" }))]
    }

    pub fn call(
        &mut self,
        server: &str,
        tool: &str,
        arguments: Value,
        result: &Value,
    ) -> Vec<Value> {
        let call = json!({
            "tool_name": tool, "tool_input": arguments.to_string(), "result_json": result.to_string(),
            "mcp_server_name": server,
        });
        vec![
            self.payload("afterMCPExecution", call),
            self.used(&format!("MCP:{tool}"), arguments, result),
        ]
    }

    pub fn read(&mut self, file: &str) -> Vec<Value> {
        vec![self.used("Read", json!({ "file_path": file }), &json!({}))]
    }

    /// `hunks` are pairs of old and new text.
    pub fn write(&mut self, file: &str, content: &str, hunks: &[(String, String)]) -> Vec<Value> {
        let edits = hunks.iter().map(|(old, new)| json!({ "old_string": old, "new_string": new }));
        let edit = self
            .payload("afterFileEdit", json!({ "file_path": file, "edits": Vec::from_iter(edits) }));
        vec![
            edit,
            self.used(
                "Write",
                json!({ "file_path": file, "content": content }),
                &json!({ "success": true }),
            ),
        ]
    }

    pub fn shell(&mut self, command: &str, exit_code: i32, took: Duration) -> Vec<Value> {
        let mut payload =
            self.used("Shell", json!({ "command": command }), &json!({ "exitCode": exit_code }));
        payload["duration"] = (took.as_secs_f64() * 1000.0).into();
        vec![payload]
    }

    fn used(&mut self, tool: &str, input: Value, output: &Value) -> Value {
        self.tool_uses += 1;
        let fields = json!({
            "tool_name": tool, "tool_input": input, "tool_output": output.to_string(),
            "tool_use_id": self.tool_uses.to_string(),
        });
        self.payload("postToolUse", fields)
    }

    fn payload(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = event.into();
        fields["conversation_id"] = "scripted-demo".into();
        fields["cursor_version"] = "scripted".into();
        fields["model"] = "scripted-agent".into();
        fields["workspace_roots"] = json!([self.root]);
        fields
    }
}
