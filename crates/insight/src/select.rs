//! Finds the session that a person means: by id, prefix, `DATE/ID`, path or `latest`.

use std::path::{Path, PathBuf};

use tracer_model::{paths, text};
use tracer_store::{Store, journal, trace_file};

use crate::archive::Archive;
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// A session's folder, or one trace file outside the store.
    Traced(PathBuf),
    /// A journal, by its name in the index.
    Untraced(String),
}

impl Archive<'_> {
    pub fn select(&self, given: &str) -> Result<Target> {
        match self.select_stored(given) {
            Err(error @ Error::Question { .. }) if self.by_name(given)?.is_empty() => {
                self.by_path(Path::new(given)).ok_or(error)
            }
            selected => selected,
        }
    }

    /// Like `select`, but not by a path.
    pub fn select_stored(&self, given: &str) -> Result<Target> {
        if given.eq_ignore_ascii_case("latest") {
            let sql = "SELECT source FROM sessions ORDER BY started DESC, source DESC LIMIT 1";
            let latest = self.column::<String>(sql, [])?.pop();
            let damaged = self.damaged_traces()?.pop();
            let hint = "after `tracer init`, give the agent a task; `tracer demo` shows an example";
            let source = latest
                .or(damaged)
                .ok_or_else(|| Error::question("no session is recorded here yet", hint))?;
            return Ok(self.target(&source));
        }
        let mut found = self.by_name(given)?;
        match found.len() {
            0 => Err(self.not_found(given)?),
            1 => Ok(found.remove(0)),
            _ => {
                let names: Vec<String> =
                    found.iter().take(6).map(|target| self.name_of(target)).collect();
                let problem = format!("{} sessions match {given:?}", found.len());
                Err(Error::question(problem, format!("name one, such as {}", names.join(", "))))
            }
        }
    }

    /// A name that `select` takes.
    pub fn name_of(&self, target: &Target) -> String {
        match target {
            Target::Traced(folder) => self.workspace.store().name_of(folder),
            Target::Untraced(source) => journal::untraced_id(Path::new(source)),
        }
    }

    pub(crate) fn target(&self, source: &str) -> Target {
        match source.split('/').collect::<Vec<_>>()[..] {
            [day, id, ..] if day != Store::JOURNALS => Target::Traced(self.file(day).join(id)),
            _ => Target::Untraced(source.into()),
        }
    }

    fn damaged_traces(&self) -> Result<Vec<String>> {
        self.column(
            "SELECT source FROM sources WHERE problem IS NOT NULL AND source NOT LIKE 'journal/%'",
            [],
        )
    }

    fn by_name(&self, given: &str) -> Result<Vec<Target>> {
        let name = paths::tidy(given.trim());
        let (day, prefix) = name
            .rsplit_once('/')
            .map_or((None, &*name), |(day, id)| (Some(day.replace('-', "")), id));
        let sql = "SELECT id, source FROM sessions WHERE id >= ?1 AND id < ?1 || char(1114111)
                   OR id >= lower(?1) AND id < lower(?1) || char(1114111)";
        let mut matches: Vec<(String, String)> =
            self.rows(sql, [prefix], |row| Ok((row.get(0)?, row.get(1)?)))?;
        for source in self.damaged_traces()? {
            let id = source
                .split('/')
                .nth(1)
                .filter(|id| id.starts_with(&prefix.to_lowercase()))
                .map(str::to_owned);
            matches.extend(id.map(|id| (id, source)));
        }
        matches.retain(|(_, source)| {
            day.as_ref().is_none_or(|day| source.replace('-', "").starts_with(&format!("{day}/")))
        });
        if matches.iter().any(|(id, _)| id.eq_ignore_ascii_case(prefix)) {
            matches.retain(|(id, _)| id.eq_ignore_ascii_case(prefix));
        }
        let mut targets: Vec<Target> =
            matches.iter().map(|(_, source)| self.target(source)).collect();
        targets.sort();
        targets.dedup();
        Ok(targets)
    }

    fn by_path(&self, path: &Path) -> Option<Target> {
        let path = [path.to_owned(), self.workspace.root().join(path)]
            .iter()
            .find_map(|path| dunce::canonicalize(path).ok())?;
        let store = dunce::canonicalize(self.workspace.store().folder()).ok();
        match store.and_then(|store| Some(paths::tidy(path.strip_prefix(store).ok()?.to_str()?))) {
            Some(source) => source.contains('/').then(|| self.target(&source)),
            None => {
                // A source file that was named by mistake is no damaged trace.
                let is_meant = path.is_dir()
                    || path.extension().is_some_and(|end| end == "json")
                    || trace_file::read(&path).is_ok();
                is_meant.then_some(Target::Traced(path))
            }
        }
    }

    fn not_found(&self, given: &str) -> Result<Error> {
        let total: u32 = self.column("SELECT count(*) FROM sessions", [])?.pop().unwrap_or(0);
        let hint = format!(
            "`tracer ls` lists the {} in this workspace",
            text::count(total as usize, "session")
        );
        Ok(Error::question(format!("no session matches {:?}", text::excerpt(given, 80)), hint))
    }
}
