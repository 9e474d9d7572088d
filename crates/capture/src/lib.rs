//! Turns an editor's hook payloads into journal records and lines of the MCP audit log.
//!
//! This runs after every action of the agent, which waits for it. So it starts no runtime and no
//! child process, and nothing it does grows with the store.

mod audit_log;
mod claude;
mod cursor;
mod edit;
mod event;
mod excerpts;
mod input;
mod mcp;
mod observe;
mod places;
mod transcript;
mod turn_end;

use std::io::Read;
use std::path::Path;

use serde_json::Value;
use tracer_store::{Search, recording_disabled};

use crate::event::Payload;
use crate::places::Places;

/// Records the first payload on `input`. What cannot be recorded is counted for `tracer doctor`.
pub fn capture(input: impl Read, root_flag: Option<&Path>) {
    // Read even when disabled: the editor may take a closed pipe for a failure.
    let json = input::first_value(input);
    if recording_disabled() {
        return;
    }
    match json {
        Ok(json) => record(&json, root_flag),
        Err(cause) => count_dropped(cause, root_flag),
    }
}

fn record(json: &Value, root_flag: Option<&Path>) {
    let payload = Payload(json);
    if payload.text("hook_event_name").is_none() {
        return count_dropped("a payload had no hook_event_name", root_flag);
    }
    // Environment variables leak into child processes, so only the payload can tell the host.
    let (source, events) =
        if claude::sent(payload) { claude::parse(payload) } else { cursor::parse(payload) };
    if events.is_empty() {
        return;
    }
    let Some(places) = Places::find(&source, root_flag) else { return };
    for event in &events {
        observe::observe(&source, event, &places);
    }
}

/// Counts a payload that was lost before its workspace was known.
pub fn count_dropped(cause: &str, root_flag: Option<&Path>) {
    let workspace = Search::new(root_flag).with_host_variables().find();
    if let Some(workspace) = workspace.ok().filter(|_| !recording_disabled()) {
        workspace.store().count_dropped(cause);
    }
}
