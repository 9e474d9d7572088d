//! A trace as it is written. It is held as raw JSON, so that unknown fields survive a rewrite, and
//! its steps are held already printed, so that an append does not serialise them all again.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tracer_model::kinds::State;
use tracer_model::trace::{FORMAT, Header, Step, Trace};
use tracer_model::{StepId, Timestamp, json, limits};

use crate::error::Result;
use crate::stored_trace::StoredTrace;
use crate::{disk, trace_file, usage_file};

/// The empty list of steps in the printed top level. Strings hold no raw line break, and deeper
/// keys are indented further, so this occurs exactly once.
const NO_STEPS: &str = "\n  \"events\": []";
/// Kept free, so that a trace which is full can still be ended.
const ROOM_TO_END: usize = 256 * 1024;

#[derive(Default)]
pub(crate) struct Document {
    /// The top level, with `session` and `events` as place-holders that keep their order.
    top: Map<String, Value>,
    pub header: Map<String, Value>,
    printed_steps: String,
    /// Each step id, with the position of the first step that has it.
    ids: HashMap<StepId, usize>,
    tail: Tail,
}

/// What the next step depends on.
#[derive(Clone, Default)]
struct Tail {
    step_count: usize,
    last_id: Option<StepId>,
    highest_number: u32,
    last_time: String,
}

/// A state that a document can return to.
pub(crate) struct Savepoint {
    header: Map<String, Value>,
    printed_length: usize,
    tail: Tail,
}

impl Document {
    pub(crate) fn new(header: Header) -> Self {
        Self::from_json(json!(Trace { format: Some(FORMAT), session: header, events: Vec::new() }))
    }

    /// What cannot be read as a trace is an error, so that it is never overwritten.
    pub(crate) fn load(path: &Path) -> Result<Self> {
        // A statement of its own, so that the file's text is freed before its steps are printed.
        let json = StoredTrace::parse(path, &trace_file::read_text(path)?)?.into_json();
        let mut document = Self::from_json(json);
        for measured in usage_file::read(path) {
            document.edit_stats(|stats| measured.write_into(stats));
        }
        Ok(document)
    }

    fn from_json(json: Value) -> Self {
        let mut document = Self::default();
        document.top.insert("format".into(), FORMAT.into());
        for (key, value) in into_object(json) {
            match (key.as_str(), value) {
                ("format", _) => {}
                ("session", header) => {
                    document.header = into_object(header);
                    document.top.insert(key, Value::Null);
                }
                ("events", Value::Array(steps)) => {
                    for step in &steps {
                        document.push(&Step::deserialize(step).unwrap_or_default(), step);
                    }
                    document.top.insert(key, Value::Null);
                }
                (_, value) => drop(document.top.insert(key, value)),
            }
        }
        document.top.insert("events".into(), json!([]));
        document
    }

    pub(crate) fn is_open(&self) -> bool {
        Header::deserialize(&self.header).is_ok_and(|header| header.state() == State::Open)
    }

    pub(crate) fn has_step(&self, id: &StepId) -> bool {
        self.ids.contains_key(id)
    }

    pub(crate) fn last_step(&self) -> Option<&StepId> {
        self.tail.last_id.as_ref()
    }

    /// The time, or the session's latest if the clock has stepped back.
    pub(crate) fn now(&self) -> Timestamp {
        let (now, started) =
            (Timestamp::now(), self.header.get("started_us").and_then(Value::as_i64));
        let earlier =
            started.map(Timestamp).into_iter().chain(Timestamp::parse(&self.tail.last_time));
        earlier.filter(|at| at.is_ahead_of(now)).fold(now, Timestamp::max)
    }

    pub(crate) fn savepoint(&self) -> Savepoint {
        Savepoint {
            header: self.header.clone(),
            printed_length: self.printed_steps.len(),
            tail: self.tail.clone(),
        }
    }

    pub(crate) fn roll_back(&mut self, to: Savepoint) {
        self.printed_steps.truncate(to.printed_length);
        self.ids.retain(|_, position| *position < to.tail.step_count);
        (self.header, self.tail) = (to.header, to.tail);
    }

    /// Gives the step its id and adds it.
    pub(crate) fn append(&mut self, mut step: Step) -> Result<StepId> {
        limits::STEPS.check("the session", self.tail.step_count + 1)?;
        let count = u32::try_from(self.tail.step_count).unwrap_or(u32::MAX);
        step.step_id = StepId::numbered(self.tail.highest_number.max(count).saturating_add(1));
        self.push(&step, &step);
        limits::TRACE_FILE.check("the trace file", self.printed_steps.len() + ROOM_TO_END)?;
        self.edit_stats(|stats| {
            let calls = stats.get("tool_call_count").and_then(json::whole_amount);
            stats.insert("tool_call_count".into(), calls.unwrap_or(0).saturating_add(1).into());
        });
        Ok(step.step_id)
    }

    /// `whole` is the step with the fields that tracer does not know.
    fn push(&mut self, step: &Step, whole: &impl Serialize) {
        if self.tail.step_count > 0 {
            self.printed_steps.push(',');
        }
        for line in format!("{:#}", json!(whole)).split('\n') {
            self.printed_steps.extend(["\n    ", line]);
        }
        self.ids.entry(step.step_id.clone()).or_insert(self.tail.step_count);
        self.tail = Tail {
            step_count: self.tail.step_count + 1,
            last_id: Some(step.step_id.clone()),
            highest_number: self.tail.highest_number.max(step.step_id.number().unwrap_or(0)),
            last_time: step.timestamp.clone(),
        };
    }

    pub(crate) fn edit_stats(&mut self, edit: impl FnOnce(&mut Map<String, Value>)) {
        let slot = self.header.entry("cursor_stats").or_insert(Value::Null);
        let mut stats = into_object(slot.take());
        edit(&mut stats);
        *slot = stats.into();
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let mut top = self.top.clone();
        top.insert("session".into(), self.header.clone().into());
        let printed = format!("{:#}\n", Value::Object(top));
        let closing_bracket = printed.find(NO_STEPS).map_or(0, |at| at + NO_STEPS.len() - 1);
        let (start, end) = printed.split_at(closing_bracket);
        let indent = if self.tail.step_count == 0 { "" } else { "\n  " };
        let parts = [start, &self.printed_steps, indent, end].map(str::as_bytes);
        limits::TRACE_FILE.check("the trace file", parts.iter().map(|part| part.len()).sum())?;
        disk::replace(path, &parts)
    }
}

fn into_object(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(object) => object,
        _ => Map::new(),
    }
}
