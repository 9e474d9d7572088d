//! What a file's metadata says, without the file being read.

use std::fs::{self, Metadata};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tracer_model::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind {
    File,
    Executable,
    Link,
    Folder,
    Other,
}

/// Times are microseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub kind: Kind,
    pub size: u64,
    pub modified: i64,
    /// ctime, which `mv` and `cp -p` cannot keep as they keep the time of modification.
    changed: i64,
    inode: u64,
    /// It was taken so soon after a change that another could follow within the same tick of the
    /// file system's clock, and leave it as it is.
    is_racy: bool,
}

impl Stamp {
    pub(super) fn of(path: &Path, now: Timestamp) -> Option<Self> {
        let metadata = fs::symlink_metadata(path).ok()?;
        let (changed, inode, is_executable) = platform_facts(&metadata);
        let kind = match metadata.file_type() {
            kind if kind.is_file() && is_executable => Kind::Executable,
            kind if kind.is_file() => Kind::File,
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_symlink() => Kind::Link,
            _ => Kind::Other,
        };
        let modified = metadata.modified().map(Timestamp::from).unwrap_or_default().0;
        let has_whole_seconds = changed % 1_000_000 == 0;
        let tick = if has_whole_seconds { 2_000_000 } else { 12_000 };
        let is_racy =
            (now.0.saturating_sub(tick)..now.0.saturating_add(5_000_000)).contains(&changed);
        Some(Self { kind, size: metadata.len(), modified, changed, inode, is_racy })
    }

    pub(super) fn changed_at(&self) -> Timestamp {
        Timestamp(self.changed)
    }

    /// Whether a file that had this stamp is surely as it was, if it now has the `later` one.
    pub(super) fn still_holds(&self, later: &Self) -> bool {
        !self.is_racy && self.equals(later)
    }

    pub(super) fn equals(&self, other: &Self) -> bool {
        *self == Self { is_racy: self.is_racy, ..*other }
    }
}

#[cfg(unix)]
fn platform_facts(metadata: &Metadata) -> (i64, u64, bool) {
    use std::os::unix::fs::MetadataExt;
    let changed =
        metadata.ctime().saturating_mul(1_000_000).saturating_add(metadata.ctime_nsec() / 1000);
    (changed, metadata.ino(), metadata.mode() & 0o100 != 0)
}

/// Rust offers no ctime on Windows. A copy there has a new time of creation.
#[cfg(not(unix))]
fn platform_facts(metadata: &Metadata) -> (i64, u64, bool) {
    let times = [metadata.modified(), metadata.created()].into_iter().flatten();
    (times.map(Timestamp::from).max().unwrap_or_default().0, 0, false)
}
