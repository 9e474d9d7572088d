//! Reading and writing whole files without ever leaving half of one.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tracer_model::limits::Limit;
use tracer_model::paths::Platform;

use crate::error::{Error, Result};

/// Reads a regular file of bounded size. A pipe or a device is refused, as reading it may never end.
pub fn read(path: &Path, limit: &Limit) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(Error::io("read", path))?;
    if !metadata.is_file() {
        return Err(Error::io("read", path)(io::Error::other("it is not a regular file")));
    }
    let size = metadata.len().try_into().unwrap_or(usize::MAX);
    limit.check(path.display(), size)?;
    // `fs::read` would ask for the size again.
    let mut bytes = Vec::with_capacity(size + 1);
    let read = File::open(path).and_then(|file| file.take(u64::MAX).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(Error::io("read", path))
}

pub fn read_if_present(path: &Path, limit: &Limit) -> Result<Option<Vec<u8>>> {
    match read(path, limit) {
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

/// Writes `parts` to a temporary file, syncs it, renames it over `path`, whose mode it keeps, and
/// syncs the folder. A new file can be read by its owner alone.
///
/// The temporary name is fixed, so that killed writers leave one stray file at most, which the
/// next write reuses. Writers that may run at once must hold a lock.
pub fn replace(path: &Path, parts: &[&[u8]]) -> Result<()> {
    replace_with(private(), path, parts)
}

/// The same for a file of the project's. A new one gets the usual mode.
pub fn replace_public(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(OpenOptions::new(), path, &[bytes])
}

fn replace_with(mut options: OpenOptions, path: &Path, parts: &[&[u8]]) -> Result<()> {
    options.write(true).create_new(true);
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(".tmp");
    let temporary = path.with_file_name(name);
    let write = || -> io::Result<()> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        // A leftover could be a symlink, and writing through it would reach another file.
        let mut file = options.open(&temporary).or_else(|_| {
            let _ = fs::remove_file(&temporary);
            options.open(&temporary)
        })?;
        if let Some(old) = old {
            // Some file systems have no modes, which is no reason to lose the write.
            let _ = file.set_permissions(old.permissions());
        }
        parts.iter().try_for_each(|part| file.write_all(part))?;
        file.sync_data()?;
        drop(file);
        rename(&temporary, path)?;
        sync_folder(path.parent().unwrap_or(path));
        Ok(())
    };
    write().map_err(|cause| {
        let _ = fs::remove_file(&temporary);
        Error::io("write", path)(cause)
    })
}

/// Makes a new name in the folder survive a power cut. Windows and some file systems cannot do this,
/// and the write has succeeded by now, so a failure is no error.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    outlasting_scanners(Platform::CURRENT, || fs::rename(from, to))
}

/// On Windows, a virus scanner or an indexer that has a file open makes a rename fail for a moment.
fn outlasting_scanners(
    platform: Platform,
    mut rename: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let mut pauses = (0..10).map(|attempt| Duration::from_millis(1 << attempt));
    loop {
        let result = rename();
        let code = result.as_ref().err().and_then(io::Error::raw_os_error);
        match (platform, code, pauses.next()) {
            (Platform::Windows, Some(ACCESS_DENIED | SHARING_VIOLATION), Some(pause)) => {
                std::thread::sleep(pause)
            }
            _ => return result,
        }
    }
}

/// Appends one line in one write. After a torn line it starts a new one, so damage stays local.
/// A new file can be read by its owner alone.
pub fn append_line(path: &Path, line: &[u8]) -> Result<()> {
    let append = || -> io::Result<()> {
        let mut file = private().read(true).append(true).open(path)?;
        let mut last = [b'\n'];
        let length = file.seek(SeekFrom::End(-1)).map_or(0, |at| at + 1);
        if length > 0 {
            let _ = file.read(&mut last)?;
        }
        let start: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
        let bytes = [start, line, b"\n"].concat();
        file.write_all(&bytes).inspect_err(|_| drop(take_back(path, length, &bytes)))
    };
    append().map_err(Error::io("append to", path))
}

/// Removes the part of `bytes` that a full disk let through, unless another writer has followed it.
fn take_back(path: &Path, length: u64, bytes: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).write(true).open(path)?;
    let mut written = Vec::new();
    file.seek(SeekFrom::Start(length))?;
    file.read_to_end(&mut written)?;
    if bytes.starts_with(&written) { file.set_len(length) } else { Ok(()) }
}

/// Makes an empty file that only its owner can read, unless the file exists.
pub fn create_private(path: &Path) -> Result<()> {
    private().append(true).open(path).map(drop).map_err(Error::io("create", path))
}

/// For a private cache whose reader can tell a torn file. It writes over the old bytes, because
/// emptying a file first, or renaming onto it, makes ext4 write it out at once.
pub fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let opened = private().write(true).truncate(false).open(path);
    let written = opened
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64)));
    written.map_err(Error::io("write", path))
}

pub(crate) fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// Where a chain of symlinks ends, even if nothing is there yet.
pub fn link_target(path: &Path) -> PathBuf {
    const LONGEST_CHAIN: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next)
        .take(LONGEST_CHAIN)
        .last()
        .unwrap_or_default()
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(Error::io("create", path))
}

/// Only their owner can look into the folders that this makes.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(Error::io("create", path))
}

/// Takes away what other users may do with a file or a folder, where the file system has modes.
#[cfg(unix)]
pub(crate) fn make_private(path: &Path) {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::symlink_metadata(path)
        .ok()
        .filter(|it| !it.is_symlink())
        .map_or(0, |it| it.permissions().mode());
    if mode & 0o077 != 0 {
        let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700));
    }
}

#[cfg(not(unix))]
pub(crate) fn make_private(_: &Path) {}

/// Makes a private folder that git ignores. One that holds something is left alone: its owner may commit
/// it. An empty one may be what a kill or a full disk left of an earlier try.
pub fn create_ignored_folder(path: &Path) -> Result<()> {
    let (ignore, unfinished) = (path.join(".gitignore"), path.join(".gitignore.tmp"));
    if ignore.exists() {
        return Ok(());
    }
    create_folder(path.parent().unwrap_or(path))?;
    create_private_folder(path)?;
    if fs::read_dir(path)
        .map_err(Error::io("list", path))?
        .flatten()
        .any(|entry| entry.path() != unfinished)
    {
        return Ok(());
    }
    // There is no lock. Whoever comes at the same moment writes the same bytes, and truncates nothing.
    let file = OpenOptions::new().write(true).create(true).truncate(false).open(&unfinished);
    let written = file
        .and_then(|mut file| file.write_all(b"*\n"))
        .and_then(|()| fs::rename(&unfinished, &ignore));
    match written {
        Err(cause) if !ignore.exists() => {
            let _ = fs::remove_file(&unfinished);
            Err(Error::io("write", &ignore)(cause))
        }
        _ => Ok(()),
    }
}

/// The entries of a folder that are not hidden, sorted by name. A missing folder has none.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(cause)
            if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
                || folder.is_file() =>
        {
            return Ok(Vec::new());
        }
        other => other.map_err(Error::io("list", folder))?,
    };
    let mut names: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}

/// Removes a file or a folder with all it holds. That it is already gone is no error.
pub fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.map_err(Error::io("remove", path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_waits_for_a_file_that_is_in_use() {
        let after = |platform, codes: &[i32]| {
            let mut failures = codes.iter().map(|code| io::Error::from_raw_os_error(*code));
            outlasting_scanners(platform, || failures.next().map_or(Ok(()), Err)).is_ok()
        };
        assert!(after(Platform::Windows, &[5, 32, 32]));
        assert!(!after(Platform::Windows, &[112]), "a full disk does not pass");
        assert!(!after(Platform::Unix, &[5]));
    }
}
