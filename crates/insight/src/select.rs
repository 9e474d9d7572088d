//! Finds the session that a person means: by id, prefix, `DATE/ID`, path or `latest`.

use std::path::{Path, PathBuf};

use tracer_index::Source;
use tracer_model::{paths, text};
use tracer_store::{Store, journal, trace_file};

use crate::archive::Archive;
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// A session's folder, or one trace file outside the store.
    Traced(PathBuf),
    /// A journal.
    Untraced(Source),
}

impl Target {
    pub(crate) fn of(store: &Store, source: Source) -> Self {
        match source.is_journal() {
            true => Self::Untraced(source),
            false => Self::Traced(store.folder().join(source.folder())),
        }
    }

    /// A name that `select` takes.
    pub(crate) fn name(&self, store: &Store) -> String {
        match self {
            Self::Traced(folder) => Source::from(store.name_of(folder)).in_its_store().into(),
            Self::Untraced(source) => journal::untraced_id(&source.file(store)).to_string(),
        }
    }
}

pub fn select(archive: &Archive, given: &str) -> Result<Target> {
    match in_store(archive, given) {
        Err(error @ Error::Question { .. }) if by_name(archive, given)?.is_empty() => {
            by_path(archive, Path::new(given)).ok_or(error)
        }
        selected => selected,
    }
}

/// Like `select`, but never by a path, which a web request must not be able to name.
pub fn in_store(archive: &Archive, given: &str) -> Result<Target> {
    let store = archive.workspace.store();
    if given.eq_ignore_ascii_case("latest") {
        let source = archive.index.latest()?.or(damaged_traces(archive)?.pop());
        let hint = "after `tracer init`, give the agent a task; `tracer demo` shows an example";
        let source =
            source.ok_or_else(|| Error::question("no session is recorded here yet", hint))?;
        return Ok(Target::of(store, source));
    }
    let mut found = by_name(archive, given)?;
    match found.len() {
        0 => {
            let sessions = text::count(archive.index.session_count()?, "session");
            Err(Error::question(
                format!("no session matches {:?}", text::excerpt(given, 80)),
                format!("`tracer ls` lists the {sessions} in this workspace"),
            ))
        }
        1 => Ok(found.remove(0)),
        _ => {
            let names: Vec<String> =
                found.iter().take(6).map(|target| target.name(store)).collect();
            let problem = format!("{} sessions match {given:?}", found.len());
            Err(Error::question(problem, format!("name one, such as {}", names.join(", "))))
        }
    }
}

fn damaged_traces(archive: &Archive) -> Result<Vec<Source>> {
    let sources = archive.index.problems()?.into_iter().map(|(source, _)| source);
    Ok(sources.filter(|source| !source.is_journal()).collect())
}

fn by_name(archive: &Archive, given: &str) -> Result<Vec<Target>> {
    let name = paths::tidy(given.trim());
    let (day, prefix) =
        name.rsplit_once('/').map_or((None, &*name), |(day, id)| (Some(day.replace('-', "")), id));
    let mut matches = archive.index.starting_with(prefix)?;
    let damaged = damaged_traces(archive)?.into_iter().map(|source| (source.session_id(), source));
    matches.extend(damaged.filter(|(id, _)| id.starts_with(&prefix.to_lowercase())));
    matches
        .retain(|(_, source)| day.as_ref().is_none_or(|day| source.day().replace('-', "") == *day));
    if matches.iter().any(|(id, _)| id.eq_ignore_ascii_case(prefix)) {
        matches.retain(|(id, _)| id.eq_ignore_ascii_case(prefix));
    }
    let store = archive.workspace.store();
    let mut targets: Vec<Target> =
        matches.into_iter().map(|(_, source)| Target::of(store, source)).collect();
    targets.sort();
    targets.dedup_by_key(|target| target.name(store));
    Ok(targets)
}

fn by_path(archive: &Archive, path: &Path) -> Option<Target> {
    let store = archive.workspace.store();
    let path = [path.to_owned(), archive.workspace.root().join(path)]
        .iter()
        .find_map(|path| dunce::canonicalize(path).ok())?;
    let folder = dunce::canonicalize(store.folder()).ok();
    match folder.and_then(|folder| Some(paths::tidy(path.strip_prefix(folder).ok()?.to_str()?))) {
        Some(source) => source.contains('/').then(|| Target::of(store, source.into())),
        None => {
            // A source file that was named by mistake must not be reported as a damaged trace.
            let is_meant = path.is_dir()
                || path.extension().is_some_and(|end| end == "json")
                || trace_file::read(&path).is_ok();
            is_meant.then_some(Target::Traced(path))
        }
    }
}
