//! Decides which journal an event goes to, and what of it is kept there.

use std::path::Path;
use std::time::Instant;

use tracer_hosts::{Event, Observation};
use tracer_model::record::Action;
use tracer_model::stable_hash;
use tracer_shell::CommandLine;

use crate::destination::{Destination, Identity};
use crate::excerpts::{self, NAME_CHARS, PROMPT_CHARS, THOUGHT_CHARS};
use crate::sweep::{self, EditWatch, Moment};
use crate::workspaces::{Workspaces, work_tree_around};
use crate::{calls, edit, tally, turn_end};

pub(crate) fn observe(
    observation: &Observation,
    event: &Event,
    workspaces: &Workspaces,
    deadline: Instant,
) {
    let path = match event {
        Event::Read(path) | Event::Delete(path) => path,
        Event::Write(write) => &write.path,
        _ => {
            for (number, workspace) in workspaces.recording().enumerate() {
                let work_tree =
                    work_tree_around(workspace, observation.source.folder.as_ref().map(Path::new));
                let destination = Destination::new(workspace, observation, work_tree, deadline);
                tally::keeping_up(&destination, || observe_in(&destination, event, number == 0));
            }
            return;
        }
    };
    let Some(file) = workspaces.locate(path) else { return };
    let destination = &Destination::new(file.workspace, observation, file.work_tree(), deadline);
    let (path, watch) = (file.stored.clone(), EditWatch::begin(destination, &file.stored));
    tally::keeping_up(destination, || match event {
        Event::Write(write) => {
            let former = write.moved_from.as_ref().and_then(|path| workspaces.locate(path));
            edit::observe(destination, write, &file, former.map(|former| former.stored), watch);
        }
        Event::Delete(_) => edit::observe_deletion(destination, &file, watch),
        _ => {
            destination.record(Identity::of("read", &path), Action::Read { path });
            watch.into_iter().for_each(EditWatch::refresh);
        }
    });
    sweep::at(destination, Moment::Other);
}

fn observe_in(destination: &Destination, event: &Event, is_primary: bool) {
    let settings = &destination.settings;
    let redactor = settings.redactor();
    let name = |name: &Option<String>| name.as_ref().map(|name| redactor.excerpt(name, NAME_CHARS));
    let (identity, action, moment) = match event {
        Event::Prompt(text) => {
            let result = stable_hash(&[text.as_bytes()]);
            let text = settings.prompts.then(|| excerpts::prose(text, PROMPT_CHARS, &redactor));
            (Identity { result, ..turn_end::identity() }, Action::Prompt { text }, Moment::Prompt)
        }
        Event::Thought { text, model } => {
            let identity =
                Identity { detail: model.is_some().into(), ..Identity::of("thought", text) };
            let text = settings.thoughts.then(|| excerpts::prose(text, THOUGHT_CHARS, &redactor));
            (identity, Action::Thought { text, model: name(model) }, Moment::AfterThinking)
        }
        Event::Subagent { agent_type, task, status } => (
            Identity::of("subagent", task.as_deref().unwrap_or_default()),
            // A subagent's task is a prompt, written by the agent.
            Action::Subagent {
                agent_type: name(agent_type),
                task: name(task).filter(|_| settings.prompts),
                status: name(status),
            },
            Moment::Other,
        ),
        Event::Compaction(trigger) => (
            Identity::of("compaction", ""),
            Action::Compaction { trigger: name(trigger) },
            Moment::Other,
        ),
        Event::BeforeCall { command } => {
            let only_reads = command.as_ref().is_none_or(|it| {
                CommandLine::parse(it).writes(&settings.test_commands).is_nothing()
            });
            return sweep::at(
                destination,
                if only_reads { Moment::Other } else { Moment::BeforeCall },
            );
        }
        Event::Shell(shell) => return calls::observe_command(destination, shell, &redactor),
        Event::Mcp(call) => return calls::observe_tool(destination, call, &redactor, is_primary),
        Event::TurnEnd(end) => {
            sweep::at(destination, Moment::TurnEnd);
            return turn_end::observe(destination, end);
        }
        Event::Read(_) | Event::Write(_) | Event::Delete(_) => return,
    };
    destination.record(identity, action);
    sweep::at(destination, moment);
}
