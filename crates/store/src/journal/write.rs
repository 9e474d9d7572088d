//! Adds records to a journal, and takes them out.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use tracer_model::record::{Action, Record};
use tracer_model::{Timestamp, json, text};

use super::FORMAT;
use super::deliveries::{Delivery, Recent, Verdict};
use super::read::{for_each_line, parse_line};
use crate::disk;
use crate::error::{Error, Result};
use crate::layout::{LOCK_PATIENCE, Store};
use crate::lock::Lock;

/// Others hold the lock for microseconds, and the editor waits for the hook.
const HOOK_PATIENCE: Duration = Duration::from_millis(500);

impl Store {
    /// One lock for all journals. The file also holds the latest deliveries.
    fn lock_journals(&self, patience: Duration) -> Result<Lock> {
        let path = self.journal_folder().join(".recent");
        match Lock::acquire(&path, patience) {
            Err(error) if error.is_not_found() => {
                self.create()?;
                disk::create_ignored_folder(&self.journal_folder())?;
                Lock::acquire(&path, patience)
            }
            other => other,
        }
    }

    /// Journals an action, unless the editor has already reported it. Returns whether it is new.
    pub fn record(
        &self,
        name: &str,
        delivery: &Delivery,
        subagent: bool,
        action: Action,
    ) -> Result<bool> {
        let mut lock = match self.lock_journals(HOOK_PATIENCE) {
            // Counting an action twice is better than losing it.
            Err(Error::LockTimeout(_)) => None,
            other => Some(other?),
        };
        let at = Timestamp::now();
        let mut recent = lock.as_mut().map(|lock| Recent::read(&mut lock.file)).unwrap_or_default();
        let verdict = recent.judge(name, delivery, at);
        if let Verdict::New(id) | Verdict::Better(id) = verdict {
            let sorts_at = recent.take_sorting_time(at);
            let record =
                Record { v: FORMAT, at, sorts_at, id: format!("{id:016x}"), subagent, action };
            let path = self.journal_file(name);
            let line = serde_json::to_vec(&record)
                .map_err(|error| Error::io("write", &path)(error.into()))?;
            self.flagging(&path, || disk::append_line(&path, &line))?;
        }
        if let Some(lock) = &mut lock {
            recent.write(&mut lock.file);
        }
        Ok(matches!(verdict, Verdict::New(_)))
    }

    /// Deletes the records with these ids, and the journal itself once it is empty.
    pub fn remove_records(&self, journal_file: &Path, ids: &HashSet<String>) -> Result<()> {
        let _lock = self.lock_journals(LOCK_PATIENCE)?;
        let (mut kept, mut has_records) = (Vec::new(), false);
        for_each_line(journal_file, |_, line| match parse_line(line) {
            Some(Ok(record)) if ids.contains(&record.id) => {}
            parsed => {
                // A torn line is of no use without the records around it, but a newer one is.
                has_records |= parsed.is_some_and(|parsed| {
                    parsed.is_ok() || json::parse(&text::decode(line)).is_ok()
                });
                kept.extend_from_slice(line);
            }
        })?;
        self.flagging(journal_file, || match has_records {
            true => disk::replace(journal_file, &[&kept]),
            false => disk::remove(journal_file),
        })
    }
}
