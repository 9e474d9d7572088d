//! Acts as an agent in Cursor would: through a real `tracer mcp`, and a real `tracer hook` for
//! each event, in Cursor's order.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tracer_server::SERVER_NAME;

use super::app;
use crate::client::Client;
use crate::diff;

pub struct Agent<'a> {
    folder: &'a Path,
    server: Client,
    events: u32,
}

/// This program, in the scratch folder, with no setting of the user's that would lead it elsewhere.
pub fn tracer(folder: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    for name in ["TRACER_DISABLE", "CURSOR_MCP_AUDIT_LOG"] {
        command.env_remove(name);
    }
    command.current_dir(folder).env("TRACER_ROOT", folder);
    Ok(command)
}

impl<'a> Agent<'a> {
    pub fn start(folder: &'a Path) -> Result<Self> {
        let (server, _) = Client::connect(tracer(folder)?.arg("mcp"))?;
        Ok(Self { folder, server, events: 0 })
    }

    pub fn event(&mut self, name: &str, mut payload: Value) -> Result<()> {
        self.events += 1;
        payload["hook_event_name"] = name.into();
        payload["conversation_id"] = "scripted-demo".into();
        payload["cursor_version"] = "scripted".into();
        payload["model"] = "scripted-agent".into();
        payload["workspace_roots"] = json!([self.folder.to_string_lossy()]);
        Client::fire(tracer(self.folder)?.arg("hook"), &payload).context("the hook failed")
    }

    fn used(&mut self, tool: &str, input: Value, output: &Value) -> Result<()> {
        let id = self.events.to_string();
        self.event("postToolUse", json!({ "tool_name": tool, "tool_input": input, "tool_output": output.to_string(), "tool_use_id": id }))
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let result =
            self.server.request("tools/call", json!({ "name": tool, "arguments": arguments }))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        if result["isError"] == true {
            bail!("{tool} was refused: {text}");
        }
        let call = json!({
            "tool_name": tool, "tool_input": arguments.to_string(), "result_json": result.to_string(), "mcp_server_name": SERVER_NAME,
        });
        self.event("afterMCPExecution", call)?;
        self.used(&format!("MCP:{tool}"), arguments, &result)?;
        Ok(serde_json::from_str(text)?)
    }

    pub fn read(&mut self, path: &str) -> Result<()> {
        self.used(
            "Read",
            json!({ "file_path": self.folder.join(path).to_string_lossy() }),
            &json!({}),
        )
    }

    /// Writes a file as it is after the refactor.
    pub fn refactor(&mut self, path: &str) -> Result<()> {
        let file =
            app::FILES.iter().find(|file| file.path == path).context("the app has no such file")?;
        let on_disk = self.folder.join(path);
        std::fs::write(&on_disk, file.after)?;
        let edits: Vec<Value> = diff::hunks(file.before, file.after).iter()
            .map(|hunk| json!({ "old_string": hunk.removed.join("\n"), "new_string": hunk.added.join("\n") }))
            .collect();
        let file_path = on_disk.to_string_lossy();
        self.event("afterFileEdit", json!({ "file_path": file_path, "edits": edits }))?;
        self.used(
            "Write",
            json!({ "file_path": file_path, "content": file.after }),
            &json!({ "success": true }),
        )
    }

    /// Really runs a command, and tells whether it succeeded.
    pub fn shell(&mut self, words: &[&str]) -> Result<bool> {
        let status =
            Command::new(words[0]).args(&words[1..]).current_dir(self.folder).output()?.status;
        self.used(
            "Shell",
            json!({ "command": words.join(" ") }),
            &json!({ "exitCode": status.code().unwrap_or(1) }),
        )?;
        Ok(status.success())
    }
}
