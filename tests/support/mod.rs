mod chat;
mod claude;
mod project;
mod server;

pub use chat::Chat;
pub use claude::Claude;
pub use project::{Project, Run, TRACER, files_below};
pub use server::Server;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(20260509),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

/// One field of each item in a JSON list, as text.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

/// A step as the Python original wrote it.
pub fn old_step(number: usize, parent: Option<&str>, kind: &str, reason: &str) -> Value {
    json!({
        "step_id": format!("step_{number:03}"), "parent_step_id": parent, "type": kind,
        "timestamp": "2026-05-09T14:32:18Z", "reason": reason,
        "files_read": [], "files_modified": [], "files_created": [], "files_deleted": [], "notes": "",
    })
}

/// A trace as the Python original wrote it.
pub fn old_trace(id: &str, steps: Vec<Value>) -> Value {
    json!({
        "session": {
            "session_id": id, "slug": "refactor_auth_clients", "task": "Refactor auth clients",
            "started_at": "2026-05-09T14:32:01Z", "ended_at": "2026-05-09T15:14:32Z", "outcome": "completed",
            "repo_snapshot": [],
            "cursor_stats": { "model": null, "tool_call_count": steps.len(), "tokens_in": 0, "tokens_out": 0, "cost_usd": null },
        },
        "events": steps,
    })
}

/// Each step follows from the one before it.
pub fn old_chain(length: usize) -> Vec<Value> {
    let parent = |number: usize| (number > 1).then(|| format!("step_{:03}", number - 1));
    (1..=length)
        .map(|number| old_step(number, parent(number).as_deref(), "decision", "Go on"))
        .collect()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Text without its wrapping.
pub fn flowed(text: &str) -> String {
    text.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(flowed(text).contains(&flowed(part)), "{part:?} is not in:\n{text}");
}
