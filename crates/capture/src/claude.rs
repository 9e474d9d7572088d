//! Claude Code's hook payloads.

use tracer_store::journal::Report;

use crate::event::{Event, Payload, Replacement, Source, TurnEnd, Write};
use crate::mcp::McpCall;

/// Cursor also runs the hooks in Claude Code's files, but sends them its own payload.
pub(crate) fn sent(payload: Payload) -> bool {
    let name = payload.text("hook_event_name").unwrap_or_default();
    payload.0["cursor_version"].is_null()
        && name.starts_with(|first: char| first.is_ascii_uppercase())
}

pub(crate) fn parse(payload: Payload) -> (Source, Vec<Event>) {
    let name = payload.text("hook_event_name").unwrap_or_default();
    let source = Source {
        event_name: name.into(),
        conversation: payload.owned("session_id"),
        subagent: payload.text("agent_id").is_some() && !name.starts_with("Subagent"),
        roots: Vec::new(),
        folder: payload.owned("cwd"),
        report: Report::Only,
        digest: payload.digest(&[
            "hook_event_name",
            "tool_use_id",
            "prompt_id",
            "agent_id",
            "last_assistant_message",
        ]),
        identified: payload.text("tool_use_id").is_some(),
    };
    let event = match name {
        "UserPromptSubmit" => Some(Event::Prompt(payload.owned("prompt").unwrap_or_default())),
        "PostToolUse" => tool_event(payload, false),
        "PostToolUseFailure" => tool_event(payload, true),
        "SubagentStart" | "SubagentStop" => Some(Event::Subagent {
            agent_type: payload.owned("agent_type"),
            task: None,
            status: (name == "SubagentStop").then(|| "ended".into()),
        }),
        "PreCompact" => Some(Event::Compaction(payload.owned("trigger"))),
        "Stop" => Some(Event::TurnEnd(TurnEnd {
            transcript: payload.owned("transcript_path"),
            ..TurnEnd::default()
        })),
        _ => None,
    };
    (source, event.into_iter().collect())
}

fn tool_event(payload: Payload, failed: bool) -> Option<Event> {
    let tool = payload.text("tool_name")?;
    if let Some((server, tool)) = tool.strip_prefix("mcp__").and_then(|name| name.split_once("__"))
    {
        let call = McpCall::new(payload, tool, "tool_response", failed);
        return Some(Event::Mcp(McpCall { server: Some(server.into()), ..call }));
    }
    let (input, response) = (payload.get("tool_input"), payload.get("tool_response"));
    let path = input.first_text(&["file_path", "notebook_path"]).map(str::to_owned);
    match tool {
        "Bash" | "PowerShell" => {
            let unfinished = payload.is_true("is_interrupt")
                || response.is_true("interrupted")
                || input.is_true("run_in_background");
            Some(Event::Shell {
                command: input.owned("command")?,
                ok: (!unfinished).then_some(!failed),
            })
        }
        _ if failed => None,
        "Read" => path.map(Event::Read),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Some(Event::Write(Write {
            path: path?,
            content: input.0["content"].as_str().map(Into::into),
            replacements: patch(response).or_else(|| input.replacements()),
            created: response.text("type") == Some("create"),
        })),
        _ => None,
    }
}

/// The runs of changed lines in a `structuredPatch`, without their context.
fn patch(response: Payload) -> Option<Vec<Replacement>> {
    let mut runs: Vec<Replacement> = Vec::new();
    for hunk in response.items("structuredPatch") {
        let mut line = usize::try_from(hunk.count("newStart")?).ok()?.saturating_sub(1);
        let mut in_run = false;
        for text in hunk.items("lines").filter_map(|text| text.0.as_str()) {
            let (sign, text) = text.split_at_checked(1).unwrap_or((" ", ""));
            if matches!(sign, "+" | "-") && !std::mem::replace(&mut in_run, true) {
                runs.push(Replacement { line: Some(line), ..Replacement::default() });
            }
            match sign {
                "-" => runs.last_mut()?.old.extend([text, "\n"]),
                "+" => runs.last_mut()?.new.extend([text, "\n"]),
                "\\" => {}
                _ => in_run = false,
            }
            line = line.saturating_add(usize::from(!matches!(sign, "-" | "\\")));
        }
    }
    Some(runs).filter(|runs| !runs.is_empty())
}
