use std::path::Path;

use serde_json::{Value, json};
use tracer_model::paths;
use tracer_model::record::TranscriptPosition;

use super::{events, setup, transcript};
use crate::field;
use crate::host::{Fault, Host, Setup, TranscriptUsage};
use crate::observation::{Event, Source};

const EVENTS: &str = "SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure \
                      PermissionRequest Notification SubagentStart SubagentStop PreCompact Stop";
/// Other hosts borrow the names of Claude Code's events. Each sends one of these fields: Cursor its
/// version, Codex a turn's id, and Copilot and Gemini a time.
const FOREIGN_FIELDS: [&str; 4] = ["cursor_version", "turn_id", "timestamp", "tool_result"];

pub(crate) struct Claude;

impl Host for Claude {
    fn id(&self) -> &'static str {
        "claude"
    }

    fn name(&self) -> &'static str {
        "Claude Code"
    }

    /// `prompt_id` is Claude Code's alone, but older versions do not send it.
    fn recognises(&self, payload: &Value) -> bool {
        let has = |field: &str| !payload[field].is_null();
        let is_own_event = EVENTS.split(' ').any(|event| payload["hook_event_name"] == event);
        // Codex has no turn at the start and the end of a session.
        let transcript = payload["transcript_path"].as_str().map(paths::tidy).unwrap_or_default();
        let is_foreign = FOREIGN_FIELDS.into_iter().any(has)
            || paths::file_name(&transcript).starts_with("rollout-");
        (has("prompt_id") && !has("cursor_version")) || (is_own_event && !is_foreign)
    }

    fn read(&self, payload: Value) -> (Source, Vec<Event>) {
        events::read(field::object(payload))
    }

    fn usage(&self, file: &Path, from: Option<&TranscriptPosition>) -> Option<TranscriptUsage> {
        transcript::usage(file, from)
    }

    fn project_variables(&self) -> &'static [&'static str] {
        &["CLAUDE_PROJECT_DIR"]
    }

    fn setup(&self) -> &'static Setup {
        &setup::SETUP
    }

    fn hook_entry(&self, command: &str, timeout_seconds: u32) -> Value {
        json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout_seconds }] })
    }

    fn hooks_fault(&self, file: &Value) -> Option<Fault> {
        (file["disableAllHooks"] == true).then(|| Fault {
            problem: "it sets disableAllHooks".into(),
            fix: "remove that setting",
        })
    }

    fn probe(&self) -> Value {
        json!({ "hook_event_name": "SessionEnd" })
    }
}
