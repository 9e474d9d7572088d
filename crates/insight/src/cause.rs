use schemars::JsonSchema;
use serde::Serialize;
use tracer_index::Change;
use tracer_model::record::{CallKind, Record};

/// By what means the agent made a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// One of the host's own tools.
    Edit,
    Shell {
        command: String,
    },
    /// `command` is the tool's name.
    Mcp {
        command: String,
    },
}

impl Cause {
    fn new(call: Option<(CallKind, &String)>) -> Self {
        match call {
            None => Self::Edit,
            Some((CallKind::Shell, command)) => Self::Shell { command: command.clone() },
            Some((CallKind::Mcp, command)) => Self::Mcp { command: command.clone() },
        }
    }

    pub(crate) fn of_change(change: &Change) -> Self {
        Self::new(change.call.as_ref().map(|(kind, command)| (*kind, command)))
    }

    /// `None` for a record that is no change.
    pub fn of_record(record: &Record) -> Option<Self> {
        record
            .action
            .changed_path()
            .map(|_| Self::new(record.cause.as_ref().map(|it| (it.kind, &it.command))))
    }

    pub fn command(&self) -> Option<&str> {
        match self {
            Self::Edit => None,
            Self::Shell { command } | Self::Mcp { command } => Some(command),
        }
    }
}
