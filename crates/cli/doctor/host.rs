//! The host's side: its files, and the programs that they name.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tracer_hosts::{DEFAULT, Fault, HOSTS, Host, Rule};
use tracer_model::{limits, text};
use tracer_server::{SERVER_NAME, TOOL_NAMES};
use tracer_store::{Workspace, disk};

use super::check::Check;
use crate::client::Client;
use crate::host_flag::init_command;
use crate::setup::{Config, hooks, server};

/// Checks each host that has an entry, or else the default one.
pub fn checks(workspace: &Workspace) -> Vec<Check> {
    let names_tracer = |name: &str| {
        disk::read(&workspace.root().join(name), &limits::CONFIG_FILE)
            .is_ok_and(|bytes| text::decode(&bytes).contains("tracer"))
    };
    let mut hosts = HOSTS.to_vec();
    hosts.retain(|host| {
        names_tracer(host.setup().server_file) || names_tracer(host.setup().hooks_file)
    });
    hosts.extend(hosts.is_empty().then_some(DEFAULT));
    let of_host = |host: &'static dyn Host| {
        let files = HostFiles { workspace, host };
        let checks =
            [files.server(), files.hooks()].map(|check| check.unwrap_or_else(|failed| failed));
        checks.into_iter().chain(host.setup().rule.as_ref().map(|rule| files.rule(rule)))
    };
    hosts.into_iter().flat_map(of_host).collect()
}

struct HostFiles<'a> {
    workspace: &'a Workspace,
    host: &'static dyn Host,
}

impl HostFiles<'_> {
    fn run_init(&self) -> String {
        format!("run `{}`", init_command(self.host))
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
        let (file, config) = self.config("server", self.host.setup().server_file, |config| {
            !entry_in(config).is_null()
        })?;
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
        format!("run `{} --absolute` to name this very program", init_command(self.host))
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
            "workspaceFolder" => Some(root.display().to_string()),
            _ if self.host.project_variables().contains(&name) => Some(root.display().to_string()),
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
        let (file, config) = self.config("hooks", self.host.setup().hooks_file, |config| {
            !hooks::registered(config, self.host).0.is_empty()
        })?;
        if let Some(Fault { problem, fix }) = self.host.hooks_fault(&config.value()) {
            let message = format!("{} ignores all of {file}, because {problem}", self.host.name());
            return Err(Check::failed("hooks", message, fix));
        }
        let (commands, missing) = hooks::registered(&config, self.host);
        if !missing.is_empty() {
            return Err(Check::failed(
                "hooks",
                format!("{file} does not send tracer {}", missing.join(", ")),
                self.run_init(),
            ));
        }
        let probe = self.host.probe();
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

    fn rule(&self, Rule { file, fault, .. }: &Rule) -> Check {
        let Ok(bytes) = disk::read(&self.workspace.root().join(file), &limits::CONFIG_FILE) else {
            return Check::failed(
                "rule",
                format!("{file} is missing, so the agent is not told to keep a trace"),
                self.run_init(),
            );
        };
        let rule = text::decode(&bytes);
        if let Some(Fault { problem, fix }) = fault(&rule) {
            return Check::failed("rule", format!("{file}: {problem}"), fix);
        }
        match TOOL_NAMES.iter().find(|tool| !rule.contains(**tool)) {
            Some(tool) => Check::warning(
                "rule",
                format!("{file} does not mention {tool}"),
                format!("delete it, then {}", self.run_init()),
            ),
            None => Check::ok("rule", format!("{file} applies to every chat")),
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
