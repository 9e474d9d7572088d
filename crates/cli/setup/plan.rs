//! The changes to an editor's files, all worked out before any is written.

use std::fs;

use anyhow::Result;
use tracer_hosts::{HOSTS, Host, Rule};
use tracer_model::{limits, text};
use tracer_store::{Workspace, disk};

use super::config::Config;
use super::program::Program;
use super::receipt::Receipt;
use super::{hooks, server};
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

fn rule_in(name: &str) -> Option<&'static Rule> {
    HOSTS.iter().flat_map(|host| &host.setup().rule).find(|rule| rule.file == name)
}

fn is_edited(rule: &Rule, bytes: &[u8]) -> bool {
    [&rule.text]
        .into_iter()
        .chain(rule.former_texts)
        .all(|own| !text::decode(bytes).lines().eq(own.lines()))
}

/// A file without tracer's entries, which is no file if they were all it had.
fn stripped(name: &str, bytes: &[u8]) -> Result<Contents> {
    if let Some(rule) = rule_in(name) {
        return Ok(is_edited(rule, bytes).then(|| bytes.to_vec()));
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

    pub fn install(workspace: &'a Workspace, host: &dyn Host, program: &Program) -> Result<Self> {
        let mut plan = Self::new(workspace);
        plan.edit(host.setup().server_file, |config| server::add(config, host, program))?;
        let hooks =
            plan.edit(host.setup().hooks_file, |config| hooks::add(config, host, program))?;
        plan.warnings.extend(host.hooks_fault(&hooks.value()).map(|fault| {
            format!(
                "{} ignores all of {} while {}",
                host.name(),
                host.setup().hooks_file,
                fault.problem
            )
        }));
        if let Some(Rule { file, text, former_texts, .. }) = &host.setup().rule {
            let rule = plan.read(file)?;
            // A rule that knows `recall` is tracer's, perhaps with the team's own words added.
            let kept = rule.clone().filter(|rule| {
                ["start_trace", "recall"].iter().all(|tool| text::decode(rule).contains(tool))
            });
            let is_former = |rule: &Vec<u8>| {
                former_texts.iter().any(|former| text::decode(rule).lines().eq(former.lines()))
            };
            let kept = kept.filter(|rule| !is_former(rule));
            plan.put(file, rule, kept.unwrap_or((*text).into()))?;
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
        let setups = HOSTS.iter().map(|host| host.setup());
        let rules = setups.clone().flat_map(|setup| &setup.rule).map(|rule| rule.file);
        for name in setups.flat_map(|setup| [setup.server_file, setup.hooks_file]).chain(rules) {
            // A file that never names tracer need not even parse.
            let is_concerned = |bytes: &Vec<u8>| {
                text::decode(bytes).contains("tracer")
                    || plan.receipt.original(name, bytes).is_some()
            };
            let Some(before) = plan.read(name)?.filter(is_concerned) else { continue };
            let after = plan.original(name, &before)?;
            if after.as_ref() != Some(&before) {
                plan.changes.push(Change { name, before: Some(before), after });
            } else if rule_in(name).is_some() && text::decode(&before).contains("recall") {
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
        let is_scaffolding = |name: &std::ffi::OsStr| {
            [".gitignore", "cache", "baseline"].iter().any(|it| name == *it)
        };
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
