use serde_json::{Value, json};

use super::{checks, events, setup};
use crate::field;
use crate::host::{Fault, Host, Setup};
use crate::observation::{Event, Source};

pub(crate) struct Cursor;

impl Host for Cursor {
    fn id(&self) -> &'static str {
        "cursor"
    }

    fn name(&self) -> &'static str {
        "Cursor"
    }

    /// Copilot has some of the same event names, and is told by two fields that Cursor lacks.
    fn recognises(&self, payload: &Value) -> bool {
        let has = |field: &str| !payload[field].is_null();
        let is_own_event = payload["hook_event_name"].as_str().is_some_and(checks::is_event);
        has("cursor_version") || (is_own_event && !has("timestamp") && !has("sessionId"))
    }

    fn read(&self, payload: Value) -> (Source, Vec<Event>) {
        events::read(field::object(payload))
    }

    fn project_variables(&self) -> &'static [&'static str] {
        // Cursor also sets Claude Code's variable, which outranks its list of folders.
        &["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS"]
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".cursor/plans"]
    }

    fn setup(&self) -> &'static Setup {
        &setup::SETUP
    }

    fn hook_entry(&self, command: &str, timeout_seconds: u32) -> Value {
        json!({ "command": command, "timeout": timeout_seconds })
    }

    fn hooks_fault(&self, file: &Value) -> Option<Fault> {
        checks::hooks_fault(file)
    }

    fn probe(&self) -> Value {
        json!({ "hook_event_name": "workspaceOpen", "cursor_version": "doctor" })
    }
}
