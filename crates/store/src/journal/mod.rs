//! What the agent did: one append-only file of JSON lines for each conversation.

mod deliveries;
mod record;
mod turns;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use deliveries::{Delivery, Report};
pub use record::{Action, Edit, Hunk, Marker, Record, Tokens, TranscriptPlace};
pub use turns::{sessions_by_turn, turns, usage_of_turn};

use crate::layout::LOCK_PATIENCE;
use crate::lock::Lock;
use crate::{Error, Result, Store, Timestamp, disk, stable_hash};
use deliveries::{Recent, Verdict};

pub const FORMAT: u32 = 1;
/// Others hold the lock for microseconds, and the editor waits for the hook.
const HOOK_PATIENCE: Duration = Duration::from_millis(500);

/// A record, and where its line starts in the file.
#[derive(Clone, Debug)]
pub struct Entry {
    pub offset: u64,
    pub record: Record,
}

#[derive(Debug, Default)]
pub struct Journal {
    /// Each action once, in order, with times that never run backwards.
    pub entries: Vec<Entry>,
    /// What is wrong with the file, if some lines had to be skipped.
    pub damage: Option<String>,
}

/// A journal's name. It is a hash, because the editor's id may hold anything.
pub fn name_for(conversation: &str) -> String {
    format!("{:016x}", stable_hash(&[conversation.as_bytes()]))
}

/// The id under which a conversation's work outside any trace is shown.
pub fn untraced_id(journal_file: &Path) -> String {
    journal_file.file_stem().unwrap_or_default().to_string_lossy().chars().take(8).collect()
}

impl Journal {
    pub fn read(path: &Path) -> Result<Self> {
        let mut journal = Self::default();
        let mut places: HashMap<String, usize> = HashMap::new();
        let (mut number, mut skipped, mut first_problem) = (0, 0, None);
        let mut latest = Timestamp::default();
        for_each_line(path, |offset, line| {
            number += 1;
            match parse_line(line) {
                None => {}
                Some(Err(problem)) => {
                    skipped += 1;
                    first_problem.get_or_insert(format!("line {number} {problem}"));
                }
                Some(Ok(mut record)) => match places.get(&record.id) {
                    Some(&place) => {
                        record.at = journal.entries[place].record.at;
                        journal.entries[place] = Entry { offset, record };
                    }
                    None => {
                        latest = latest.max(record.at);
                        record.at = latest;
                        places.insert(record.id.clone(), journal.entries.len());
                        journal.entries.push(Entry { offset, record });
                    }
                },
            }
        })?;
        let skipped = crate::text::count(skipped, "line");
        journal.damage = first_problem.map(|problem| format!("{problem}; skipped {skipped}"));
        Ok(journal)
    }

    /// The record whose line starts at `offset`.
    pub fn read_at(path: &Path, offset: u64) -> Option<Record> {
        let mut file = File::open(path).ok()?;
        file.seek(SeekFrom::Start(offset)).ok()?;
        let mut line = Vec::new();
        BufReader::new(file).read_until(b'\n', &mut line).ok()?;
        parse_line(&line)?.ok()
    }
}

fn for_each_line(path: &Path, mut visit: impl FnMut(u64, &[u8])) -> Result<()> {
    let mut reader = BufReader::new(File::open(path).map_err(Error::io("read", path))?);
    let (mut line, mut offset) = (Vec::new(), 0);
    while reader.read_until(b'\n', &mut line).map_err(Error::io("read", path))? > 0 {
        visit(offset, &line);
        offset += line.len() as u64;
        line.clear();
    }
    Ok(())
}

/// `None` for a blank line.
pub fn parse_line(line: &[u8]) -> Option<Result<Record, &'static str>> {
    const NEWER: &str = "has a newer format; upgrade tracer";
    let text = crate::text::decode(line);
    if text.trim().is_empty() {
        return None;
    }
    Some(match serde_json::from_str::<Record>(&text) {
        Ok(record) if record.v > FORMAT => Err(NEWER),
        Ok(record) => Ok(record),
        Err(_) => match crate::json::parse(&text).ok().and_then(|value| value["v"].as_u64()) {
            Some(version) if version > u64::from(FORMAT) => Err(NEWER),
            _ => Err("is torn or damaged"),
        },
    })
}

impl Store {
    pub fn journal_folder(&self) -> PathBuf {
        self.folder().join(Self::JOURNALS)
    }

    pub fn journal_file(&self, name: &str) -> PathBuf {
        self.journal_folder().join(format!("{name}.jsonl"))
    }

    pub fn journal_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = disk::children(&self.journal_folder())?;
        files.retain(|file| file.extension().is_some_and(|end| end == "jsonl"));
        Ok(files)
    }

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
            let record = Record { v: FORMAT, at, id: format!("{id:016x}"), subagent, action };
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
                    parsed.is_ok() || crate::json::parse(&crate::text::decode(line)).is_ok()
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
