//! One line of a journal. No field may hold source text, command output, or an MCP call's
//! arguments or result.

use serde::{Deserialize, Serialize};

use crate::fingerprint::Image;
use crate::id::{SessionId, StepId};
use crate::repo_path::RepoPath;
use crate::timestamp::Timestamp;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// The format. Each line carries it, because an upgrade can come in mid-conversation.
    pub v: u32,
    pub at: Timestamp,
    /// Only where the clock had stepped back: a time after that of every earlier record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sorts_at: Option<Timestamp>,
    /// A later line with the same id is a fuller report of the same action, and takes its place.
    pub id: String,
    /// A subagent of this conversation did it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub subagent: bool,
    #[serde(flatten)]
    pub action: Action,
}

impl Record {
    pub fn new(at: Timestamp, action: Action) -> Self {
        Self { v: 1, at, sorts_at: None, id: String::new(), subagent: false, action }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    /// `text` is null where the settings switch prompts off. The record still starts a turn.
    Prompt {
        text: Option<String>,
    },
    /// With Cursor's Auto, only thoughts name the real model.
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
        #[serde(flatten)]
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
        #[serde(flatten)]
        tokens: Tokens,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        transcript: Option<TranscriptPlace>,
    },
    /// A kind that a later release added.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum Marker {
    Start,
    Append { step: StepId },
    End,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub path: RepoPath,
    /// The file was missing or empty before.
    #[serde(default, skip_serializing_if = "is_false")]
    pub created: bool,
    /// The commit that was checked out, which may still hold the file as it was before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// The whole file after the edit. Absent for binary, very large and secret files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<Image>,
    /// What changed, in order. Absent where the editor reported only the new file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunks: Option<Vec<Hunk>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// Each line, counted from 0, at which the added lines may start. Cursor gives no line numbers,
    /// so there are several where the same text stands twice, and none for a pure deletion.
    pub at: Vec<u32>,
    pub added: u32,
    #[serde(default, skip_serializing_if = "Image::is_empty")]
    pub removed: Image,
}

/// The tokens of one turn. `tokens_in` includes the cached ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    pub tokens_in: Option<u64>,
    pub tokens_out: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_write: Option<u64>,
}

/// How far Claude Code's transcript has been counted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TranscriptPlace {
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

fn is_false(flag: &bool) -> bool {
    !flag
}
