//! A trace on its way from one store to another. It is held as raw JSON, so that the fields of a
//! later release arrive as they were sent.

use std::path::Path;

use serde_json::{Value, json};
use tracer_model::trace::{Step, Trace};

use crate::error::{Error, Result};
use crate::trace_file;

#[derive(Debug, PartialEq)]
pub enum Merged {
    /// The other copy has nothing to add.
    Same,
    Grown,
    /// Each copy has steps that the other lacks.
    Diverged,
}

#[derive(Clone, Debug)]
pub struct StoredTrace {
    trace: Trace,
    /// An object whose `session` is an object.
    whole: Value,
}

impl From<Trace> for StoredTrace {
    fn from(trace: Trace) -> Self {
        Self { whole: json!(trace), trace }
    }
}

impl StoredTrace {
    /// `path` is for the error only.
    pub fn parse(path: &Path, json: &str) -> Result<Self> {
        let trace = trace_file::parse(path, json)?;
        // serde would also read a list as a struct.
        let whole = serde_json::from_str(json).ok().filter(|it: &Value| it["session"].is_object());
        let damaged =
            || Error::Damaged { path: path.into(), problem: "it is not an object".into() };
        Ok(Self { trace, whole: whole.ok_or_else(damaged)? })
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub(crate) fn into_json(self) -> Value {
        self.whole
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        format!("{:#}\n", self.whole).into_bytes()
    }

    /// Takes over the steps, the ending and the usage that `other` has beyond this copy. Texts are
    /// not compared, since one copy may be redacted more.
    pub fn merge(&mut self, other: &Self) -> Merged {
        let (mine, theirs) = (&self.trace, &other.trace);
        let is_same = |(a, b): (&Step, &Step)| {
            (&a.step_id, &a.timestamp, &a.kind) == (&b.step_id, &b.timestamp, &b.kind)
        };
        if mine.session.started() != theirs.session.started()
            || !mine.events.iter().zip(&theirs.events).all(is_same)
        {
            return Merged::Diverged;
        }
        let tokens = |trace: &Trace| trace.session.cursor_stats.tokens();
        let progress = |trace: &Trace| (trace.events.len(), trace.session.ended(), tokens(trace));
        if progress(theirs) <= progress(mine) {
            return Merged::Same;
        }
        let (whole, header) = (&mut self.whole, &other.whole["session"]);
        let steps = |trace: &Value| trace["events"].as_array().cloned().unwrap_or_default();
        let new_steps = steps(&other.whole).into_iter().skip(mine.events.len());
        whole["events"] = steps(whole).into_iter().chain(new_steps).collect();
        if theirs.session.ended() > mine.session.ended() {
            for name in ["ended_at", "ended_us", "outcome"] {
                whole["session"][name] = header[name].clone();
            }
        }
        if tokens(theirs) >= tokens(mine) {
            let stats = &mut whole["session"]["cursor_stats"];
            let own_stats = std::mem::replace(stats, header["cursor_stats"].clone());
            add_missing(stats, &own_stats);
        }
        add_missing(&mut whole["session"], header);
        add_missing(whole, &other.whole);
        if let Ok(trace) = serde::Deserialize::deserialize(&*whole) {
            self.trace = trace;
        }
        Merged::Grown
    }
}

fn add_missing(to: &mut Value, from: &Value) {
    if let (Value::Object(to), Value::Object(from)) = (to, from) {
        for (name, value) in from {
            to.entry(name).or_insert_with(|| value.clone());
        }
    }
}

/// The file among `names` that is the same trace. Its name starts with its time, and goes on with
/// a slug that redaction may have changed.
pub fn same_trace<'n>(
    name: &str,
    mut names: impl Iterator<Item = &'n str> + Clone,
) -> Option<&'n str> {
    let exact = names.clone().find(|other| *other == name);
    exact.or_else(|| names.find(|other| other.get(..7) == name.get(..7)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(header: Value, step_ids: &[&str]) -> StoredTrace {
        let events: Vec<_> =
            step_ids.iter().map(|id| json!({ "step_id": id, "mood": id })).collect();
        let json = json!({ "session": header, "events": events }).to_string();
        StoredTrace::parse(Path::new("it"), &json).unwrap()
    }

    #[test]
    fn a_longer_copy_adds_its_steps_and_its_end_and_no_field_is_lost() {
        let ended_at = "2026-05-09T15:00:00Z";
        let mut own = stored(json!({ "task": "ACME-1", "cursor_stats": { "mine": 1 } }), &["a"]);
        let header = json!({
            "task": "[REDACTED]", "ended_at": ended_at, "outcome": "partial", "follows": "b",
            "cursor_stats": { "tokens_in": 5 },
        });
        assert_eq!(own.merge(&stored(header, &["a", "b"])), Merged::Grown);
        let header = json!({
            "task": "ACME-1", "ended_at": ended_at, "ended_us": null, "outcome": "partial", "follows": "b",
            "cursor_stats": { "tokens_in": 5, "mine": 1 },
        });
        assert_eq!(own.whole, stored(header, &["a", "b"]).whole);
        assert_eq!(own.trace().events.len(), 2);
    }

    #[test]
    fn a_shorter_copy_adds_nothing_and_another_history_is_refused() {
        let mut own = stored(json!({}), &["a", "b"]);
        assert_eq!(own.merge(&stored(json!({}), &["a"])), Merged::Same);
        assert_eq!(own.merge(&stored(json!({}), &["a", "c", "d"])), Merged::Diverged);
        assert_eq!(own.whole, stored(json!({}), &["a", "b"]).whole);
    }
}
