//! Decides which journal an event goes to, and what of it is kept there.

use tracer_model::record::Action;
use tracer_model::stable_hash;
use tracer_store::journal::{self, Delivery};
use tracer_store::{Redactor, Result, Workspace};

use crate::event::{Event, Source};
use crate::excerpts::{self, NAME_CHARS, PROMPT_CHARS, THOUGHT_CHARS};
use crate::mcp::McpCall;
use crate::places::Places;
use crate::{audit_log, edit, turn_end};

/// One conversation's journal in one workspace.
pub(crate) struct Destination<'a> {
    pub workspace: &'a Workspace,
    pub source: &'a Source,
    pub name: String,
}

/// How an action is told from others. `Delivery` explains each part.
#[derive(Default)]
pub(crate) struct Identity {
    pub subject: u64,
    pub result: u64,
    pub detail: u8,
}

impl Identity {
    pub(crate) fn of(kind: &str, subject: &str) -> Self {
        Self { subject: stable_hash(&[kind.as_bytes(), subject.as_bytes()]), ..Self::default() }
    }
}

impl<'a> Destination<'a> {
    fn new(workspace: &'a Workspace, source: &'a Source) -> Self {
        Self {
            workspace,
            source,
            name: journal::name_for(source.conversation.as_deref().unwrap_or_default()),
        }
    }

    /// Returns false if the action was known already.
    pub(crate) fn record(&self, identity: Identity, action: Action) -> bool {
        let Identity { subject, result, detail } = identity;
        let Source { report, digest, identified, subagent, .. } = *self.source;
        let event = stable_hash(&[&digest.to_le_bytes(), &result.to_le_bytes()]);
        let delivery = Delivery { report, subject, result, event, identified, detail };
        self.counting_failure(
            self.workspace.store().record(&self.name, &delivery, subagent, action),
        )
        .unwrap_or(true)
    }

    pub(crate) fn counting_failure<T>(&self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.workspace.store().count_dropped(&error.to_string())).ok()
    }
}

pub(crate) fn observe(source: &Source, event: &Event, places: &Places) {
    let path = match event {
        Event::Read(path) | Event::Delete(path) => path,
        Event::Write(write) => &write.path,
        _ => {
            for (number, workspace) in places.recording().enumerate() {
                observe_in(&Destination::new(workspace, source), event, number == 0);
            }
            return;
        }
    };
    let Some(file) = places.locate(path) else { return };
    let path = file.stored.clone();
    let (identity, action) = match event {
        Event::Write(write) => {
            let (edit, result) = edit::describe(write, &file);
            let detail =
                u8::from(edit.lines.is_some()) + u8::from(edit.hunks.is_some() || edit.created);
            (Identity { result, detail, ..Identity::of("edit", &path) }, Action::Edit(edit))
        }
        Event::Delete(_) => (Identity::of("delete", &path), Action::Delete { path }),
        _ => (Identity::of("read", &path), Action::Read { path }),
    };
    Destination::new(file.workspace, source).record(identity, action);
}

fn observe_in(destination: &Destination, event: &Event, is_primary: bool) {
    let settings = destination.workspace.settings();
    let redactor = settings.redactor();
    let name = |name: &Option<String>| name.as_ref().map(|name| redactor.excerpt(name, NAME_CHARS));
    let (identity, action) = match event {
        Event::Prompt(text) => {
            let result = stable_hash(&[text.as_bytes()]);
            let text = settings.prompts.then(|| excerpts::prose(text, PROMPT_CHARS, &redactor));
            (Identity { result, ..turn_end::identity() }, Action::Prompt { text })
        }
        Event::Thought { text, model } => {
            let identity =
                Identity { detail: model.is_some().into(), ..Identity::of("thought", text) };
            let text = settings.thoughts.then(|| excerpts::prose(text, THOUGHT_CHARS, &redactor));
            (identity, Action::Thought { text, model: name(model) })
        }
        Event::Shell { command, ok } => (
            Identity { detail: ok.is_some().into(), ..Identity::of("shell", command) },
            Action::Shell { command: excerpts::command(command, &settings, &redactor), ok: *ok },
        ),
        Event::Subagent { agent_type, task, status } => (
            Identity::of("subagent", task.as_deref().unwrap_or_default()),
            // A subagent's task is a prompt, written by the agent.
            Action::Subagent {
                agent_type: name(agent_type),
                task: name(task).filter(|_| settings.prompts),
                status: name(status),
            },
        ),
        Event::Compaction(trigger) => {
            (Identity::of("compaction", ""), Action::Compaction { trigger: name(trigger) })
        }
        Event::Mcp(call) => return observe_call(destination, call, &redactor, is_primary),
        Event::TurnEnd(end) => return turn_end::observe(destination, end, &settings),
        Event::Read(_) | Event::Write(_) | Event::Delete(_) => return,
    };
    destination.record(identity, action);
}

fn observe_call(destination: &Destination, call: &McpCall, redactor: &Redactor, is_primary: bool) {
    let identity = Identity {
        subject: call.subject(),
        result: stable_hash(&[call.result_text.as_deref().unwrap_or_default().as_bytes()]),
        detail: call.server.is_some().into(),
    };
    let action = match call.marker() {
        Some((session, marker)) => Action::Trace { session, marker },
        None => Action::Mcp {
            server: call.server.as_ref().map(|server| redactor.excerpt(server, NAME_CHARS)),
            tool: redactor.excerpt(&call.tool, NAME_CHARS),
            ok: !call.failed,
        },
    };
    if destination.record(identity, action) && is_primary {
        let Destination { workspace, source, .. } = destination;
        destination.counting_failure(audit_log::append(
            workspace,
            &source.event_name,
            call,
            redactor,
        ));
    }
}
