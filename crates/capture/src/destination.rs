//! One conversation's journal in one workspace.

use tracer_hosts::{Observation, Source};
use tracer_model::record::{Action, Record};
use tracer_model::stable_hash;
use tracer_store::journal::{self, Delivery};
use tracer_store::{Result, Workspace};

pub(crate) struct Destination<'a> {
    pub workspace: &'a Workspace,
    pub observation: &'a Observation,
    /// The journal's name.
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
    pub(crate) fn new(workspace: &'a Workspace, observation: &'a Observation) -> Self {
        let name =
            journal::name_for(observation.source.conversation.as_deref().unwrap_or_default());
        Self { workspace, observation, name }
    }

    /// Returns false if the action was known already.
    pub(crate) fn record(&self, identity: Identity, action: Action) -> bool {
        let (Identity { subject, result, detail }, Observation { host, at, source, .. }) =
            (identity, self.observation);
        let Source { report, digest, identified, subagent, .. } = *source;
        let event = stable_hash(&[&digest.to_le_bytes(), &result.to_le_bytes()]);
        let delivery = Delivery { report, subject, result, event, identified, detail };
        let record = Record { host: Some(host.id().into()), subagent, ..Record::new(*at, action) };
        self.counting_failure(journal::append(
            self.workspace.store(),
            &self.name,
            &delivery,
            record,
        ))
        .unwrap_or(true)
    }

    pub(crate) fn counting_failure<T>(&self, result: Result<T>) -> Option<T> {
        let (store, at) = (self.workspace.store(), self.observation.at);
        result.inspect_err(|error| store.count_dropped(&error.to_string(), at)).ok()
    }
}
