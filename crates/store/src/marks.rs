//! People's marks on the decisions that caused a regression.
//!
//! A session's marks are an append-only file, in which the latest line about a step holds. So the
//! copies of two people merge as the union of their lines, and taking a mark back travels too.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tracer_model::mark::{self, Mark};
use tracer_model::{SessionId, StepId, Timestamp, limits, text};

use crate::disk;
use crate::error::{Error, Result};
use crate::layout::{LOCK_PATIENCE, Store};
use crate::redact::Redactor;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Line {
    v: u32,
    #[serde(flatten)]
    mark: Mark,
}

/// Every line of a file of marks, or what is wrong with it.
pub fn parse(bytes: &[u8]) -> Vec<Result<Mark, &'static str>> {
    let parse_line = |line: &str| match serde_json::from_str::<Line>(line) {
        Ok(Line { v: FORMAT, mark }) if line.len() <= 8 * limits::TEXT.max => Ok(mark),
        Ok(_) => Err("a mark is too long or has a newer format; upgrade tracer"),
        Err(_) => Err("a mark is torn or damaged"),
    };
    text::decode(bytes).lines().filter(|line| !line.trim().is_empty()).map(parse_line).collect()
}

pub fn line(mark: &Mark) -> String {
    serde_json::to_string(&Line { v: FORMAT, mark: mark.clone() }).unwrap_or_default()
}

impl Store {
    fn marks_folder(&self) -> PathBuf {
        self.folder().join("marks")
    }

    pub fn marks_file(&self, id: &SessionId) -> PathBuf {
        self.marks_folder().join(format!("{id}.jsonl"))
    }

    /// The sessions that have ever been marked.
    pub fn marked_sessions(&self) -> Vec<SessionId> {
        let files = disk::children(&self.marks_folder()).unwrap_or_default();
        files
            .iter()
            .filter_map(|file| file.file_name()?.to_str()?.strip_suffix(".jsonl")?.parse().ok())
            .collect()
    }

    /// The marks that have not been taken back, by session.
    pub fn standing_marks(&self) -> BTreeMap<SessionId, Vec<Mark>> {
        let all = self.marked_sessions().into_iter();
        let all = all.map(|id| (id.clone(), mark::standing(&self.mark_history(&id).0)));
        all.filter(|(_, marks)| !marks.is_empty()).collect()
    }

    /// The readable lines, and what is wrong if some are not.
    pub fn mark_history(&self, id: &SessionId) -> (Vec<Mark>, Option<String>) {
        match disk::read_if_present(&self.marks_file(id), &limits::TRACE_FILE) {
            Ok(bytes) => {
                let lines = parse(&bytes.unwrap_or_default());
                let problem = lines
                    .iter()
                    .find_map(|line| line.as_ref().err())
                    .map(|problem| (*problem).into());
                (lines.into_iter().flatten().collect(), problem)
            }
            Err(error) => (Vec::new(), Some(error.to_string())),
        }
    }

    /// Sets a mark, or takes it back if there is no note.
    pub fn mark(
        &self,
        id: &SessionId,
        step_id: Option<StepId>,
        note: Option<&str>,
        redactor: &Redactor,
    ) -> Result<()> {
        limits::TEXT.check("the note", note.map_or(0, str::len))?;
        // Another machine's clock may be ahead, and this line must still come last.
        let after_others =
            self.mark_history(id).0.iter().map(|mark| Timestamp(mark.at.0.saturating_add(1))).max();
        let at = Timestamp::now().max(after_others.unwrap_or_default());
        self.add_marks(
            id,
            &[Mark { at, step_id, note: note.map(|note| redactor.redact(note).into()) }],
        )
        .map(drop)
    }

    /// Adds the lines that are not there yet, and tells whether there were any.
    pub fn add_marks(&self, id: &SessionId, marks: &[Mark]) -> Result<bool> {
        self.create()?;
        disk::create_folder(&self.marks_folder())?;
        let _lock = Self::lock_session(&self.marks_folder(), LOCK_PATIENCE)?;
        let (file, new) = (self.marks_file(id), missing(&self.mark_history(id).0, marks));
        if !new.is_empty() {
            disk::append_line(
                &file,
                new.iter().map(line).collect::<Vec<_>>().join("\n").as_bytes(),
            )?;
            let synced = std::fs::OpenOptions::new()
                .append(true)
                .open(&file)
                .and_then(|file| file.sync_data());
            synced.map_err(Error::io("write", &file))?;
        }
        Ok(!new.is_empty())
    }
}

/// The lines of `other` that `own` lacks. Notes are not compared, since one may be redacted more.
pub fn missing(own: &[Mark], other: &[Mark]) -> Vec<Mark> {
    let known: std::collections::BTreeSet<_> =
        own.iter().map(|mark| (mark.at, &mark.step_id)).collect();
    other.iter().filter(|mark| !known.contains(&(mark.at, &mark.step_id))).cloned().collect()
}
