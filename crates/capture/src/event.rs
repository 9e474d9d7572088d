//! What a payload says, whichever editor sent it. Text here is still raw: unredacted and unbounded.

use serde_json::Value;
use tracer_model::record::Tokens;
use tracer_model::{json, stable_hash};
use tracer_store::journal::Report;

use crate::mcp::McpCall;

/// Lenient access to an editor's JSON. A field of another type counts as absent.
#[derive(Clone, Copy)]
pub(crate) struct Payload<'a>(pub &'a Value);

impl<'a> Payload<'a> {
    pub(crate) fn get(self, name: &str) -> Self {
        Self(&self.0[name])
    }

    /// A string that is not empty.
    pub(crate) fn text(self, name: &str) -> Option<&'a str> {
        self.0[name].as_str().filter(|text| !text.is_empty())
    }

    pub(crate) fn first_text(self, names: &[&str]) -> Option<&'a str> {
        names.iter().find_map(|name| self.text(name))
    }

    pub(crate) fn owned(self, name: &str) -> Option<String> {
        self.text(name).map(str::to_owned)
    }

    pub(crate) fn count(self, name: &str) -> Option<u64> {
        json::whole_amount(&self.0[name])
    }

    pub(crate) fn is_true(self, name: &str) -> bool {
        self.0[name] == true
    }

    pub(crate) fn items(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.0[name].as_array().into_iter().flatten().map(Self)
    }

    /// A hash of these fields.
    pub(crate) fn digest(self, names: &[&str]) -> u64 {
        let printed: String = names.iter().map(|name| format!("{}\n", self.0[name])).collect();
        stable_hash(&[printed.as_bytes()])
    }

    /// The replacements in an `edits` list, or the single one that the object itself describes.
    pub(crate) fn replacements(self) -> Option<Vec<Replacement>> {
        let one = |edit: Self| {
            let new = edit.0["new_string"].as_str()?.to_owned();
            Some(Replacement { old: edit.owned("old_string").unwrap_or_default(), new, line: None })
        };
        match self.0["edits"].is_array() {
            true => self.items("edits").map(one).collect(),
            false => one(self).map(|replacement| vec![replacement]),
        }
    }
}

/// Where a payload comes from.
pub(crate) struct Source {
    pub event_name: String,
    pub conversation: Option<String>,
    /// The events are those of a subagent of `conversation`.
    pub subagent: bool,
    pub roots: Vec<String>,
    /// Claude Code names no roots, only the folder that the agent is in.
    pub folder: Option<String>,
    pub report: Report,
    /// Tells this payload from the next about the same subject.
    pub digest: u64,
    /// The digest includes an id that the editor made.
    pub identified: bool,
}

pub(crate) enum Event {
    Prompt(String),
    Thought { text: String, model: Option<String> },
    Read(String),
    Write(Write),
    Delete(String),
    Shell { command: String, ok: Option<bool> },
    Mcp(McpCall),
    Subagent { agent_type: Option<String>, task: Option<String>, status: Option<String> },
    Compaction(Option<String>),
    TurnEnd(TurnEnd),
}

#[derive(Default)]
pub(crate) struct Write {
    pub path: String,
    /// The new file, where the payload has it. Otherwise it is read from the disk.
    pub content: Option<String>,
    pub replacements: Option<Vec<Replacement>>,
    /// The editor says outright that the file is new.
    pub created: bool,
}

#[derive(Default)]
pub(crate) struct Replacement {
    pub old: String,
    pub new: String,
    /// Where `new` starts, counted from 0, if the editor says.
    pub line: Option<usize>,
}

#[derive(Default)]
pub(crate) struct TurnEnd {
    pub status: Option<String>,
    pub model: Option<String>,
    pub tokens: Tokens,
    /// Claude Code reports usage only in this file.
    pub transcript: Option<String>,
}
