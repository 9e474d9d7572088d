//! The rules that Cursor holds its config files to.

use std::path::Path;

use serde_json::Value;

use crate::setup::Fault;

const EVENTS: &str = "sessionStart sessionEnd beforeSubmitPrompt preToolUse postToolUse postToolUseFailure \
                      beforeReadFile beforeTabFileRead afterFileEdit afterTabFileEdit beforeShellExecution \
                      afterShellExecution beforeMCPExecution afterMCPExecution afterAgentThought \
                      afterAgentResponse subagentStart subagentStop preCompact stop workspaceOpen";

pub(super) fn is_event(name: &str) -> bool {
    EVENTS.split(' ').any(|event| event == name)
}

pub(super) fn rule_fault(_file: &Path, rule: &str) -> Option<Fault> {
    let mut front_matter = rule.lines().skip(1).take_while(|line| line.trim() != "---");
    let always = rule.starts_with("---")
        && front_matter.any(|line| line.replace(' ', "").trim() == "alwaysApply:true");
    (!always).then(|| Fault {
        problem: "it is not applied to every chat".into(),
        fix: "put `alwaysApply: true` in its front matter",
    })
}

/// One mistake makes Cursor ignore the whole of `hooks.json`, without a word on the screen.
pub(super) fn hooks_fault(file: &Value) -> Option<Fault> {
    let mut faults = Vec::new();
    if !is_counting_number(&file["version"]) {
        faults.push("\"version\" must be 1".to_owned());
    }
    for (event, entries) in file["hooks"].as_object().into_iter().flatten() {
        if !is_event(event) {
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
    (!faults.is_empty())
        .then(|| Fault { problem: faults.join("; "), fix: "correct or remove that" })
}

/// Cursor's command line cuts out comments, even inside strings, and then parses strictly.
pub(super) fn fault_for_the_cli(text: &str) -> Option<Fault> {
    let comments = regex_lite::Regex::new(r"//[^\r\n]*|(?s:/\*.*?\*/)").ok()?;
    let error = serde_json::from_str::<Value>(&comments.replace_all(text, "")).err()?;
    Some(match error.to_string().starts_with("trailing comma") {
        true => Fault {
            problem: "it has a trailing comma, which Cursor's CLI cannot read".into(),
            fix: "remove that comma",
        },
        false => Fault {
            problem: "Cursor's CLI takes the // of a URL, or a /* in a string, for a comment, and cannot read the rest".into(),
            fix: r"write each such slash as \/, or move the command into a script",
        },
    })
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
