//! Joins two copies of a session, each of which may have grown. Nothing here touches the disk.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use tracer_model::record::Record;
use tracer_model::trace::{self, Trace};

#[derive(Debug, PartialEq)]
pub enum Merged<T> {
    /// The other copy has nothing to add.
    Same,
    Grown(T),
    /// Each copy has steps that the other lacks.
    Diverged,
}

/// `own`, with the steps and the ending that `other` has beyond it. Texts are not compared, since
/// one copy may be redacted more.
pub fn merge_traces(own: &Value, other: &Value) -> Merged<Value> {
    let (Ok(mine), Ok(theirs)) = (Trace::deserialize(own), Trace::deserialize(other)) else {
        return Merged::Diverged;
    };
    let identity =
        |step: &trace::Step| (step.step_id.clone(), step.timestamp.clone(), step.kind.clone());
    if mine.session.started() != theirs.session.started()
        || mine.events.iter().zip(&theirs.events).any(|(a, b)| identity(a) != identity(b))
    {
        return Merged::Diverged;
    }
    let progress = |trace: &Trace| {
        (trace.events.len(), trace.session.ended(), trace.session.cursor_stats.tokens())
    };
    if progress(&theirs) <= progress(&mine) || !own.is_object() || !own["session"].is_object() {
        return Merged::Same;
    }
    let steps = |trace: &Value| trace["events"].as_array().cloned().unwrap_or_default().into_iter();
    let mut grown = own.clone();
    grown["events"] = steps(own).chain(steps(other).skip(mine.events.len())).collect();
    let ending: &[&str] = if theirs.session.ended() > mine.session.ended() {
        &["ended_at", "ended_us", "outcome"]
    } else {
        &[]
    };
    let has_usage = theirs.session.cursor_stats.tokens() >= mine.session.cursor_stats.tokens();
    for name in ending.iter().chain(has_usage.then_some(&"cursor_stats")) {
        grown["session"][name] = other["session"][name].clone();
    }
    Merged::Grown(grown)
}

/// The records of both as a journal's bytes, if `other` adds any or tells more of one.
pub fn merge_records(own: &[Record], other: &[Record]) -> Option<Vec<u8>> {
    let filled = |record: &Record| {
        let fields = serde_json::json!(record);
        fields
            .as_object()
            .map_or(0, |fields| fields.values().filter(|value| !value.is_null()).count())
    };
    let mut records: Vec<&Record> = own.iter().collect();
    let mut places: HashMap<&str, usize> =
        own.iter().enumerate().map(|(place, record)| (&*record.id, place)).collect();
    let mut has_grown = false;
    for record in other {
        let place = *places.entry(&record.id).or_insert(records.len());
        match records.get_mut(place) {
            None => records.push(record),
            Some(twin) if twin.action != record.action && filled(record) > filled(twin) => {
                *twin = record
            }
            Some(_) => continue,
        }
        has_grown = true;
    }
    records.sort_by_key(|record| record.at);
    let line =
        |record: &&Record| (serde_json::to_string(record).unwrap_or_default() + "\n").into_bytes();
    has_grown.then(|| records.iter().flat_map(line).collect())
}

/// The file among `names` that is the same trace. Its name starts with its time, and goes on with
/// a slug that redaction may have changed.
pub fn same_trace<'n>(
    name: &str,
    mut names: impl Iterator<Item = &'n str> + Clone,
) -> Option<&'n str> {
    names
        .clone()
        .find(|other| *other == name)
        .or_else(|| names.find(|other| other.get(..7) == name.get(..7)))
}
