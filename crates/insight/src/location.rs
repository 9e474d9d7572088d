//! `PATH`, `PATH:LINE`, `PATH:FROM-TO` and `PATH::NAME`, as people and agents write them.

use std::ops::RangeInclusive;

use tracer_index::Filter;
use tracer_model::RepoPath;

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::project_files::project_files;

/// A path, and the lines or the function in it that are meant.
pub type Location<'a> = (&'a str, Option<RangeInclusive<usize>>, Option<String>);

/// Space around it, as a paste leaves, counts only in the name of a file that `exists`.
pub fn parse(given: &str, exists: impl Fn(&str) -> bool) -> Result<Location<'_>> {
    let given = if exists(given) { given } else { given.trim() };
    match given.split_once("::").filter(|_| !exists(given)) {
        Some((path, name)) => Ok((path, None, Some(name.into()))),
        None => split(given, exists).map(|(path, lines)| (path, lines, None)),
    }
}

/// Splits off the lines. A column after them, as compilers print it, is ignored, and so is a
/// colon in the name of a file that `exists`.
pub fn split(
    given: &str,
    exists: impl Fn(&str) -> bool,
) -> Result<(&str, Option<RangeInclusive<usize>>)> {
    let numbers = |text: &str| {
        let (from, to) = text.split_once(['-', ',']).unwrap_or((text, text));
        Some(from.parse::<usize>().ok()?..=to.trim_start_matches('L').parse::<usize>().ok()?)
    };
    let peel = |text| {
        let (path, lines) = str::rsplit_once(text, "#L").or(str::rsplit_once(text, ':'))?;
        Some((path, numbers(lines)?))
    };
    let Some((path, lines)) = peel(given.trim_end_matches(':')).filter(|_| !exists(given)) else {
        return Ok((given, None));
    };
    let (path, lines) = peel(path).filter(|_| !exists(path)).unwrap_or((path, lines));
    if *lines.start() == 0 || lines.is_empty() {
        return Err(Error::question(
            format!("{given} names no lines"),
            "lines count from 1, as in app.py:12 or app.py:12-20",
        ));
    }
    Ok((path, Some(lines)))
}

/// `path` itself, or else the only file whose path ends in it, as `src/auth.py` does in `auth.py`.
pub fn complete(archive: &Archive, path: RepoPath, revision: Option<&str>) -> Result<RepoPath> {
    if !path.is_inside() || archive.workspace.root().join(&path).exists() {
        return Ok(path);
    }
    let (mut files, ending) = (project_files(archive, revision)?, format!("/{path}"));
    if files.iter().any(|file| file == path.as_str()) {
        return Ok(path);
    }
    files.retain(|file| file.ends_with(&ending));
    match &files[..] {
        [] => Ok(path),
        [only] => Ok(only.as_str().into()),
        several => Err(Error::question(
            format!("{} files are called {path}", several.len()),
            format!("name one, such as {}", several[..several.len().min(6)].join(", ")),
        )),
    }
}

/// The same for a filter, which may also name a file that is gone.
pub(crate) fn in_records(archive: &Archive, path: RepoPath) -> Result<RepoPath> {
    let filter = Filter { file: Some(path.clone()), limit: Some(0), ..Filter::default() };
    if archive.index.summaries(&filter)?.1 > 0 { Ok(path) } else { complete(archive, path, None) }
}
