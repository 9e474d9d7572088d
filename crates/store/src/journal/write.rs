//! Adds records to a journal, and takes them out.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use tracer_model::record::Record;

use super::codec::{self, Unreadable};
use super::deliveries::{Delivery, Recent, Verdict};
use super::read::{for_each_line, parse_line};
use crate::disk;
use crate::error::{Error, Result};
use crate::layout::{LOCK_PATIENCE, Store};
use crate::lock::Lock;

/// Others hold the lock for microseconds, and the host waits for the hook.
const HOOK_PATIENCE: Duration = Duration::from_millis(500);

/// One lock for all journals. The file also holds the latest deliveries.
fn lock_journals(store: &Store, patience: Duration) -> Result<Lock> {
    let path = store.journal_folder().join(".recent");
    match Lock::acquire(&path, patience) {
        Err(error) if error.is_not_found() => {
            store.create()?;
            disk::create_ignored_folder(&store.journal_folder())?;
            Lock::acquire(&path, patience)
        }
        other => other,
    }
}

/// Gives a record its id and journals it, unless the host has reported the action before. Returns
/// whether the action is new.
pub fn append(store: &Store, name: &str, delivery: &Delivery, record: Record) -> Result<bool> {
    let mut lock = match lock_journals(store, HOOK_PATIENCE) {
        // Counting an action twice is better than losing it.
        Err(Error::LockTimeout(_)) => None,
        other => Some(other?),
    };
    let mut recent = lock.as_mut().map(|lock| Recent::read(&mut lock.file)).unwrap_or_default();
    let verdict = recent.judge(name, delivery, record.at);
    tracing::debug!(journal = name, ?verdict, has_lock = lock.is_some(), "delivery");
    if let Verdict::New(id) | Verdict::Better(id) = verdict {
        let sorts_at = recent.take_sorting_time(record.at);
        let line = codec::encode(Record { id: format!("{id:016x}"), sorts_at, ..record });
        let path = store.journal_file(name);
        store.flagging(&path, || disk::append_line(&path, line.as_bytes()))?;
    }
    if let Some(lock) = &mut lock {
        recent.write(&mut lock.file);
    }
    Ok(matches!(verdict, Verdict::New(_)))
}

/// Deletes the records with these ids, and the journal itself once it is empty.
pub fn remove_records(store: &Store, journal_file: &Path, ids: &HashSet<String>) -> Result<()> {
    let _lock = lock_journals(store, LOCK_PATIENCE)?;
    let (mut kept, mut has_records) = (Vec::new(), false);
    for_each_line(journal_file, |_, line| match parse_line(line) {
        Some(Ok(record)) if ids.contains(&record.id) => {}
        parsed => {
            // A torn line is of no use without the records around it, but a newer one is.
            has_records |= matches!(parsed, Some(Ok(_) | Err(Unreadable::NewerFormat)));
            kept.extend_from_slice(line);
        }
    })?;
    store.flagging(journal_file, || match has_records {
        true => disk::replace(journal_file, &[&kept]),
        false => disk::remove(journal_file),
    })
}
