//! The rules that Cursor holds `hooks.json` to.

use serde_json::Value;

use super::hooks::{CURSOR_EVENTS, SECTION};

const OTHER_CURSOR_EVENTS: &[&str] = &[
    "sessionStart",
    "sessionEnd",
    "preToolUse",
    "beforeReadFile",
    "beforeTabFileRead",
    "afterTabFileEdit",
    "beforeShellExecution",
    "afterShellExecution",
    "beforeMCPExecution",
    "afterAgentResponse",
    "subagentStart",
    "workspaceOpen",
];

/// What makes Cursor ignore the whole of `hooks.json`, without a word on the screen.
pub fn faults(file: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    if !is_counting_number(&file["version"]) {
        faults.push("\"version\" must be 1".to_owned());
    }
    for (event, entries) in file[SECTION].as_object().into_iter().flatten() {
        if !CURSOR_EVENTS.iter().any(|(known, _)| known == event)
            && !OTHER_CURSOR_EVENTS.contains(&&**event)
        {
            faults.push(format!("\"{event}\" is not an event that Cursor is known to have"));
        }
        match entries.as_array() {
            Some(entries) => faults.extend(
                entries
                    .iter()
                    .filter_map(fault)
                    .map(|fault| format!("an entry of \"{event}\" {fault}")),
            ),
            None => faults.push(format!("\"{event}\" must be a list")),
        }
    }
    faults
}

/// JavaScript does not tell `1.0` from `1`.
fn is_counting_number(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| number >= 1.0 && number.fract() == 0.0)
}

fn fault(entry: &Value) -> Option<&'static str> {
    let is_wrong = |name: &str, is_right: fn(&Value) -> bool| {
        entry.get(name).is_some_and(|value| !is_right(value))
    };
    let rules = [
        (
            is_wrong("type", |kind| kind == "command" || kind == "prompt"),
            "has a type other than command or prompt",
        ),
        (entry["type"] != "prompt" && !entry["command"].is_string(), "has no command"),
        (
            is_wrong("timeout", |seconds| seconds.as_f64().is_some_and(|seconds| seconds > 0.0)),
            "has a timeout that is not a number above 0",
        ),
        (
            is_wrong("matcher", |matcher| matcher.as_str().is_some_and(may_be_regex)),
            "has a matcher that is not a regular expression",
        ),
        (is_wrong("failClosed", Value::is_boolean), "has a failClosed that is not true or false"),
        (
            is_wrong("loop_limit", |limit| limit.is_null() || is_counting_number(limit)),
            "has a loop_limit that is not a number above 0",
        ),
    ];
    rules.into_iter().find_map(|(is_broken, fault)| is_broken.then_some(fault))
}

/// JavaScript's expressions have more than regex-lite's, so only a pattern without those extras
/// can be judged.
fn may_be_regex(pattern: &str) -> bool {
    pattern == "*"
        || ["(?", "\\", "{", "[^]"].iter().any(|extra| pattern.contains(extra))
        || regex_lite::Regex::new(pattern).is_ok()
}
