//! Takes in a session that was recorded elsewhere. What is here is only ever added to.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;
use tracer_model::record::Record;
use tracer_model::{SessionId, limits};

use crate::error::{Error, Result};
use crate::journal::Journal;
use crate::layout::{LOCK_PATIENCE, Store};
use crate::merge::{Merged, merge_records, merge_traces, same_trace};
use crate::{disk, trace_file};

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
            Some(_) => merge_traces(&trace_file::read_whole(&file)?, other),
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
            read => read.map(|journal| journal.records),
        };
        let local: HashSet<String> = records(&self.journal_file(conversation))?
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
