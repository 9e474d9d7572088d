//! Cursor's config files.

use super::checks;
use crate::host::{HookEvent, Rule, Setup};

pub(super) const SETUP: Setup = Setup {
    server_file: ".cursor/mcp.json",
    server_arguments: &["mcp", "--root", "${workspaceFolder}"],
    hooks_file: ".cursor/hooks.json",
    hooks_version: Some(1),
    // `afterFileEdit` adds the hunks to `postToolUse`, and `afterMCPExecution` the server's name.
    events: &[
        HookEvent::new("beforeSubmitPrompt", None),
        HookEvent::new("afterAgentThought", None),
        HookEvent::new("afterFileEdit", None),
        HookEvent::new("afterMCPExecution", None),
        HookEvent::new(
            "postToolUse",
            Some("^(Read|Write|StrReplace|Edit|ApplyPatch|Delete|Shell|MCP:.*)$"),
        ),
        HookEvent::new("postToolUseFailure", Some("^(Shell|MCP:.*)$")),
        HookEvent::new("subagentStop", None),
        HookEvent::new("preCompact", None),
        HookEvent::new("stop", None),
    ],
    rule: Some(Rule {
        file: ".cursor/rules/session_trace.mdc",
        text: include_str!("session_trace.mdc"),
        former_texts: &[include_str!("rule-0.1.0.mdc")],
        fault: checks::rule_fault,
    }),
    next_steps: &[
        "Open this folder in Cursor and trust it: hooks run only in a trusted workspace.",
        "In Cursor's settings, under MCP, enable cursor-session-tracer. Allow its tools, or the agent will ask at each step.",
        "Give the agent a task that changes several files, then run `tracer render`. If nothing is recorded, run `tracer doctor`.",
    ],
};
