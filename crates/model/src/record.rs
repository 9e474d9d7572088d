//! What a journal says of one action. No field may hold source text, command output, or an MCP
//! call's arguments or result.
//!
//! How records are written down is the store's business, so nothing here can be serialised.

use crate::fingerprint::Image;
use crate::id::{SessionId, StepId};
use crate::repo_path::RepoPath;
use crate::timestamp::Timestamp;

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub at: Timestamp,
    /// Only where the clock had stepped back: a time after that of every earlier record.
    pub sorts_at: Option<Timestamp>,
    /// A later record with the same id is a fuller report of the same action, and replaces this one.
    pub id: String,
    /// The id of the host that reported it. The first release did not store this.
    pub host: Option<String>,
    /// A subagent of this conversation did it.
    pub subagent: bool,
    pub action: Action,
}

impl Record {
    pub fn new(at: Timestamp, action: Action) -> Self {
        Self { at, sorts_at: None, id: String::new(), host: None, subagent: false, action }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `text` is null where the settings switch prompts off. The record still starts a turn.
    Prompt {
        text: Option<String>,
    },
    /// Where the host chooses the model, only thoughts may name the real model.
    Thought {
        text: Option<String>,
        model: Option<String>,
    },
    Read {
        path: RepoPath,
    },
    Edit(Edit),
    Delete {
        path: RepoPath,
    },
    /// `ok` is null where the editor did not say how the command ended.
    Shell {
        command: String,
        ok: Option<bool>,
    },
    Mcp {
        server: Option<String>,
        tool: String,
        ok: bool,
    },
    /// A call of one of tracer's own tools, which ties the conversation to a trace.
    Trace {
        session: SessionId,
        marker: Marker,
    },
    /// `status` is null at a subagent's start.
    Subagent {
        agent_type: Option<String>,
        task: Option<String>,
        status: Option<String>,
    },
    Compaction {
        trigger: Option<String>,
    },
    TurnEnd {
        status: Option<String>,
        model: Option<String>,
        tokens: Tokens,
        transcript: Option<TranscriptPosition>,
    },
    /// A kind that a later release added.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Marker {
    Start,
    Append { step: StepId },
    End,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    pub path: RepoPath,
    /// The file was missing or empty before.
    pub created: bool,
    /// The commit that was checked out, which may still hold the file as it was before.
    pub head: Option<String>,
    /// The whole file after the edit. Absent for binary, very large and secret files.
    pub lines: Option<Image>,
    /// What changed, in order. Absent where the editor reported only the new file.
    pub hunks: Option<Vec<Hunk>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hunk {
    /// Each line, counted from 0, at which the added lines may start. Some hosts give no line numbers,
    /// so there are several where the same text stands twice, and none for a pure deletion.
    pub at: Vec<u32>,
    pub added: u32,
    pub removed: Image,
}

/// The tokens of one turn. `tokens_in` includes the cached ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tokens {
    pub tokens_in: Option<u64>,
    pub tokens_out: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_write: Option<u64>,
}

/// How far the host's transcript has been counted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TranscriptPosition {
    pub offset: u64,
    /// A message spans several lines, so the last one counted may go on past `offset`.
    pub message: Option<String>,
}

impl Action {
    pub fn changed_path(&self) -> Option<&RepoPath> {
        match self {
            Self::Edit(Edit { path, .. }) | Self::Delete { path } => Some(path),
            _ => None,
        }
    }

    /// Whether it has words of the user's or thoughts of the agent's, which are passed on only when
    /// that is asked for. A subagent's task is a prompt that the agent wrote.
    pub fn holds_a_prompt(&self) -> bool {
        matches!(
            self,
            Self::Prompt { .. } | Self::Thought { .. } | Self::Subagent { task: Some(_), .. }
        )
    }

    /// False also for a write that left its file as it was.
    pub fn changes_a_file(&self) -> bool {
        match self {
            Self::Edit(edit) => {
                edit.created || edit.hunks.as_ref().is_none_or(|hunks| !hunks.is_empty())
            }
            other => other.changed_path().is_some(),
        }
    }
}
