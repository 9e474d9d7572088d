//! What a payload says, whichever host sent it. Text here is still raw: unredacted and unbounded.

use std::time::Duration;

use tracer_model::Report;
use tracer_model::record::Tokens;

use crate::mcp_call::McpCall;

/// Where a payload comes from.
#[derive(Debug, Default)]
pub struct Source {
    pub event_name: String,
    pub conversation: Option<String>,
    /// The events are those of a subagent of `conversation`.
    pub subagent: bool,
    pub roots: Vec<String>,
    /// The folder that the agent is in, for a host that names no roots.
    pub folder: Option<String>,
    pub report: Report,
    /// Tells this payload from the next about the same subject.
    pub digest: u64,
    /// The digest includes an id that the host made.
    pub identified: bool,
}

#[derive(Debug, PartialEq)]
pub enum Event {
    Prompt(String),
    Thought {
        text: String,
        model: Option<String>,
    },
    Read(String),
    Write(Write),
    Delete(String),
    /// A command, or else an MCP call, is about to run.
    BeforeCall {
        command: Option<String>,
    },
    Shell(Shell),
    Mcp(McpCall),
    Subagent {
        agent_type: Option<String>,
        task: Option<String>,
        status: Option<String>,
    },
    Compaction(Option<String>),
    TurnEnd(TurnEnd),
}

#[derive(Debug, Default, PartialEq)]
pub struct Shell {
    pub command: String,
    /// `None` if the host does not say how it ended.
    pub ok: Option<bool>,
    pub duration: Option<Duration>,
    /// It is still running.
    pub in_background: bool,
    /// It is read for a test runner's summary, and never stored.
    pub output: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Write {
    pub path: String,
    /// The new file, where the payload has it. Otherwise it is read from the disk.
    pub content: Option<String>,
    pub replacements: Option<Vec<Replacement>>,
    /// The host says outright that the file is new.
    pub created: bool,
    /// The file before the edit, where the payload has it.
    pub original: Option<String>,
    pub moved_from: Option<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Where `new` starts, counted from 0, if the host says.
    pub line: Option<usize>,
}

#[derive(Debug, Default, PartialEq)]
pub struct TurnEnd {
    pub status: Option<String>,
    pub model: Option<String>,
    pub tokens: Tokens,
    /// The file in which the host reports usage, if the payload has none.
    pub transcript: Option<String>,
}
