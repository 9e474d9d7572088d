//! The editor's side: its files, and the programs that they name.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tracer_model::{limits, text};
use tracer_server::{SERVER_NAME, TOOL_NAMES};
use tracer_store::{Workspace, disk};

use super::Check;
use crate::client::Client;
use crate::setup::{Config, Host, RULE_FILE, cursor_rules, hooks, server};

/// Checks each editor that has an entry, or else Cursor.
pub fn checks(workspace: &Workspace) -> Vec<Check> {
    let names_tracer = |name: &str| {
        disk::read(&workspace.root().join(name), &limits::CONFIG_FILE)
            .is_ok_and(|bytes| text::decode(&bytes).contains("tracer"))
    };
    let mut hosts: Vec<Host> = Host::ALL
        .into_iter()
        .filter(|host| names_tracer(host.server_file()) || names_tracer(host.hooks_file()))
        .collect();
    hosts.extend(hosts.is_empty().then_some(Host::Cursor));
    let of_host = |host: Host| {
        let editor = Editor { workspace, host };
        let checks =
            [editor.server(), editor.hooks()].map(|check| check.unwrap_or_else(|failed| failed));
        checks.into_iter().chain((host == Host::Cursor).then(|| editor.rule()))
    };
    hosts.into_iter().flat_map(of_host).collect()
}

struct Editor<'a> {
    workspace: &'a Workspace,
    host: Host,
}

impl Editor<'_> {
    fn run_init(&self) -> String {
        format!("run `{}`", self.host.init_command())
    }

    /// The project's file, or else the user's own, if it `has_entry`.
    fn config(
        &self,
        check: &'static str,
        name: &str,
        has_entry: impl Fn(&Config) -> bool,
    ) -> Result<(String, Config), Check> {
        let folders = [self.workspace.root().to_owned()].into_iter().chain(env::home_dir());
        for file in folders.map(|folder| folder.join(name)) {
            let shown = self.workspace.shown_path(&file);
            let read = disk::read_if_present(&file, &limits::CONFIG_FILE).map_err(Into::into);
            match read.and_then(|bytes| bytes.map(|bytes| Config::parse(&bytes)).transpose()) {
                Ok(Some(config)) if has_entry(&config) => return Ok((shown, config)),
                Ok(_) => {}
                Err(error) => {
                    return Err(Check::failed(
                        check,
                        format!("{shown}: {error}"),
                        format!("repair that file, then {}", self.run_init()),
                    ));
                }
            }
        }
        Err(Check::failed(check, format!("{name} has no entry for tracer"), self.run_init()))
    }

    fn server(&self) -> Result<Check, Check> {
        let entry_in = |config: &Config| config.value()[server::SECTION][SERVER_NAME].clone();
        let (file, config) =
            self.config("server", self.host.server_file(), |config| !entry_in(config).is_null())?;
        let entry = entry_in(&config);
        let Some(program) = entry["command"].as_str() else {
            return Err(Check::failed(
                "server",
                format!(
                    "the entry in {file} has no command; a url is how the Python original was set up"
                ),
                self.run_init(),
            ));
        };
        let mut command = self.command(program);
        command.args(
            entry["args"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(|argument| self.expanded(argument)),
        );
        let variables = entry["env"].as_object().into_iter().flatten();
        command.envs(
            variables.filter_map(|(name, value)| Some((name, self.expanded(value.as_str()?)))),
        );
        let version = shake_hands(&mut command).map_err(|error| {
            Check::failed("server", format!("{file}: {error:#}"), self.fix_command())
        })?;
        Ok(match version == env!("CARGO_PKG_VERSION") {
            true => Check::ok(
                "server",
                format!(
                    "{file} starts tracer {version}, which offers its {} tools",
                    TOOL_NAMES.len()
                ),
            ),
            false => Check::warning(
                "server",
                format!(
                    "{file} starts tracer {version}, and this is {}",
                    env!("CARGO_PKG_VERSION")
                ),
                self.fix_command(),
            ),
        })
    }

    fn fix_command(&self) -> String {
        format!("run `{} --absolute` to name this very program", self.host.init_command())
    }

    fn command(&self, program: &str) -> Command {
        let program = PathBuf::from(self.expanded(program));
        let is_bare = program.parent() == Some(Path::new(""));
        let mut command =
            Command::new(if is_bare { program } else { self.workspace.root().join(program) });
        command.current_dir(self.workspace.root());
        command
    }

    /// Fills in the variables that editors allow.
    fn expanded(&self, text: &str) -> String {
        let root = self.workspace.root();
        let value = |name: &str| match name {
            "workspaceFolder" | "CLAUDE_PROJECT_DIR" => Some(root.display().to_string()),
            "workspaceFolderBasename" => Some(root.file_name()?.to_string_lossy().into()),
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

    fn hooks(&self) -> Result<Check, Check> {
        let (file, config) = self.config("hooks", self.host.hooks_file(), |config| {
            !hooks::registered(config, self.host).0.is_empty()
        })?;
        let faults = if self.host == Host::Cursor {
            cursor_rules::faults(&config.value())
        } else {
            Vec::new()
        };
        if !faults.is_empty() {
            return Err(Check::failed(
                "hooks",
                format!("Cursor ignores all of {file}, because {}", faults.join("; ")),
                "correct or remove that",
            ));
        }
        if config.value()["disableAllHooks"] == true {
            return Err(Check::failed(
                "hooks",
                format!("{file} sets disableAllHooks"),
                "remove that setting",
            ));
        }
        let (commands, missing) = hooks::registered(&config, self.host);
        if !missing.is_empty() {
            return Err(Check::failed(
                "hooks",
                format!("{file} does not send tracer {}", missing.join(", ")),
                self.run_init(),
            ));
        }
        // An event that tracer reads and does not record.
        let probe = json!({ "hook_event_name": "workspaceOpen", "cursor_version": "doctor" });
        for command in &commands {
            let fired =
                Client::fire(self.command(&command.program).args(&command.arguments), &probe);
            fired.map_err(|error| {
                Check::failed("hooks", format!("{file}: {error:#}"), self.fix_command())
            })?;
        }
        Ok(Check::ok(
            "hooks",
            format!("{file} is valid for {}, and its command runs", self.host.name()),
        ))
    }

    fn rule(&self) -> Check {
        let Ok(bytes) = disk::read(&self.workspace.root().join(RULE_FILE), &limits::CONFIG_FILE)
        else {
            return Check::failed(
                "rule",
                format!("{RULE_FILE} is missing, so the agent is not told to keep a trace"),
                self.run_init(),
            );
        };
        let rule = text::decode(&bytes);
        let mut front_matter = rule.lines().skip(1).take_while(|line| line.trim() != "---");
        let always = rule.starts_with("---")
            && front_matter.any(|line| line.replace(' ', "").trim() == "alwaysApply:true");
        match TOOL_NAMES.iter().find(|tool| !rule.contains(**tool)) {
            _ if !always => Check::failed(
                "rule",
                format!("{RULE_FILE} is not applied to every chat"),
                "put `alwaysApply: true` in its front matter",
            ),
            Some(tool) => Check::warning(
                "rule",
                format!("{RULE_FILE} does not mention {tool}"),
                format!("delete it, then {}", self.run_init()),
            ),
            None => Check::ok("rule", format!("{RULE_FILE} applies to every chat")),
        }
    }
}

/// Returns the server's version.
fn shake_hands(command: &mut Command) -> Result<String> {
    let (mut client, hello) = Client::connect(command)?;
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
