//! Cursor's hook payloads.

use serde_json::Value;
use tracer_model::record::Tokens;
use tracer_model::{json, paths};
use tracer_store::journal::Report;

use crate::event::{Event, Payload, Source, TurnEnd, Write};
use crate::mcp::McpCall;

pub(crate) fn parse(payload: Payload) -> (Source, Vec<Event>) {
    let name = payload.text("hook_event_name").unwrap_or_default();
    let conversation = ["conversation_id", "session_id"]
        .iter()
        .find_map(|field| payload.text(field).filter(|id| *id != "unknown"));
    let parent = payload.text("transcript_path").and_then(parent_conversation);
    let digest = match name {
        // Each thought comes twice, under two generation ids.
        "afterAgentThought" => 0,
        "stop" => payload.digest(&[
            "generation_id",
            "status",
            "loop_count",
            "input_tokens",
            "output_tokens",
        ]),
        _ => payload.digest(&[
            "hook_event_name",
            "generation_id",
            "tool_use_id",
            "subagent_id",
            "duration",
        ]),
    };
    let source = Source {
        event_name: name.into(),
        subagent: parent.is_some(),
        conversation: parent.or(conversation.map(str::to_owned)),
        roots: payload
            .items("workspace_roots")
            .filter_map(|root| root.0.as_str())
            .map(Into::into)
            .collect(),
        folder: None,
        report: match name {
            "afterFileEdit" | "afterShellExecution" | "afterMCPExecution" => Report::Specific,
            "postToolUse" | "postToolUseFailure" => Report::Generic,
            _ => Report::Only,
        },
        digest,
        identified: payload.first_text(&["tool_use_id", "subagent_id"]).is_some(),
    };
    let events = match name {
        "postToolUse" => tool_events(payload, false),
        "postToolUseFailure" => tool_events(payload, true),
        _ => event(name, payload).into_iter().collect(),
    };
    (source, events)
}

/// A subagent's transcript lies in `<parent>/subagents/`, which is its only link to the parent.
fn parent_conversation(transcript: &str) -> Option<String> {
    let path = paths::tidy(transcript);
    let (parent, _) = path.split_once("/agent-transcripts/")?.1.split_once("/subagents/")?;
    Some(paths::file_name(parent).into())
}

fn event(name: &str, payload: Payload) -> Option<Event> {
    Some(match name {
        "beforeSubmitPrompt" => Event::Prompt(payload.owned("prompt").unwrap_or_default()),
        "afterAgentThought" => {
            Event::Thought { text: payload.owned("text")?, model: model(payload) }
        }
        "afterFileEdit" => Event::Write(Write {
            path: payload.owned("file_path")?,
            replacements: payload.replacements(),
            ..Write::default()
        }),
        "afterShellExecution" => Event::Shell { command: payload.owned("command")?, ok: None },
        "afterMCPExecution" => {
            Event::Mcp(McpCall::new(payload, payload.text("tool_name")?, "result_json", false))
        }
        "subagentStart" | "subagentStop" => Event::Subagent {
            agent_type: payload.owned("subagent_type"),
            task: payload.first_text(&["description", "task"]).map(Into::into),
            status: (name == "subagentStop")
                .then(|| payload.text("status").unwrap_or("ended").into()),
        },
        "preCompact" => Event::Compaction(payload.owned("trigger")),
        "stop" => Event::TurnEnd(TurnEnd {
            status: payload.owned("status"),
            model: model(payload),
            tokens: Tokens {
                tokens_in: payload.count("input_tokens"),
                tokens_out: payload.count("output_tokens"),
                cache_read: payload.count("cache_read_tokens"),
                cache_write: payload.count("cache_write_tokens"),
            },
            transcript: None,
        }),
        _ => return None,
    })
}

/// Under Auto, Cursor writes a placeholder where the model's name belongs.
fn model(payload: Payload) -> Option<String> {
    let mut names = ["model", "model_id"].into_iter().filter_map(|field| payload.text(field));
    names.find(|name| !matches!(*name, "default" | "unknown" | "auto")).map(Into::into)
}

fn tool_events(payload: Payload, failed: bool) -> Vec<Event> {
    let tool = payload.text("tool_name").unwrap_or_default();
    if let Some(tool) = tool.strip_prefix("MCP:") {
        return vec![Event::Mcp(McpCall::new(payload, tool, "tool_output", failed))];
    }
    let (input, output) =
        (json::unquoted(&payload.0["tool_input"]), json::unquoted(&payload.0["tool_output"]));
    let (input, output) = (Payload(&input), Payload(&output));
    let path =
        input.first_text(&["file_path", "path"]).or(output.text("file_path")).map(str::to_owned);
    let event = match tool {
        "Shell" => shell(payload, input, output, failed),
        _ if failed || output.0["success"] == false || output.0["deleted"] == false => None,
        "Read" => path.map(Event::Read),
        "Delete" => path.map(Event::Delete),
        "ApplyPatch" if path.is_none() => return patched_files(input.0),
        "Write" | "StrReplace" | "Edit" | "ApplyPatch" => path.map(|path| {
            let content = ["content", "contents"].iter().find_map(|name| input.0[name].as_str());
            let content = content.filter(|_| tool == "Write").map(Into::into);
            Event::Write(Write {
                path,
                content,
                replacements: input.replacements(),
                created: false,
            })
        }),
        _ => None,
    };
    event.into_iter().collect()
}

fn shell(payload: Payload, input: Payload, output: Payload, failed: bool) -> Option<Event> {
    let ok = match failed {
        // The user refused it, so it never ran.
        true if payload.text("failure_type") == Some("permission_denied") => return None,
        true => (!payload.is_true("is_interrupt")).then_some(false),
        false if !output.0["shell_id"].is_null() => None,
        false => Some(output.0["exitCode"].as_i64().is_none_or(|code| code == 0)),
    };
    Some(Event::Shell { command: input.owned("command")?, ok })
}

fn patched_files(input: &Value) -> Vec<Event> {
    let fields = input.as_object().into_iter().flat_map(|object| object.values());
    let lines = [input].into_iter().chain(fields).filter_map(Value::as_str).flat_map(str::lines);
    let event = |line: &str| match line.strip_prefix("*** ")?.split_once(" File: ")? {
        ("Delete", path) => Some(Event::Delete(path.into())),
        (verb, path) => Some(Event::Write(Write {
            path: path.into(),
            created: verb == "Add",
            ..Write::default()
        })),
    };
    lines.filter_map(event).collect()
}
