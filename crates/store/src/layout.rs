//! Where things are in `.cursor/traces`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tracer_model::mark::MarkKind;
use tracer_model::{SessionId, Timestamp};

use crate::disk;
use crate::error::{Error, Result};
use crate::lock::Lock;
use crate::stamp::{Birth, Stamp};

/// Long enough for a busy neighbour, and well inside an editor's time-out for a tool call.
pub(crate) const LOCK_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct Store {
    home: PathBuf,
    folder: PathBuf,
    /// The folder inside `.git` that stands for `.cursor`. `None` outside a repository.
    shelter: Option<PathBuf>,
    is_of_live_check: bool,
}

impl Store {
    pub const JOURNALS: &str = "journal";

    pub(crate) const BASELINE: &str = "baseline";

    pub fn new(home: PathBuf, shelter: Option<PathBuf>) -> Self {
        Self { folder: home.join(".cursor").join("traces"), home, shelter, is_of_live_check: false }
    }

    /// The same project's, but kept in `folder` and with no shelter.
    pub(crate) fn for_live_check(&self, folder: PathBuf) -> Self {
        Self { home: self.home.clone(), folder, shelter: None, is_of_live_check: true }
    }

    pub fn is_of_live_check(&self) -> bool {
        self.is_of_live_check
    }

    /// The same project's store, kept in its shelter for the time being.
    pub fn aside(&self) -> Self {
        Self { folder: self.sheltered_folder(), ..self.clone() }
    }

    pub(crate) fn is_aside(&self) -> bool {
        self.shelter.is_some() && self.folder == self.sheltered_folder()
    }

    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    /// Also while git has taken its folder away.
    pub fn is_used(&self) -> bool {
        self.exists() || self.sheltered_folder().is_dir()
    }

    pub fn shelter(&self) -> Option<&Path> {
        self.shelter.as_deref()
    }

    fn sheltered_folder(&self) -> PathBuf {
        self.shelter.as_ref().map_or(self.folder.clone(), |shelter| shelter.join("traces"))
    }

    /// The project folder that holds the store.
    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Differs once the store has been deleted and made again.
    pub(crate) fn birth(&self) -> Option<Birth> {
        Birth::of(&self.folder)
    }

    /// A file's path below the store, by which the index knows it.
    pub fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }

    /// The folders that are named after a day, oldest first.
    pub fn days(&self) -> Result<Vec<PathBuf>> {
        let mut days = disk::children(&self.folder)?;
        days.retain(|day| Self::is_day(&self.name_of(day)));
        Ok(days)
    }

    pub(crate) fn is_day(name: &str) -> bool {
        name.starts_with(|first: char| first.is_ascii_digit())
    }

    pub fn session_folder(&self, id: &SessionId) -> Result<PathBuf> {
        let mut folders = self.days()?.into_iter().rev().map(|day| day.join(id.as_str()));
        folders.find(|folder| folder.is_dir()).ok_or_else(|| Error::UnknownSession(id.clone()))
    }

    /// The trace files of a session, in the order they were started.
    pub fn trace_files(session_folder: &Path) -> Result<Vec<PathBuf>> {
        let mut files = disk::children(session_folder)?;
        files.retain(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")));
        Ok(files)
    }

    pub(crate) fn lock_session(folder: &Path, patience: Duration) -> Result<Lock> {
        Lock::acquire(&folder.join(".lock"), patience)
    }

    pub fn journal_folder(&self) -> PathBuf {
        self.folder.join(Self::JOURNALS)
    }

    pub fn journal_file(&self, name: &str) -> PathBuf {
        self.journal_folder().join(format!("{name}.jsonl"))
    }

    pub fn journal_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = disk::children(&self.journal_folder())?;
        files.retain(|file| file.extension().is_some_and(|end| end == "jsonl"));
        Ok(files)
    }

    pub(crate) fn images_folder(&self) -> PathBuf {
        self.folder.join("images")
    }

    pub fn marks_folder(&self, kind: MarkKind) -> PathBuf {
        self.folder.join(match kind {
            MarkKind::Regression => "marks",
            MarkKind::Reason => "reasons",
        })
    }

    pub fn links_folder(&self) -> PathBuf {
        self.folder.join("linked")
    }

    pub fn removed_folder(&self) -> PathBuf {
        self.folder.join("removed")
    }

    pub fn audit_log_folder(&self) -> PathBuf {
        self.folder.with_file_name("hook-logs")
    }

    /// Those whose files are only ever appended to. Images come before the records that name them.
    pub(crate) fn folders_of_lines(&self) -> [PathBuf; 7] {
        [
            self.images_folder(),
            self.journal_folder(),
            self.marks_folder(MarkKind::Regression),
            self.marks_folder(MarkKind::Reason),
            self.links_folder(),
            self.removed_folder(),
            self.audit_log_folder(),
        ]
    }

    /// Saves a diagram beside a trace, and returns where.
    pub fn save_diagram(trace_file: &Path, diagram: &str) -> Result<PathBuf> {
        let path = trace_file.with_file_name("diagram.mermaid");
        disk::overwrite(&path, diagram.as_bytes())?;
        Ok(path)
    }

    /// Deletes a session's folder. The day's folder stays, which is how a running server tells
    /// this from a store that was wiped by accident.
    pub fn remove_session(&self, folder: &Path) -> Result<()> {
        // Waits out a write in progress. Windows cannot delete a locked file, so the lock is let go.
        drop(Self::lock_session(folder, LOCK_PATIENCE)?);
        self.remove(folder)
    }

    /// Deletes the latest days' folders in which a kill came before the trace was in place.
    pub(crate) fn remove_failed_starts(&self) {
        const LONGER_THAN_ANY_START: Duration = Duration::from_secs(600);
        let cutoff = Timestamp::now().before(LONGER_THAN_ANY_START);
        let is_leftover = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            name == ".lock" || (name.starts_with('.') && name.ends_with(".json.tmp"))
        };
        let is_old_session = |folder: &PathBuf| {
            folder.file_name().and_then(|name| name.to_str()?.parse::<SessionId>().ok()).is_some()
                && Stamp::of(folder).is_some_and(|stamp| stamp.modified < cutoff)
        };
        let days = self.days().unwrap_or_default().into_iter().rev().take(2);
        for folder in
            days.flat_map(|day| disk::children(&day).unwrap_or_default()).filter(is_old_session)
        {
            let Ok(entries) = fs::read_dir(&folder) else { continue };
            let files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
            if files.iter().all(is_leftover) {
                let _ = files
                    .iter()
                    .try_for_each(fs::remove_file)
                    .and_then(|()| fs::remove_dir(&folder));
            }
        }
    }

    /// Holds the disposable index, and nothing that cannot be rebuilt.
    pub fn cache_folder(&self) -> PathBuf {
        self.folder.join("cache")
    }

    /// Holds what the sweep knows of each work tree.
    pub fn baseline_folder(&self) -> PathBuf {
        self.sheltered_folder().join(Self::BASELINE)
    }

    pub fn flags_folder(&self) -> PathBuf {
        self.cache_folder().join("changed")
    }

    /// From now on, writers flag each file they change.
    pub fn create_cache(&self) -> Result<()> {
        self.create()?;
        disk::create_ignored_folder(&self.cache_folder())?;
        disk::create_folder(&self.flags_folder())
    }

    pub fn clear_cache(&self) -> Result<()> {
        let mut held = disk::children(&self.cache_folder())?;
        held.retain(|child| disk::remove(child).is_err() && child.is_file());
        // On Windows, a folder stays while an editor watches it. What it held is gone by now.
        let _ = std::fs::remove_dir(self.cache_folder());
        // Windows cannot delete a file that a reader has open just now, but lets it be emptied.
        let empty = |file: &PathBuf| std::fs::write(file, []).map_err(Error::io("remove", file));
        held.iter().try_for_each(empty)
    }

    /// Runs a write to `path`, and flags the file so that the index finds it without a scan.
    ///
    /// The flag is set before the write, in case the process is killed just after it. It is set again
    /// afterwards, in case a reader cleared it in between. Failing to flag is no error: without a cache there is nothing to keep fresh.
    pub(crate) fn flagging<T>(&self, path: &Path, write: impl FnOnce() -> T) -> T {
        let flag = self.flags_folder().join(self.name_of(path).replace('/', "+"));
        let _ = File::create_new(&flag);
        let result = write();
        let _ = File::create_new(&flag);
        result
    }

    /// The names of the files that were flagged since the last `clear_flag` of each.
    pub fn flagged(&self) -> Result<Vec<String>> {
        let flags = disk::children(&self.flags_folder())?;
        let names = flags.iter().filter_map(|flag| flag.file_name()?.to_str());
        Ok(names.map(|name| name.splitn(3, '+').collect::<Vec<_>>().join("/")).collect())
    }

    pub fn clear_flag(&self, name: &str) {
        let _ = fs::remove_file(self.flags_folder().join(name.replace('/', "+")));
    }
}
