//! Claude Code's hook payloads, and the transcript that holds its usage.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use tracer_store::journal::{Report, Tokens, TranscriptPlace};
use tracer_store::json;

use crate::event::{Event, Payload, Replacement, Source, TurnEnd, Write};
use crate::mcp::McpCall;

/// Cursor also runs the hooks in Claude Code's files, but sends them its own payload.
pub fn sent(payload: Payload) -> bool {
    let name = payload.text("hook_event_name").unwrap_or_default();
    payload.0["cursor_version"].is_null()
        && name.starts_with(|first: char| first.is_ascii_uppercase())
}

pub fn parse(payload: Payload) -> (Source, Vec<Event>) {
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

#[derive(Default)]
pub struct Counted {
    pub model: Option<String>,
    pub tokens: Tokens,
    pub place: TranscriptPlace,
}

/// Counts the usage after `from`. The file can lag behind the hook, and what is late is counted
/// with the next turn. Without `from`, only the last turn counts: tracer did not see the others.
pub fn count_usage(transcript: &Path, from: Option<&TranscriptPlace>) -> Option<Counted> {
    let size = transcript.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let from = from.filter(|from| from.offset <= size);
    let mut place = from.cloned().unwrap_or_default();
    let mut reader = BufReader::new(File::open(transcript).ok()?);
    reader.seek(SeekFrom::Start(place.offset)).ok()?;
    let mut messages: Vec<(String, [u64; 4])> = Vec::new();
    let (mut model, mut line) = (None, Vec::new());
    while reader.read_until(b'\n', &mut line).ok()? > 0 {
        let parsed = json::parse(&tracer_store::text::decode(&line));
        if parsed.is_err() && !line.ends_with(b"\n") {
            break;
        }
        place.offset += line.len() as u64;
        line.clear();
        let Ok(entry) = parsed else { continue };
        let (entry, message) = (Payload(&entry), Payload(&entry["message"]));
        let usage = message.get("usage");
        match (entry.text("type"), message.text("id")) {
            (Some("user"), _) if from.is_none() && is_prompt(entry) => messages.clear(),
            (Some("assistant"), Some(id))
                if usage.0.is_object() && place.message.as_deref() != Some(id) =>
            {
                let fields = [
                    "input_tokens",
                    "output_tokens",
                    "cache_read_input_tokens",
                    "cache_creation_input_tokens",
                ];
                // One message spans several lines, and the last has its final count.
                messages.retain(|(earlier, _)| earlier != id);
                messages.push((id.into(), fields.map(|field| usage.count(field).unwrap_or(0))));
                model = message.owned("model").filter(|name| !name.starts_with('<')).or(model);
            }
            _ => {}
        }
    }
    let sum = |fields: &[usize]| {
        let counts =
            messages.iter().flat_map(|(_, counts)| fields.iter().map(|field| counts[*field]));
        counts.reduce(u64::saturating_add)
    };
    // Unlike Cursor's, Claude Code's input count leaves the cache out.
    let tokens = Tokens {
        tokens_in: sum(&[0, 2, 3]),
        tokens_out: sum(&[1]),
        cache_read: sum(&[2]),
        cache_write: sum(&[3]),
    };
    place.message = messages.pop().map(|(id, _)| id).or(place.message);
    Some(Counted { model, tokens, place })
}

/// Tool results are stored as the user's lines too.
fn is_prompt(entry: Payload) -> bool {
    let is_result = |block: Payload| block.text("type") == Some("tool_result");
    !entry.is_true("isMeta") && !entry.get("message").items("content").any(is_result)
}
