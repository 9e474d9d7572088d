//! Starts, extends and ends traces. When a call returns, its change is in the file.
//!
//! All text passes the redactor here, so that no caller can forget it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value};

use crate::disk::{self, Stamp};
use crate::document::Document;
use crate::layout::LOCK_PATIENCE;
use crate::trace::{self, GitStart, Header, Step};
use crate::usage::{self, Stats, Usage};
use crate::{Error, Redactor, Result, SessionId, Store, Timestamp, Workspace, limits};

const SESSIONS_IN_MEMORY: usize = 16;
/// The hook is awaited by the editor, so it gives up much sooner than the server.
const HOOK_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct NewSession {
    pub task: String,
    pub files_in_scope: Vec<String>,
    pub adr_id: Option<String>,
    pub git: Option<GitStart>,
    pub other_arguments: Map<String, Value>,
}

pub struct Started {
    pub id: SessionId,
    pub file: PathBuf,
    pub files_in_scope: Vec<String>,
}

pub enum Parent {
    Previous,
    Root,
    Named(String),
}

/// A step whose id, parent and time are still to be filled in.
pub struct NewStep {
    pub parent: Parent,
    pub content: Step,
}

pub struct Appended {
    pub step_id: String,
    pub unknown_parent: Option<String>,
    pub after_end: bool,
}

struct Held {
    id: SessionId,
    file: PathBuf,
    stamp: Option<Stamp>,
    document: Document,
}

pub struct Recorder {
    workspace: Workspace,
    /// Most recently used last.
    held: VecDeque<Held>,
    /// Sessions that were written back from memory, until `take_restored`.
    restored: Vec<SessionId>,
}

impl Recorder {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, held: VecDeque::new(), restored: Vec::new() }
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn start(&mut self, mut new: NewSession, redactor: &Redactor) -> Result<Started> {
        limits::TEXT.check("task_description", new.task.len())?;
        self.tidy_paths(new.files_in_scope.iter_mut().collect())?;
        redactor.redact_object(&mut new.other_arguments);
        let task = redactor.redact(&new.task).into_owned();
        let store = self.workspace.store();
        let id = loop {
            let id = SessionId::random();
            if store.session_folder(&id).is_err() {
                break id;
            }
        };
        let now = Timestamp::now();
        let slug = trace::slug(&task);
        let folder = store.folder().join(now.date().replace('-', "")).join(id.as_str());
        let file = folder.join(format!("{}_{slug}.json", now.clock().replace(':', "")));
        let document = Document::new(Header {
            session_id: id.to_string(),
            slug,
            task,
            adr_id: new.adr_id.map(|adr| redactor.redact(&adr).into_owned()),
            started_at: now.to_seconds(),
            repo_snapshot: new.files_in_scope.clone(),
            cursor_stats: Stats { tool_call_count: Some(0), ..Stats::default() },
            git: new.git,
            started_us: Some(now.0),
            other_arguments: new.other_arguments,
            ..Header::default()
        });
        store.create()?;
        disk::create_folder(&folder)?;
        let mut held = Held { id: id.clone(), file: file.clone(), stamp: None, document };
        self.save(&mut held).inspect_err(|_| drop(std::fs::remove_dir(&folder)))?;
        self.hold(held);
        Ok(Started { id, file, files_in_scope: new.files_in_scope })
    }

    pub fn append(
        &mut self,
        id: &SessionId,
        new: NewStep,
        redactor: &Redactor,
    ) -> Result<Appended> {
        let mut step = new.content;
        for (name, text) in
            [("reason", &mut step.reason), ("notes", &mut step.notes), ("type", &mut step.kind)]
        {
            limits::TEXT.check(name, text.len())?;
            *text = redactor.redact(text).into_owned();
        }
        self.tidy_paths(step.files_mut().collect())?;
        redactor.redact_object(&mut step.other_arguments);
        let (appended, _) = self.update(id, LOCK_PATIENCE, |document| {
            step.parent_step_id = match new.parent {
                Parent::Previous => document.last_step().cloned(),
                Parent::Root => None,
                Parent::Named(name) if document.has_step(&name) => Some(name),
                Parent::Named(name) => crate::step_number(&name)
                    .map(crate::step_id)
                    .filter(|respelt| document.has_step(respelt))
                    .or_else(|| Some(redactor.redact(&name).into_owned())),
            };
            step.timestamp = Timestamp::now().to_seconds();
            let unknown_parent = step.parent_step_id.clone().filter(|id| !document.has_step(id));
            let after_end = !document.is_open();
            Ok(Appended { step_id: document.append(step)?, unknown_parent, after_end })
        })?;
        Ok(appended)
    }

    /// Ends a session. Returns the outcome it had before, if any, and its file.
    pub fn end(
        &mut self,
        id: &SessionId,
        outcome: &str,
        mut declared: Usage,
        mut other_arguments: Map<String, Value>,
        redactor: &Redactor,
    ) -> Result<(Option<String>, PathBuf)> {
        declared.model = declared.model.map(|model| redactor.redact(&model).into_owned());
        redactor.redact_object(&mut other_arguments);
        self.update(id, LOCK_PATIENCE, |document| {
            let now = Timestamp::now();
            document.edit_stats(|stats| usage::declare(stats, &declared));
            let header = &mut document.header;
            header.insert("ended_at".into(), now.to_seconds().into());
            header.insert("ended_us".into(), now.0.into());
            for (name, value) in other_arguments {
                usage::set_within(header, "other_arguments", &name, value);
            }
            let earlier = header.insert("outcome".into(), outcome.into());
            Ok(earlier.and_then(|earlier| earlier.as_str().map(str::to_owned)))
        })
    }

    /// Stores what the hooks measured for a session in one conversation so far.
    pub fn measure(
        &mut self,
        id: &SessionId,
        conversation: Option<&str>,
        journal: &str,
        usage: &Usage,
    ) -> Result<()> {
        let edit = |stats: &mut Map<String, Value>| {
            if stats.get("composer_id").is_none_or(Value::is_null) {
                stats.insert("composer_id".into(), conversation.into());
            }
            usage::measure(stats, journal, usage);
        };
        self.update(id, HOOK_PATIENCE, |document| {
            document.edit_stats(edit);
            Ok(())
        })?;
        Ok(())
    }

    /// The sessions that had vanished from the disk and were written back from memory.
    pub fn take_restored(&mut self) -> Vec<SessionId> {
        std::mem::take(&mut self.restored)
    }

    fn tidy_paths(&self, paths: Vec<&mut String>) -> Result<()> {
        limits::PATHS.check("the number of files in this call", paths.len())?;
        for path in paths {
            limits::PATH.check("a path in a list of files", path.len())?;
            *path = self.workspace.stored_path(path);
        }
        Ok(())
    }

    /// Changes the session's last trace file under its lock. After a failure the copy in memory is
    /// dropped, since it may hold a change that the file does not.
    fn update<T>(
        &mut self,
        id: &SessionId,
        patience: Duration,
        change: impl FnOnce(&mut Document) -> Result<T>,
    ) -> Result<(T, PathBuf)> {
        let folder = self.folder_of(id)?;
        let _lock = Store::lock_session(&folder, patience)?;
        let file = Store::trace_files(&folder)?.pop().ok_or(Error::UnknownSession(id.clone()))?;
        let stamp = Stamp::of(&file);
        let position = self.held.iter().position(|held| held.id == *id);
        let mut held = match position.and_then(|position| self.held.remove(position)) {
            Some(held) if held.file == file && held.stamp == stamp => held,
            _ => Held { id: id.clone(), document: Document::load(&file)?, file, stamp },
        };
        let result = change(&mut held.document)?;
        self.save(&mut held)?;
        let file = held.file.clone();
        self.hold(held);
        Ok((result, file))
    }

    fn folder_of(&mut self, id: &SessionId) -> Result<PathBuf> {
        let held = self.held.iter().find(|held| held.id == *id);
        let Some(folder) = held.and_then(|held| held.file.parent()).map(Path::to_owned) else {
            return self.workspace.store().session_folder(id);
        };
        if folder.is_dir() {
            return Ok(folder);
        }
        self.restore_wiped()?;
        self.workspace.store().session_folder(id)
    }

    /// `git clean` deletes the whole store, with the steps that were acknowledged. Removing one
    /// session leaves its day's folder, and what was removed on purpose stays removed.
    fn restore_wiped(&mut self) -> Result<()> {
        let is_wiped = |held: &Held| held.file.ancestors().nth(2).is_some_and(|day| !day.exists());
        let (wiped, others): (VecDeque<_>, _) = self.held.drain(..).partition(is_wiped);
        self.held = others;
        self.held.retain(|held| held.file.exists());
        for mut held in wiped.into_iter().filter(|held| held.document.is_open()) {
            let folder = held.file.parent().unwrap_or(&held.file).to_owned();
            self.workspace.store().create()?;
            disk::create_folder(&folder)?;
            let _lock = Store::lock_session(&folder, LOCK_PATIENCE)?;
            if !held.file.exists() {
                self.save(&mut held)?;
                self.restored.push(held.id.clone());
                self.hold(held);
            }
        }
        Ok(())
    }

    fn save(&self, held: &mut Held) -> Result<()> {
        self.workspace.store().flagging(&held.file, || held.document.save(&held.file))?;
        held.stamp = Stamp::of(&held.file);
        Ok(())
    }

    fn hold(&mut self, held: Held) {
        if self.held.len() == SESSIONS_IN_MEMORY {
            self.held.pop_front();
        }
        self.held.push_back(held);
    }
}
