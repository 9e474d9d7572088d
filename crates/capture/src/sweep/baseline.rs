//! The last known state of one work tree, on disk. All of it can be made again, so nothing is
//! synced, and a file that fails its checksum counts as missing.
//!
//! ```text
//! root          the work tree's path
//! tree          names and stamps, and what was checked out
//! files/HASH    the image of a file that is not as HEAD has it
//! log           the recent changes and calls
//! ignore-rules  what git's settings say of ignored files
//! edited         the paths that edit tools have added to files/ since the last sweep
//! turns/NAME    one for each conversation that is in a turn
//! ```

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tracer_model::{Timestamp, stable_hash};
use tracer_store::{Error, Lock, Result, Stamp, Store, disk};
use tracer_workspace::sight::IgnoreRules;

use super::call::Call;
use super::content::Content;
use super::log::Log;
use super::repositories::Refs;
use super::tree::Tree;

/// Part of each checksum, so that one release does not misread another's files.
const FORMAT: &[u8] = b"4";
/// A turn that never ended vouches for the baseline only so long after the last sweep.
const IDLE: Duration = Duration::from_secs(30 * 60);

pub(super) struct Baseline {
    pub root: PathBuf,
    store: Store,
    folder: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    pub tree: Tree,
    /// By the folder of each repository.
    pub refs: BTreeMap<String, Refs>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Known {
    pub content: Content,
    pub earlier: Option<Earlier>,
    /// The keys of the lines that came while a call ran. They are not known to be a person's.
    pub of_calls: Vec<u64>,
}

impl Known {
    pub(super) fn of(content: Content) -> Self {
        Self { content, earlier: None, of_calls: Vec::new() }
    }
}

/// What a file was before a sweep last found it changed. The call that changed it may still be
/// running, and will want to know.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Earlier {
    pub content: Content,
    pub changed_at: i64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Turn {
    pub began: i64,
    /// The calls whose sweep has started and not finished, as after a kill.
    pub pending: Vec<Call>,
    /// The ids of the latest calls that were swept. Hosts report a call more than once.
    pub swept: Vec<String>,
    /// The keys of the latest calls that were announced, each with when.
    pub announced: Vec<(u64, i64)>,
}

/// A sweep that went past a budget. It is not tried again for a while.
#[derive(Serialize, Deserialize)]
pub(super) struct Surrender {
    pub at: i64,
    pub has_too_many_files: bool,
}

impl Baseline {
    pub(super) fn of(store: &Store, root: &Path) -> Self {
        let folder = store.baseline_folder().join(hashed(root.as_os_str().as_encoded_bytes()));
        Self { root: root.into(), store: store.clone(), folder }
    }

    pub(super) fn all(store: &Store) -> Result<Vec<Self>> {
        let at = |folder: PathBuf| Self {
            root: read(&folder.join("root")).unwrap_or_default(),
            store: store.clone(),
            folder,
        };
        Ok(disk::children(&store.baseline_folder())?.into_iter().map(at).collect())
    }

    pub(super) fn lock(&self, patience: Duration) -> Result<Lock> {
        match Lock::acquire(&self.folder.join(".lock"), patience) {
            Err(error) if error.is_not_found() => {
                self.store.create()?;
                disk::create_ignored_folder(&self.store.baseline_folder())?;
                ["files", "turns"]
                    .iter()
                    .try_for_each(|name| disk::create_folder(&self.folder.join(name)))?;
                write(&self.folder.join("root"), &self.root)?;
                Lock::acquire(&self.folder.join(".lock"), patience)
            }
            other => other,
        }
    }

    pub(super) fn remove(&self) -> Result<()> {
        disk::remove(&self.folder)
    }

    /// Whether its work tree has been removed or moved away.
    pub(super) fn is_orphan(&self) -> bool {
        self.root.is_absolute() && !self.root.exists()
    }

    pub(super) fn state(&self) -> Option<State> {
        read(&self.folder.join("tree"))
    }

    pub(super) fn save_state(&self, state: &State) -> Result<()> {
        self.replace("tree", state)?;
        write(&self.folder.join("ignore-rules"), &state.tree.rules)
    }

    pub(super) fn ignore_rules(&self) -> IgnoreRules {
        read(&self.folder.join("ignore-rules")).unwrap_or_default()
    }

    pub(super) fn log(&self) -> Log {
        read(&self.folder.join("log")).unwrap_or_default()
    }

    pub(super) fn save_log(&self, log: &Log) -> Result<()> {
        self.replace("log", log)
    }

    /// By a rename, because a write of this size can be cut short by a kill.
    fn replace(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let (file, temporary) = (self.folder.join(name), self.folder.join(".next"));
        write(&temporary, value).inspect_err(|_| drop(fs::remove_file(&temporary)))?;
        fs::rename(&temporary, &file).map_err(Error::io("write", &file))
    }

    pub(super) fn note_sweep(&self, lock: &Lock) {
        let _ = lock.file.set_modified(SystemTime::now());
    }

    pub(super) fn was_swept_within(&self, span: Duration, now: Timestamp) -> bool {
        Stamp::of(&self.folder.join(".lock")).is_some_and(|stamp| now.since(stamp.modified) < span)
    }

    pub(super) fn surrender(&self) -> Option<Surrender> {
        read(&self.folder.join("surrender"))
    }

    pub(super) fn save_surrender(&self, surrender: &Surrender) -> Result<()> {
        write(&self.folder.join("surrender"), surrender)
    }

    fn known_file(&self, path: &str) -> PathBuf {
        self.folder.join("files").join(hashed(path.as_bytes()))
    }

    /// A file that is there and damaged still shows that the path is not as HEAD has it.
    pub(super) fn known(&self, path: &str) -> Option<Known> {
        let bytes = fs::read(self.known_file(path)).ok()?;
        Some(decode(&bytes).unwrap_or(Known::of(Content::Unknown)))
    }

    pub(super) fn save_known(&self, path: &str, known: &Known) -> Result<()> {
        write(&self.known_file(path), known)
    }

    pub(super) fn forget_known(&self, path: &str) -> Result<()> {
        disk::remove(&self.known_file(path))
    }

    pub(super) fn keep_only_known<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Result<()> {
        let kept: HashSet<PathBuf> = paths.map(|path| self.known_file(path)).collect();
        let files = disk::children(&self.folder.join("files"))?;
        files.iter().filter(|file| !kept.contains(*file)).try_for_each(|file| disk::remove(file))
    }

    pub(super) fn note_edited(&self, path: &str) -> Result<()> {
        disk::append_line(&self.folder.join("edited"), path.as_bytes())
    }

    pub(super) fn edited(&self) -> HashSet<String> {
        fs::read_to_string(self.folder.join("edited"))
            .unwrap_or_default()
            .lines()
            .map(Into::into)
            .collect()
    }

    pub(super) fn forget_edited(&self) -> Result<()> {
        disk::remove(&self.folder.join("edited"))
    }

    fn turn_file(&self, journal: &str) -> PathBuf {
        self.folder.join("turns").join(journal)
    }

    pub(super) fn is_in_turn(&self, journal: &str) -> bool {
        self.turn_file(journal).exists()
    }

    /// The journals of the conversations that are in a turn.
    pub(super) fn turns(&self) -> Vec<String> {
        let files = disk::children(&self.folder.join("turns")).unwrap_or_default();
        files.iter().filter_map(|file| Some(file.file_name()?.to_str()?.into())).collect()
    }

    /// Whether the baseline was taken in this conversation's turn, or in another that is going on.
    /// A subagent has no prompt of its own, and works in its parent's turn.
    pub(super) fn is_current(&self, journal: &str, now: Timestamp) -> bool {
        self.is_in_turn(journal) || (self.was_swept_within(IDLE, now) && !self.turns().is_empty())
    }

    pub(super) fn turn(&self, journal: &str) -> Option<Turn> {
        read(&self.turn_file(journal))
    }

    pub(super) fn save_turn(&self, journal: &str, turn: &Turn) -> Result<()> {
        write(&self.turn_file(journal), turn)
    }

    pub(super) fn end_turn(&self, journal: &str) -> Result<()> {
        disk::remove(&self.turn_file(journal))
    }

    /// Some hosts never report the end of a turn.
    pub(super) fn end_forgotten_turns(&self, now: Timestamp) -> Result<()> {
        const FORGOTTEN: Duration = Duration::from_secs(24 * 3600);
        let is_forgotten = |journal: &&String| {
            Stamp::of(&self.turn_file(journal))
                .is_some_and(|stamp| now.since(stamp.modified) > FORGOTTEN)
        };
        self.turns().iter().filter(is_forgotten).try_for_each(|journal| self.end_turn(journal))
    }
}

fn hashed(bytes: &[u8]) -> String {
    format!("{:016x}", stable_hash(&[bytes]))
}

fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    decode(&fs::read(file).ok()?)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (stable_hash(&[FORMAT, body]).to_le_bytes() == *checksum)
        .then(|| postcard::from_bytes(body).ok())?
}

fn write(file: &Path, value: &impl Serialize) -> Result<()> {
    let mut bytes = postcard::to_stdvec(value).unwrap_or_default();
    bytes.extend(stable_hash(&[FORMAT, &bytes]).to_le_bytes());
    disk::overwrite(file, &bytes)
}
