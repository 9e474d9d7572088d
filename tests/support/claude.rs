//! One conversation of Claude Code, which was started in the folder `src`.

use serde_json::{Value, json};

use super::{Project, Server};

pub struct Claude {
    pub project: Project,
    server: Server,
    calls: u32,
}

impl Claude {
    pub fn new(project: &Project) -> Self {
        Self { project: project.clone(), server: Server::start(project), calls: 0 }
    }

    pub fn event(&self, name: &str, mut fields: Value) {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = "s1".into();
        fields["cwd"] = json!(self.project.at("src").root);
        fields["transcript_path"] = json!(self.project.home.join("s1.jsonl"));
        // Cursor's variables leak into a Claude Code that runs in its terminal.
        self.project.at("../home").with("CURSOR_VERSION", "3").hook(fields.to_string());
    }

    pub fn used(&mut self, tool: &str, input: Value, response: Value) {
        self.calls += 1;
        self.event("PostToolUse", json!({ "tool_name": tool, "tool_input": input, "tool_response": response, "tool_use_id": self.calls.to_string() }));
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let answer = self.server.call(tool, arguments.clone());
        // Both shapes have been seen.
        let response = if self.calls.is_multiple_of(2) {
            json!(answer.to_string())
        } else {
            json!([{ "type": "text", "text": answer.to_string() }])
        };
        self.used(&format!("mcp__cursor-session-tracer__{tool}"), arguments, response);
        answer
    }
}
