//! What Claude Code's payloads mean.

use tracer_model::Report;

use super::payload::{PatchHunk, Payload, ToolInput, ToolResponse};
use crate::field::{self, digest};
use crate::mcp_call::McpCall;
use crate::observation::{Event, Replacement, Shell, Source, TurnEnd, Write};

pub(super) fn read(payload: Payload) -> (Source, Vec<Event>) {
    let Payload { tool_use_id, prompt_id, agent_id, last_assistant_message, .. } = &payload;
    let name = payload.hook_event_name.owned().unwrap_or_default();
    let source = Source {
        event_name: name.clone(),
        conversation: payload.session_id.owned(),
        subagent: agent_id.get().is_some() && !name.starts_with("Subagent"),
        roots: Vec::new(),
        folder: payload.cwd.owned(),
        report: Report::Only,
        digest: digest((&name, tool_use_id, prompt_id, agent_id, last_assistant_message)),
        identified: tool_use_id.get().is_some(),
    };
    let event = match &*name {
        "UserPromptSubmit" => Some(Event::Prompt(payload.prompt.0.unwrap_or_default())),
        "PreToolUse" => Some(Event::BeforeCall {
            command: field::object::<ToolInput>(payload.tool_input).command.owned(),
        }),
        "PostToolUse" => tool_event(payload, false),
        "PostToolUseFailure" => tool_event(payload, true),
        "SubagentStart" | "SubagentStop" => Some(Event::Subagent {
            agent_type: payload.agent_type.owned(),
            task: None,
            status: (name == "SubagentStop").then(|| "ended".into()),
        }),
        "PreCompact" => Some(Event::Compaction(payload.trigger.owned())),
        "Stop" => Some(Event::TurnEnd(TurnEnd {
            transcript: payload.transcript_path.owned(),
            ..TurnEnd::default()
        })),
        _ => None,
    };
    (source, Vec::from_iter(event))
}

fn tool_event(payload: Payload, failed: bool) -> Option<Event> {
    let tool = payload.tool_name.get()?;
    if let Some((server, tool)) = tool.strip_prefix("mcp__").and_then(|name| name.split_once("__"))
    {
        let call = McpCall::new(tool, payload.tool_input, payload.tool_response, failed);
        return Some(Event::Mcp(McpCall {
            server: Some(server.into()),
            duration_ms: payload.duration_ms.0,
            ..call
        }));
    }
    let (input, response): (ToolInput, ToolResponse) =
        (field::object(payload.tool_input), field::object(payload.tool_response));
    let path = input.file_path.owned().or(input.notebook_path.owned());
    match tool {
        "Bash" | "PowerShell" => {
            let in_background =
                input.run_in_background.is_true() || response.background_task_id.is_some();
            let unfinished =
                in_background || payload.is_interrupt.is_true() || response.interrupted.is_true();
            Some(Event::Shell(Shell {
                command: input.command.owned()?,
                ok: (!unfinished).then_some(!failed),
                duration: field::milliseconds(&payload.duration_ms),
                in_background,
                output: field::joined([&response.stdout, &response.stderr, &payload.error]),
            }))
        }
        _ if failed => None,
        "Read" => path.map(Event::Read),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Some(Event::Write(Write {
            path: path?,
            content: input.content.0,
            replacements: response
                .structured_patch
                .as_deref()
                .and_then(changed_runs)
                .or_else(|| input.edits.replacements()),
            created: response.kind.is("create"),
            original: response.original_file.0,
            moved_from: None,
        })),
        _ => None,
    }
}

/// The runs of changed lines in a patch, without their context.
fn changed_runs(patch: &[PatchHunk]) -> Option<Vec<Replacement>> {
    let mut runs: Vec<Replacement> = Vec::new();
    for hunk in patch {
        let mut line = usize::try_from(hunk.new_start.0?).ok()?.saturating_sub(1);
        let mut in_run = false;
        for text in &hunk.lines {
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
