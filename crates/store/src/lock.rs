//! The only module that uses fs2. Its methods are called in full, because `File` has some of the
//! same names and method syntax would pick those.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// An exclusive advisory lock, released when dropped or when the process dies.
pub struct Lock {
    pub file: File,
}

impl Lock {
    /// `path` must never be replaced by a rename: a lock on a swapped-out file guards nothing.
    pub fn acquire(path: &Path, patience: Duration) -> Result<Self> {
        let mut options = crate::disk::private();
        options.read(true).write(true).create(true).truncate(false);
        let file = options.open(path).map_err(Error::io("write", path))?;
        let started = Instant::now();
        loop {
            match fs2::FileExt::try_lock_exclusive(&file) {
                Ok(()) => return Ok(Self { file }),
                Err(cause)
                    if cause.raw_os_error() != fs2::lock_contended_error().raw_os_error() =>
                {
                    return Err(Error::NoLocks { path: path.into(), cause });
                }
                Err(_) if started.elapsed() > patience => {
                    return Err(Error::LockTimeout(path.into()));
                }
                // A busy writer frees the lock only for moments, so a long back-off would starve.
                Err(_) => std::thread::sleep(Duration::from_micros(200)),
            }
        }
    }
}
