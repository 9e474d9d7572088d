//! A workspace's records, opened for questions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use rusqlite::{Connection, Params, Row};
use tracer_store::journal::Journal;
use tracer_store::{Settings, Workspace};

use crate::error::{Error, Result};
use crate::join::Joined;
use crate::session::Session;
use crate::{Freshness, index};

const SESSIONS_IN_MEMORY: usize = 256;

pub struct Archive<'a> {
    pub workspace: &'a Workspace,
    pub settings: Settings,
    pub(crate) index: Connection,
    loaded: RefCell<HashMap<String, Option<Rc<Session>>>>,
}

impl<'a> Archive<'a> {
    /// Asks a question of an index that is up to date. The index is only a cache: a damaged one is
    /// rebuilt, and one that cannot be written is built in memory.
    pub fn ask<T>(
        workspace: &'a Workspace,
        freshness: Freshness,
        mut question: impl FnMut(&Self) -> Result<T>,
    ) -> Result<T> {
        let store = workspace.store();
        let mut attempt = |index: Result<Connection>| {
            let archive = Self {
                workspace,
                settings: workspace.settings(),
                index: index?,
                loaded: RefCell::default(),
            };
            archive.refresh(freshness)?;
            question(&archive)
        };
        if store.folder().is_dir() && store.create_cache().is_ok() {
            for _ in 0..2 {
                match attempt(index::open(store)) {
                    Err(Error::Index(error)) if index::is_busy(&error) => break,
                    Err(Error::Index(_)) => index::discard(store),
                    answer => return answer,
                }
            }
        }
        attempt(index::in_memory())
    }

    pub(crate) fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .index
            .prepare_cached(sql)?
            .query_map(values, read)?
            .collect::<rusqlite::Result<_>>()?)
    }

    pub(crate) fn column<T: rusqlite::types::FromSql>(
        &self,
        sql: &str,
        values: impl Params,
    ) -> Result<Vec<T>> {
        self.rows(sql, values, |row| row.get(0))
    }

    pub(crate) fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        self.index.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// Where a source, named as in the index, is on the disk.
    pub(crate) fn file(&self, source: &str) -> PathBuf {
        self.workspace.store().folder().join(source)
    }

    /// The traced session with this id, if it can be read.
    pub(crate) fn session(&self, id: &str) -> Option<Rc<Session>> {
        if let Some(loaded) = self.loaded.borrow().get(id) {
            return loaded.clone();
        }
        let sql = "SELECT source FROM sessions WHERE id = ?1 AND folder = \
                   (SELECT max(folder) FROM sessions WHERE id = ?1 AND NOT untraced) ORDER BY source";
        let files: Vec<_> =
            self.column::<String>(sql, [id]).ok()?.iter().map(|source| self.file(source)).collect();
        let session = Session::load(self.workspace, id, &files).ok().flatten().map(Rc::new);
        let mut loaded = self.loaded.borrow_mut();
        if loaded.len() >= SESSIONS_IN_MEMORY {
            loaded.clear();
        }
        loaded.insert(id.into(), session.clone());
        session
    }

    pub(crate) fn forget_sessions(&self) {
        self.loaded.borrow_mut().clear();
    }

    /// Reads a journal and places its actions.
    pub(crate) fn join(&self, source: &str) -> Result<Joined> {
        let mut joined = Joined::new(Journal::read(&self.file(source))?, |id| self.session(id));
        if joined.is_helper() {
            self.adopt_helper(&mut joined)?;
        }
        Ok(joined)
    }
}
