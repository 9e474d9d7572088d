//! From the bytes on a hook's input to the workspaces that record them.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use tracer_hosts::{Observation, Unrecognised};
use tracer_model::Timestamp;
use tracer_store::{Search, recording_disabled};

use crate::workspaces::Workspaces;
use crate::{input, observe};

/// The hook's watchdog ends it after four seconds, and by then a gap must have been recorded.
const TIME_FOR_SWEEPS: Duration = Duration::from_millis(3300);

/// Records the first payload on `input`. What cannot be recorded is counted for `tracer doctor`.
pub fn capture(input: impl Read, root_flag: Option<&Path>, at: Timestamp) {
    let deadline = Instant::now() + TIME_FOR_SWEEPS;
    // Read even when disabled: the host may take a closed pipe for a failure.
    let observation = read(input, at);
    match observation {
        _ if recording_disabled() => tracing::debug!("TRACER_DISABLE is set"),
        Ok(observation) => record(&observation, root_flag, deadline),
        Err(cause) => count_dropped(cause, root_flag, at),
    }
}

fn read(input: impl Read, at: Timestamp) -> Result<Observation, &'static str> {
    let payload = input::first_value(input)?;
    if payload["hook_event_name"].as_str().is_none_or(str::is_empty) {
        return Err("a payload had no hook_event_name");
    }
    tracer_hosts::observe(payload, at)
        .map_err(|Unrecognised| "a payload came from an agent that tracer does not know")
}

fn record(observation: &Observation, root_flag: Option<&Path>, deadline: Instant) {
    let Observation { host, source, events, .. } = observation;
    tracing::debug!(host = host.id(), event = ?tracer_model::text::excerpt(&source.event_name, 60), actions = events.len(), "payload");
    if events.is_empty() {
        return;
    }
    let Some(workspaces) = Workspaces::find(source, root_flag) else {
        return tracing::debug!("the payload names no project");
    };
    events.iter().for_each(|event| observe::observe(observation, event, &workspaces, deadline));
}

/// Counts a payload that was lost before its workspace was known.
pub fn count_dropped(cause: &str, root_flag: Option<&Path>, at: Timestamp) {
    let workspace =
        Search::new(root_flag).with_host_folders(&tracer_hosts::project_folders()).find();
    if let Some(workspace) = workspace.ok().filter(|_| !recording_disabled()) {
        workspace.store().count_dropped(cause, at);
    }
}
