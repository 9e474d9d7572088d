//! Starts, extends and ends traces. When a call returns, its change is in the file.
//!
//! All text passes the redactor here, so that no caller can forget it.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};
use tracer_model::kinds::Outcome;
use tracer_model::trace::{self, GitStart, Header, Step, WithoutHooks};
use tracer_model::usage::{Stats, Usage};
use tracer_model::{RepoPath, SessionId, StepId, Timestamp, limits};
use tracer_redact::Redactor;

use crate::disk;
use crate::document::Document;
use crate::error::{Error, Result};
use crate::held_traces::HeldTraces;
use crate::layout::{LOCK_PATIENCE, Store};
use crate::stamp::Stamp;
use crate::trace_file;
use crate::usage_fields;
use crate::usage_file::{self, Measured};

/// The hook is awaited by the editor, so it gives up much sooner than the server.
const HOOK_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct NewSession {
    pub task: String,
    pub files_in_scope: Vec<RepoPath>,
    pub adr_id: Option<String>,
    pub git: Option<GitStart>,
    pub author: Option<String>,
    pub without_hooks: Option<WithoutHooks>,
    pub other_arguments: Map<String, Value>,
}

pub struct Started {
    pub id: SessionId,
    pub file: PathBuf,
    pub files_in_scope: Vec<RepoPath>,
}

pub enum Parent {
    Previous,
    Root,
    Named(StepId),
}

/// A step whose id, parent and time are still to be filled in.
pub struct NewStep {
    pub parent: Parent,
    pub content: Step,
}

pub struct Appended {
    pub step_id: StepId,
    pub unknown_parent: Option<StepId>,
    pub after_end: bool,
}

pub struct Recorder {
    store: Store,
    traces: HeldTraces,
    has_tidied: bool,
}

impl Recorder {
    pub fn new(store: &Store) -> Self {
        Self { traces: HeldTraces::new(store.clone()), store: store.clone(), has_tidied: false }
    }

    /// Follows what git has done to the store since the last call.
    pub fn move_to(&mut self, store: &Store) {
        self.store = store.clone();
        self.traces.move_to(store.clone());
    }

    pub fn start(&mut self, mut new: NewSession, redactor: &Redactor) -> Result<Started> {
        limits::TEXT.check("task_description", new.task.len())?;
        redact_outside(new.files_in_scope.iter_mut(), redactor);
        redactor.redact_object(&mut new.other_arguments);
        let task = redactor.redact(&new.task).into_owned();
        let store = &self.store;
        let id = loop {
            let id = SessionId::random();
            if store.session_folder(&id).is_err() {
                break id;
            }
        };
        let now = Timestamp::now();
        let slug = trace::slug(&task);
        let (day, time) = now.to_names();
        let file = store.folder().join(day).join(id.as_str()).join(format!("{time}_{slug}.json"));
        let document = Document::new(Header {
            session_id: id.clone(),
            slug,
            task,
            adr_id: new.adr_id.map(|adr| redactor.redact(&adr).into_owned()),
            started_at: now.to_seconds(),
            repo_snapshot: new.files_in_scope.clone(),
            cursor_stats: Stats { tool_call_count: Some(0), ..Stats::default() },
            git: new.git,
            author: new.author.map(|name| redactor.redact(&name).into_owned()),
            without_hooks: new.without_hooks,
            started_us: Some(now.0),
            other_arguments: new.other_arguments,
            ..Header::default()
        });
        // Once is enough: what it finds was left by a server that died before this one.
        if !std::mem::replace(&mut self.has_tidied, true) {
            store.remove_failed_starts();
            disk::make_private(store.folder());
        }
        self.traces.create(id.clone(), file.clone(), document)?;
        Ok(Started { id, file, files_in_scope: new.files_in_scope })
    }

    pub fn append(
        &mut self,
        id: &SessionId,
        new: NewStep,
        redactor: &Redactor,
    ) -> Result<Appended> {
        let mut step = new.content;
        let redacted = |name: &str, text: &str| -> Result<String> {
            limits::TEXT.check(name, text.len())?;
            Ok(redactor.redact(text).into_owned())
        };
        step.reason = redacted("reason", &step.reason)?;
        step.notes = redacted("notes", &step.notes)?;
        step.kind = redacted("type", step.kind.as_ref())?.as_str().into();
        redact_outside(step.files_mut(), redactor);
        redactor.redact_object(&mut step.other_arguments);
        let (appended, _) = self.traces.update(id, LOCK_PATIENCE, |document| {
            step.parent_step_id = match new.parent {
                Parent::Previous => document.last_step().cloned(),
                Parent::Root => None,
                Parent::Named(name) if document.has_step(&name) => Some(name),
                Parent::Named(name) => name
                    .respelt()
                    .filter(|respelt| document.has_step(respelt))
                    .or_else(|| Some((*redactor.redact(&name)).into())),
            };
            step.timestamp = document.now().to_seconds();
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
        outcome: &Outcome,
        mut declared: Usage,
        mut other_arguments: Map<String, Value>,
        redactor: &Redactor,
    ) -> Result<(Option<Outcome>, PathBuf)> {
        declared.model = declared.model.map(|model| redactor.redact(&model).into_owned());
        redactor.redact_object(&mut other_arguments);
        self.traces.update(id, LOCK_PATIENCE, |document| {
            let now = document.now();
            document.edit_stats(|stats| usage_fields::declare(stats, &declared));
            let header = &mut document.header;
            header.insert("ended_at".into(), now.to_seconds().into());
            header.insert("ended_us".into(), now.0.into());
            for (name, value) in other_arguments {
                usage_fields::set_within(header, "other_arguments", &name, value);
            }
            let earlier = header.insert("outcome".into(), outcome.as_ref().into());
            Ok(earlier.and_then(|earlier| earlier.as_str().map(Outcome::from)))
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
        let measured = Measured {
            conversation: conversation.map(Into::into),
            journal: journal.into(),
            usage: usage.clone(),
        };
        let store = &self.store;
        let folder = store.session_folder(id)?;
        let is_large =
            |file: &PathBuf| Stamp::of(file).is_some_and(|it| usage_file::is_for(it.size()));
        let file = Store::trace_files(&folder)?.pop().ok_or(Error::UnknownSession(id.clone()))?;
        if is_large(&file) {
            let _lock = Store::lock_session(&folder, HOOK_PATIENCE)?;
            return store.flagging(&file, || usage_file::add(store, &file, measured));
        }
        // Reading a trace costs far less than syncing it.
        if trace_file::read(&file)?.session.cursor_stats.by_conversation.get(journal) == Some(usage)
        {
            return Ok(());
        }
        self.traces.update(id, HOOK_PATIENCE, |document| {
            document.edit_stats(|stats| measured.write_into(stats));
            Ok(())
        })?;
        Ok(())
    }

    /// The sessions that had vanished from the disk and were written back from memory.
    pub fn take_restored(&mut self) -> Vec<SessionId> {
        std::mem::take(&mut self.traces.restored)
    }
}

/// A home folder or a synced drive may be named after an address. The project's own paths must stay
/// as they are, to be matched with its files.
fn redact_outside<'p>(paths: impl Iterator<Item = &'p mut RepoPath>, redactor: &Redactor) {
    paths.filter(|path| !path.is_inside()).for_each(|path| *path = (*redactor.redact(path)).into());
}
