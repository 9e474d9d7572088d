//! One conversation's journal in one workspace.

use std::path::PathBuf;
use std::time::Instant;

use tracer_hosts::{Observation, Source};
use tracer_model::record::{Action, Record};
use tracer_model::stable_hash;
use tracer_store::journal::{self, Appended, Delivery};
use tracer_store::{Result, Settings, Workspace};

pub(crate) struct Destination<'a> {
    pub workspace: &'a Workspace,
    pub settings: Settings,
    pub observation: &'a Observation,
    /// The journal's name.
    pub name: String,
    /// The workspace's root, or the linked worktree that the agent is working in.
    pub work_tree: PathBuf,
    pub deadline: Instant,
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
    pub(crate) fn new(
        workspace: &'a Workspace,
        observation: &'a Observation,
        work_tree: PathBuf,
        deadline: Instant,
    ) -> Self {
        let name =
            journal::name_for(observation.source.conversation.as_deref().unwrap_or_default());
        Self { workspace, settings: workspace.settings(), observation, name, work_tree, deadline }
    }

    pub(crate) fn journal_file(&self) -> PathBuf {
        self.workspace.store().journal_file(&self.name)
    }

    /// A record of this observation that has no id yet.
    pub(crate) fn blank(&self, action: Action) -> Record {
        let Observation { host, at, source, .. } = self.observation;
        Record {
            host: Some(host.id().into()),
            subagent: source.subagent,
            ..Record::new(*at, action)
        }
    }

    /// `None` if the store has failed.
    pub(crate) fn record(&self, identity: Identity, action: Action) -> Option<Appended> {
        self.append(identity, self.blank(action))
    }

    pub(crate) fn append(&self, identity: Identity, record: Record) -> Option<Appended> {
        let Identity { subject, result, detail } = identity;
        let Source { report, digest, identified, .. } = self.observation.source;
        let event = stable_hash(&[&digest.to_le_bytes(), &result.to_le_bytes()]);
        let delivery = Delivery { report, subject, result, event, identified, detail };
        self.counting_failure(journal::append(
            self.workspace.store(),
            &self.name,
            &delivery,
            record,
        ))
    }

    pub(crate) fn counting_failure<T>(&self, result: Result<T>) -> Option<T> {
        let (store, at) = (self.workspace.store(), self.observation.at);
        result.inspect_err(|error| store.count_dropped(&error.to_string(), at)).ok()
    }
}
