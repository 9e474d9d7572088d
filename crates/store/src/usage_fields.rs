//! Writes usage into a trace's `cursor_stats`. It edits the raw JSON, so that fields which tracer
//! does not know survive.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tracer_model::usage::{Stats, Usage};

pub(crate) fn declare(stats: &mut Map<String, Value>, usage: &Usage) {
    let old = typed(stats);
    for (name, value) in usage.fields().into_iter().filter(|(_, value)| !value.is_null()) {
        if old.is_measured(name) {
            set_within(stats, "declared", name, value);
        } else {
            stats.insert(name.into(), value);
        }
    }
}

/// Sets one conversation's share. Doing so twice changes nothing, so no turn is counted twice.
pub(crate) fn measure(stats: &mut Map<String, Value>, journal: &str, usage: &Usage) {
    let old = typed(stats);
    let mut shares = old.by_conversation.clone();
    shares.insert(journal.into(), usage.clone());
    let mut total = Usage::total(shares.values());
    total.model = usage.model.clone().or(total.model);
    let mut measured = Vec::new();
    for (name, value) in total.fields() {
        if !value.is_null() {
            measured.push(name);
            let replaced = stats.insert(name.into(), value).filter(|value| !value.is_null());
            if let Some(declared) = replaced.filter(|_| !old.is_measured(name)) {
                set_within(stats, "declared", name, declared);
            }
        } else if old.is_measured(name) {
            stats.insert(name.into(), old.declared.get(name).cloned().unwrap_or_default());
        }
    }
    stats.insert("measured".into(), json!(measured));
    set_within(stats, "by_conversation", journal, json!(usage));
}

fn typed(stats: &Map<String, Value>) -> Stats {
    Stats::deserialize(stats).unwrap_or_default()
}

pub(crate) fn set_within(object: &mut Map<String, Value>, outer: &str, name: &str, value: Value) {
    match object.get_mut(outer) {
        Some(Value::Object(inner)) => inner.insert(name.into(), value),
        _ => object.insert(outer.into(), json!({ name: value })),
    };
}
