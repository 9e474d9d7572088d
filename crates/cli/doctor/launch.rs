//! Starts the programs that a host's files name, as the host would.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tracer_hosts::Host;
use tracer_model::SERVER_NAME;
use tracer_server::TOOL_NAMES;

use crate::client::Client;

pub(super) struct Launcher<'a> {
    pub root: &'a Path,
    pub host: &'static dyn Host,
}

impl Launcher<'_> {
    /// Shakes hands with the server of this entry, and returns its version.
    pub(super) fn server(&self, program: &str, entry: &Value) -> Result<String> {
        let arguments = entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let variables = entry["env"].as_object().into_iter().flatten();
        let (mut client, hello) = Client::connect(
            self.command(program).args(arguments.map(|argument| self.expanded(argument))).envs(
                variables.filter_map(|(name, value)| Some((name, self.expanded(value.as_str()?)))),
            ),
        )?;
        if hello["serverInfo"]["name"] != SERVER_NAME {
            bail!("the command is another server, {}", hello["serverInfo"]["name"]);
        }
        let listed = client.request("tools/list", json!({}))?;
        let tools = listed["tools"].as_array().context("it lists no tools")?;
        if let Some(missing) =
            TOOL_NAMES.iter().find(|name| !tools.iter().any(|tool| tool["name"] == **name))
        {
            bail!("it has no tool {missing}");
        }
        Ok(hello["serverInfo"]["version"].as_str().unwrap_or("unknown").into())
    }

    pub(super) fn hook(&self, program: &str, arguments: &[String]) -> Result<()> {
        Client::fire(self.command(program).args(arguments), &self.host.probe())
    }

    fn command(&self, program: &str) -> Command {
        let program = PathBuf::from(self.expanded(program));
        let is_bare = program.parent() == Some(Path::new(""));
        let mut command = Command::new(if is_bare { program } else { self.root.join(program) });
        command.current_dir(self.root);
        command
    }

    /// Fills in the variables that editors allow.
    fn expanded(&self, text: &str) -> String {
        let names_project = |name| {
            let is_start =
                tracer_hosts::HOSTS.iter().any(|host| host.start_variable() == Some(name));
            name == "workspaceFolder" || is_start || self.host.project_variables().contains(&name)
        };
        let value = |name| match name {
            _ if names_project(name) => Some(self.root.display().to_string()),
            "workspaceFolderBasename" => Some(self.root.file_name()?.to_string_lossy().into()),
            "userHome" => Some(env::home_dir()?.display().to_string()),
            "pathSeparator" | "/" => Some(std::path::MAIN_SEPARATOR.into()),
            _ => env::var(name.trim_start_matches("env:")).ok(),
        };
        let mut parts = text.split("${");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |done, part| {
            let (variable, rest) = part.split_once('}').unwrap_or(("", part));
            let (name, default) = variable.split_once(":-").unwrap_or((variable, ""));
            done + &value(name).unwrap_or(default.into()) + rest
        })
    }
}
