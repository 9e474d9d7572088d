//! Decides which journal an event goes to, and what of it is kept there.

use tracer_hosts::{Event, McpCall, Observation};
use tracer_model::record::Action;
use tracer_model::stable_hash;
use tracer_store::Redactor;

use crate::destination::{Destination, Identity};
use crate::excerpts::{self, NAME_CHARS, PROMPT_CHARS, THOUGHT_CHARS};
use crate::workspaces::Workspaces;
use crate::{audit_log, edit, marker, turn_end};

pub(crate) fn observe(observation: &Observation, event: &Event, workspaces: &Workspaces) {
    let path = match event {
        Event::Read(path) | Event::Delete(path) => path,
        Event::Write(write) => &write.path,
        _ => {
            for (number, workspace) in workspaces.recording().enumerate() {
                observe_in(&Destination::new(workspace, observation), event, number == 0);
            }
            return;
        }
    };
    let Some(file) = workspaces.locate(path) else { return };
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
    Destination::new(file.workspace, observation).record(identity, action);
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
        subject: subject_of(call),
        result: stable_hash(&[call.result_text.as_deref().unwrap_or_default().as_bytes()]),
        detail: call.server.is_some().into(),
    };
    let action = match marker::of(call) {
        Some((session, marker)) => Action::Trace { session, marker },
        None => Action::Mcp {
            server: call.server.as_ref().map(|server| redactor.excerpt(server, NAME_CHARS)),
            tool: redactor.excerpt(&call.tool, NAME_CHARS),
            ok: !call.failed,
        },
    };
    if destination.record(identity, action) && is_primary {
        destination.counting_failure(audit_log::append(destination, call, redactor));
    }
}

/// The same for both events of one call, however each orders the arguments.
fn subject_of(call: &McpCall) -> u64 {
    let mut arguments = call.arguments.clone();
    arguments.sort_all_objects();
    stable_hash(&[call.tool.as_bytes(), arguments.to_string().as_bytes()])
}
