//! The changes to an editor's files, all worked out before any is written.

use std::fs;

use anyhow::Result;
use tracer_model::{limits, text};
use tracer_store::{Workspace, disk};

use super::config::Config;
use super::program::Program;
use super::receipt::Receipt;
use super::{Host, RULE, RULE_FILE, cursor_rules, hooks, server};
use crate::failure::failure;

/// A file's bytes, or `None` where there is no file.
type Contents = Option<Vec<u8>>;

pub(super) struct Change {
    pub name: &'static str,
    pub before: Contents,
    pub after: Contents,
}

pub struct Plan<'a> {
    workspace: &'a Workspace,
    pub(super) changes: Vec<Change>,
    receipt: Receipt,
    pub warnings: Vec<String>,
}

fn refusal(name: &str, error: &anyhow::Error) -> anyhow::Error {
    failure(
        format!("cannot edit {name}: {error}"),
        "nothing was changed; fix that file, then run this again",
    )
}

fn is_own_rule(bytes: &[u8]) -> bool {
    text::decode(bytes).lines().eq(RULE.lines())
}

/// A file without tracer's entries, which is no file if they were all it had.
fn stripped(name: &str, bytes: &[u8]) -> Result<Contents> {
    if name == RULE_FILE {
        return Ok((!is_own_rule(bytes)).then(|| bytes.to_vec()));
    }
    let config = Config::parse(bytes).map_err(|error| refusal(name, &error))?;
    server::remove(&config);
    hooks::remove(&config);
    Ok(Some(config.to_bytes()).filter(|after| after == bytes || !config.is_empty_shell()))
}

impl<'a> Plan<'a> {
    fn new(workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            changes: Vec::new(),
            receipt: Receipt::load(workspace),
            warnings: Vec::new(),
        }
    }

    fn read(&self, name: &str) -> Result<Contents> {
        Ok(disk::read_if_present(&self.workspace.root().join(name), &limits::CONFIG_FILE)?)
    }

    fn original(&self, name: &str, current: &[u8]) -> Result<Contents> {
        self.receipt.original(name, current).map_or_else(|| stripped(name, current), Ok)
    }

    pub fn install(workspace: &'a Workspace, host: Host, program: &Program) -> Result<Self> {
        let mut plan = Self::new(workspace);
        plan.edit(host.server_file(), |config| server::add(config, host, program))?;
        let hooks = plan.edit(host.hooks_file(), |config| hooks::add(config, host, program))?;
        if host == Host::Cursor {
            let warning =
                |fault| format!("Cursor ignores all of {} while {fault}", host.hooks_file());
            plan.warnings.extend(cursor_rules::faults(&hooks.value()).into_iter().map(warning));
            let rule = plan.read(RULE_FILE)?;
            // A rule that knows `recall` is tracer's, perhaps with the team's own words added.
            let kept = rule.clone().filter(|rule| {
                ["start_trace", "recall"].iter().all(|tool| text::decode(rule).contains(tool))
            });
            plan.put(RULE_FILE, rule, kept.unwrap_or(RULE.into()))?;
        }
        Ok(plan)
    }

    fn edit(
        &mut self,
        name: &'static str,
        edit: impl FnOnce(&Config) -> Result<()>,
    ) -> Result<Config> {
        let before = self.read(name)?;
        let edited = Config::parse(before.as_deref().unwrap_or_default())
            .and_then(|config| edit(&config).map(|()| config));
        let config = edited.map_err(|error| refusal(name, &error))?;
        self.put(name, before, config.to_bytes())?;
        Ok(config)
    }

    fn put(&mut self, name: &'static str, before: Contents, after: Vec<u8>) -> Result<()> {
        if before.as_ref() != Some(&after) {
            let original = match &before {
                Some(before) if self.receipt.has(name) => self.original(name, before)?,
                untouched => untouched.clone(),
            };
            self.receipt.note(name, original.as_deref(), &after);
        }
        self.changes.push(Change { name, before, after: Some(after) });
        Ok(())
    }

    pub fn uninstall(workspace: &'a Workspace) -> Result<Self> {
        let mut plan = Self::new(workspace);
        for name in Host::ALL
            .into_iter()
            .flat_map(|host| [host.server_file(), host.hooks_file()])
            .chain([RULE_FILE])
        {
            // A file that never names tracer need not even parse.
            let is_concerned = |bytes: &Vec<u8>| {
                text::decode(bytes).contains("tracer")
                    || plan.receipt.original(name, bytes).is_some()
            };
            let Some(before) = plan.read(name)?.filter(is_concerned) else { continue };
            let after = plan.original(name, &before)?;
            if after.as_ref() != Some(&before) {
                plan.changes.push(Change { name, before: Some(before), after });
            } else if name == RULE_FILE && text::decode(&before).contains("recall") {
                plan.warnings.push(format!(
                    "{name} has been edited, so it stays; delete it if you no longer want it"
                ));
            }
        }
        plan.receipt = Receipt::default();
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Whenever this is interrupted, the receipt still covers what has been written.
    pub fn apply(&self) -> Result<()> {
        if !self.receipt.is_empty() {
            self.receipt.save(self.workspace)?;
        }
        for change in self.changes.iter().filter(|change| change.before != change.after) {
            let file = self.workspace.root().join(change.name);
            match &change.after {
                Some(bytes) => {
                    let target = disk::link_target(&file);
                    disk::create_folder(target.parent().unwrap_or(&target))?;
                    disk::replace(&target, &[bytes])?;
                }
                None => disk::remove(&disk::link_target(&file))?,
            }
        }
        if self.receipt.is_empty() {
            self.receipt.save(self.workspace)?;
            self.remove_empty_folders();
        }
        Ok(())
    }

    fn remove_empty_folders(&self) {
        let store = self.workspace.store();
        let is_scaffolding = |name: &std::ffi::OsStr| name == ".gitignore" || name == "cache";
        let holds_nothing = fs::read_dir(store.folder()).is_ok_and(|mut entries| {
            entries.all(|entry| entry.is_ok_and(|entry| is_scaffolding(&entry.file_name())))
        });
        if holds_nothing && !self.is_empty() {
            let _ = disk::remove(store.folder());
        }
        for change in self.changes.iter().filter(|change| change.after.is_none()) {
            let folders = std::path::Path::new(change.name)
                .ancestors()
                .skip(1)
                .filter(|folder| *folder != std::path::Path::new(""));
            folders.for_each(|folder| drop(fs::remove_dir(self.workspace.root().join(folder))));
        }
    }
}
