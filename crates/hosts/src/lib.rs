//! A *host* is the program that runs an agent. Each has one folder here, with its payloads, its
//! config files, its checks for `doctor` and its transcript. No other crate knows a host by name.
//!
//! Nothing here writes to the store. CONTRIBUTING.md shows how to add a host.

mod claude;
mod cursor;
mod field;
mod host;
mod mcp_call;
mod observation;
mod patch;
mod registry;
mod string_edits;

pub use cursor::simulation;
pub use host::{Fault, HookEvent, Host, Rule, Setup, TranscriptUsage};
pub use mcp_call::McpCall;
pub use observation::{Event, Replacement, Shell, Source, TurnEnd, Write};
pub use registry::{
    DEFAULT, HOSTS, Observation, Unrecognised, is_hosts_own, observe, project_folders,
};
