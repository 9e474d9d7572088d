//! Tells from its metadata whether a file is still the one that was seen.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::SystemTime;

use tracer_model::{Timestamp, stable_hash};

/// Changes when a folder is deleted and made again, and not with what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Birth(Option<SystemTime>, u64);

impl Birth {
    pub(crate) fn of(folder: &Path) -> Option<Self> {
        fs::metadata(folder).ok().map(|metadata| Self(metadata.created().ok(), inode(&metadata)))
    }
}

/// Changes whenever a file is written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub modified: Timestamp,
    size: u64,
    inode: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let modified = metadata.modified().map(Timestamp::from).unwrap_or_default();
        Some(Self { modified, size: metadata.len(), inode: inode(&metadata) })
    }

    pub fn size(self) -> u64 {
        self.size
    }

    /// Stays the same while a file is only appended to. Always 0 on Windows.
    pub fn inode(self) -> u64 {
        self.inode
    }

    pub fn digest(self) -> i64 {
        let parts =
            [self.modified.0.to_le_bytes(), self.size.to_le_bytes(), self.inode.to_le_bytes()];
        stable_hash(&[parts.as_flattened()]).cast_signed()
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> u64 {
    0
}
