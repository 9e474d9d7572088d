//! Acts as an agent would: through a real `tracer mcp`, and a real `tracer hook` for each event.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tracer_hosts::simulation::Conversation;
use tracer_model::SERVER_NAME;

use super::app;
use crate::client::Client;
use crate::diff;

pub struct Agent<'a> {
    folder: &'a Path,
    server: Client,
    conversation: Conversation,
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
        Ok(Self { folder, server, conversation: Conversation::new(folder) })
    }

    /// Sends the hook the payloads of one action.
    pub fn report(&mut self, action: impl FnOnce(&mut Conversation) -> Vec<Value>) -> Result<()> {
        let fire = |payload| Client::fire(tracer(self.folder)?.arg("hook"), &payload);
        action(&mut self.conversation).into_iter().try_for_each(fire).context("the hook failed")
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let result =
            self.server.request("tools/call", json!({ "name": tool, "arguments": arguments }))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        if result["isError"] == true {
            bail!("{tool} was refused: {text}");
        }
        self.report(|it| it.call(SERVER_NAME, tool, arguments, &result))?;
        Ok(serde_json::from_str(text)?)
    }

    pub fn read(&mut self, path: &str) -> Result<()> {
        let file = self.folder.join(path);
        self.report(|it| it.read(&file.to_string_lossy()))
    }

    /// Writes a file as it is after the refactor.
    pub fn refactor(&mut self, path: &str) -> Result<()> {
        let file =
            app::FILES.iter().find(|file| file.path == path).context("the app has no such file")?;
        let on_disk = self.folder.join(path);
        std::fs::write(&on_disk, file.after)?;
        let hunks = diff::hunks(file.before, file.after).into_iter();
        let hunks =
            Vec::from_iter(hunks.map(|hunk| (hunk.removed.join("\n"), hunk.added.join("\n"))));
        self.report(|it| it.write(&on_disk.to_string_lossy(), file.after, &hunks))
    }

    /// Really runs a line that refactors one file. Where there is no `sh` or no `sed`, as on Windows,
    /// the file is written with the edit tool.
    pub fn shell_line(&mut self, line: &str, path: &str) -> Result<()> {
        let began = Instant::now();
        match Command::new("sh").args(["-c", line]).current_dir(self.folder).output() {
            Ok(run) if run.status.success() => self.report(|it| it.shell(line, 0, began.elapsed())),
            _ => self.refactor(path),
        }
    }

    /// Really runs a command, and tells whether it succeeded.
    pub fn shell(&mut self, words: &[&str]) -> Result<bool> {
        let began = Instant::now();
        let status =
            Command::new(words[0]).args(&words[1..]).current_dir(self.folder).output()?.status;
        self.report(|it| it.shell(&words.join(" "), status.code().unwrap_or(1), began.elapsed()))?;
        Ok(status.success())
    }
}
