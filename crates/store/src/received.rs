//! Takes in a session that was recorded elsewhere. What is here is only ever added to.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::journal::{Journal, Record};
use crate::layout::LOCK_PATIENCE;
use crate::trace::{self, Trace};
use crate::{Error, Result, SessionId, Store, disk, limits};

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

impl Store {
    /// `day` and `name` must have been checked: they become a path.
    pub fn receive_trace(
        &self,
        day: &str,
        id: &SessionId,
        name: &str,
        other: &Value,
    ) -> Result<Merged<()>> {
        let folder = self.folder().join(day).join(id.as_str());
        if !folder.is_dir() && self.session_folder(id).is_ok() {
            return Ok(Merged::Diverged);
        }
        self.create()?;
        disk::create_folder(&folder)?;
        let _lock = Self::lock_session(&folder, LOCK_PATIENCE)?;
        let files = Self::trace_files(&folder)?;
        let own = same_trace(name, files.iter().filter_map(|file| file.file_name()?.to_str()));
        let file = folder.join(own.unwrap_or(name));
        let merged = match own {
            Some(_) => merge_traces(&read_value(&file)?, other),
            None => Merged::Grown(other.clone()),
        };
        let Merged::Grown(trace) = merged else {
            return Ok(if merged == Merged::Same { Merged::Same } else { Merged::Diverged });
        };
        let text = format!("{trace:#}\n");
        limits::TRACE_FILE.check("the trace file", text.len())?;
        self.flagging(&file, || disk::replace(&file, &[text.as_bytes()]))?;
        Ok(Merged::Grown(()))
    }

    /// Keeps a session's records of one conversation in a journal of their own, but for those that
    /// were recorded here. Returns whether any was new. `conversation` must have been checked.
    pub fn receive_records(
        &self,
        conversation: &str,
        id: &SessionId,
        other: &[Record],
    ) -> Result<bool> {
        let records = |file: &Path| match Journal::read(file) {
            Err(error) if error.is_not_found() => Ok(Vec::new()),
            Ok(Journal { damage: Some(problem), .. })
                if file != self.journal_file(conversation) =>
            {
                Err(Error::Damaged { path: file.into(), problem })
            }
            read => read.map(|journal| {
                journal.entries.into_iter().map(|entry| entry.record).collect::<Vec<_>>()
            }),
        };
        let local: std::collections::HashSet<String> = records(&self.journal_file(conversation))?
            .into_iter()
            .map(|record| record.id)
            .collect();
        let other: Vec<Record> =
            other.iter().filter(|record| !local.contains(&record.id)).cloned().collect();
        if other.is_empty() {
            return Ok(false);
        }
        let file = self.journal_file(&format!("{conversation}-{id}"));
        // Not the journals' lock, for which hooks would have to wait.
        self.create()?;
        disk::create_ignored_folder(&self.journal_folder())?;
        let _lock = Self::lock_session(&self.journal_folder(), LOCK_PATIENCE)?;
        let Some(bytes) = merge_records(&records(&file)?, &other) else { return Ok(false) };
        self.flagging(&file, || disk::replace(&file, &[&bytes])).map(|()| true)
    }
}

fn read_value(file: &Path) -> Result<Value> {
    let text = trace::read_text(file)?;
    Trace::parse(file, &text)?;
    serde_json::from_str(&text).map_err(|error| trace::damaged(file, &error))
}
