//! A workspace's records, opened for questions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use rusqlite::{Connection, Params, Row};
use tracer_store::journal::{Action, Journal};
use tracer_store::{Settings, Timestamp, Workspace};

use crate::index::{self, Freshness};
use crate::join::{self, Joined, Placement};
use crate::session::Session;
use crate::{Error, Result};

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

    /// A Cursor subagent's journal has no link to its parent. Where it changed a file that exactly
    /// one open session claims, and that claim needs a change to bear it out, this is that change.
    fn adopt_helper(&self, joined: &mut Joined) -> Result<()> {
        let sql = "SELECT DISTINCT s.id FROM mentions m JOIN sessions s ON s.source = m.source
                   WHERE m.path = ?1 AND m.changed AND s.until >= ?2 AND (
                     EXISTS (SELECT 1 FROM links WHERE session = s.id AND subagent AND since <= ?2)
                     OR s.started <= ?2 AND NOT EXISTS (
                       SELECT 1 FROM changes c WHERE c.session = s.id AND c.path = ?1 AND NOT c.helper))";
        for (entry, placement) in joined.entries.iter().zip(&mut joined.placements) {
            let (Some(path), at) = (entry.record.action.changed_path(), entry.record.at) else {
                continue;
            };
            let claimants: Vec<String> = self.column(sql, (path, at.0))?;
            let [claimant] = &claimants[..] else { continue };
            let Some(session) = self.session(claimant) else { continue };
            let step = join::nearest_in_time(&session, session.claims_on(path), at);
            let known = joined.sessions.iter().position(|known| known.id == session.id);
            let place = known.unwrap_or_else(|| {
                joined.sessions.push(session);
                joined.sessions.len() - 1
            });
            *placement = Placement { session: Some(place), step, after: step };
        }
        Ok(())
    }
}

impl Joined {
    /// Whether this looks like a subagent's conversation, which has no prompt and no end.
    pub(crate) fn is_helper(&self) -> bool {
        let is_own = |action: &Action| {
            matches!(action, Action::Prompt { .. } | Action::TurnEnd { .. } | Action::Trace { .. })
        };
        !self.entries.iter().any(|entry| is_own(&entry.record.action))
    }

    pub(crate) fn last_at(&self) -> Timestamp {
        self.entries.last().map(|entry| entry.record.at).unwrap_or_default()
    }
}
