//! Several hosts have borrowed the names of Claude Code's events. Their other fields tell them apart.

use serde_json::Value;
use tracer_model::paths;
use tracer_model::text::is_among;

const SHARED_EVENTS: &str = "SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure \
                             PermissionRequest Notification SubagentStart SubagentStop PreCompact PostCompact \
                             Stop StopFailure";

#[derive(PartialEq, Eq)]
pub(crate) enum Dialect {
    Claude,
    Codex,
    Copilot,
    Gemini,
}

/// `None` for an event of another name, and for Cursor's, which also runs Claude Code's hooks.
pub(crate) fn of(payload: &Value) -> Option<Dialect> {
    let has = |field: &str| !payload[field].is_null();
    let event = payload["hook_event_name"].as_str().filter(|_| !has("cursor_version"))?;
    let transcript = payload["transcript_path"].as_str().map(paths::tidy).unwrap_or_default();
    Some(match () {
        // Older versions do not send it.
        () if has("prompt_id") => Dialect::Claude,
        () if !is_among(SHARED_EVENTS, event) => return None,
        // There is no turn at the start and the end of a session.
        () if has("turn_id") || paths::file_name(&transcript).starts_with("rollout-") => {
            Dialect::Codex
        }
        () if has("timestamp") && transcript.contains("/chats/") => Dialect::Gemini,
        () if has("timestamp") || has("tool_result") => Dialect::Copilot,
        () => Dialect::Claude,
    })
}
