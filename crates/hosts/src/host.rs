//! What tracer needs to know of a host.

use std::path::Path;

use serde_json::Value;
use tracer_model::record::{Tokens, TranscriptPosition};

use crate::observation::{Event, Source};

pub trait Host: Sync {
    /// Stored in journals, so it never changes. It is also the host's flag for `tracer init`.
    fn id(&self) -> &'static str;

    /// As people know it.
    fn name(&self) -> &'static str;

    /// Must be false for every other host's payloads, also for those that tracer cannot read.
    fn recognises(&self, payload: &Value) -> bool;

    /// An event that tracer has no use for gives an empty list.
    fn read(&self, payload: Value) -> (Source, Vec<Event>);

    /// For a host that reports tokens only in its transcript: those after `from`.
    fn usage(
        &self,
        _transcript: &Path,
        _from: Option<&TranscriptPosition>,
    ) -> Option<TranscriptUsage> {
        None
    }

    /// The environment variables in which it names the project's folders.
    fn project_variables(&self) -> &'static [&'static str];

    /// Where in a project it keeps notes of its own.
    fn own_folders(&self) -> &'static [&'static str] {
        &[]
    }

    fn setup(&self) -> &'static Setup;

    /// One entry in an event's list of hooks, without its matcher.
    fn hook_entry(&self, command: &str, timeout_seconds: u32) -> Value;

    /// What in this hooks file keeps the host from running any hook.
    fn hooks_fault(&self, file: &Value) -> Option<Fault>;

    /// A payload that the hook reads and does not record.
    fn probe(&self) -> Value;
}

/// What `tracer init` writes. The files are named from the project's root.
pub struct Setup {
    pub server_file: &'static str,
    pub server_arguments: &'static [&'static str],
    pub hooks_file: &'static str,
    /// The `version` that the hooks file must state, if any.
    pub hooks_version: Option<u32>,
    /// None may be an event at which a missing or broken hook blocks the agent.
    pub events: &'static [HookEvent],
    /// `None` where the server's own instructions reach the agent.
    pub rule: Option<Rule>,
    /// What the user still has to do in the host.
    pub next_steps: &'static [&'static str],
}

pub struct HookEvent {
    pub name: &'static str,
    pub matcher: Option<&'static str>,
    /// False for one that an earlier release did not register, and that tracer can do without.
    pub is_needed: bool,
}

impl HookEvent {
    pub(crate) const fn new(name: &'static str, matcher: Option<&'static str>) -> Self {
        Self { name, matcher, is_needed: true }
    }
}

/// The file that tells the agent to keep a trace.
pub struct Rule {
    pub file: &'static str,
    pub text: &'static str,
    /// What earlier releases wrote. A file that still holds one of these has not been edited.
    pub former_texts: &'static [&'static str],
    /// What in the file's text keeps the host from giving it to the agent.
    pub fault: fn(&str) -> Option<Fault>,
}

pub struct Fault {
    /// A sentence without its full stop.
    pub problem: String,
    pub fix: &'static str,
}

pub struct TranscriptUsage {
    pub model: Option<String>,
    pub tokens: Tokens,
    /// Where to go on from at the end of the next turn.
    pub position: TranscriptPosition,
}
