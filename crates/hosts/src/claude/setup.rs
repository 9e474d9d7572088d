//! Claude Code's config files.

use crate::host::{HookEvent, Setup};

pub(super) const SETUP: Setup = Setup {
    server_file: ".mcp.json",
    // The project is named in the environment.
    server_arguments: &["mcp"],
    hooks_file: ".claude/settings.json",
    hooks_version: None,
    events: &[
        HookEvent::new("UserPromptSubmit", None),
        // A hook that prints `{}` here has no say in the call.
        HookEvent { is_needed: false, ..HookEvent::new("PreToolUse", Some("Bash|PowerShell")) },
        HookEvent::new("PostToolUse", Some("*")),
        HookEvent::new("PostToolUseFailure", Some("*")),
        HookEvent::new("SubagentStop", None),
        HookEvent::new("PreCompact", None),
        HookEvent::new("Stop", None),
    ],
    rule: None,
    next_steps: &[
        "Start Claude Code in this folder, and approve the cursor-session-tracer server.",
        "Give it a task that changes several files, then run `tracer render`. If nothing is recorded, run `tracer doctor`.",
    ],
};
