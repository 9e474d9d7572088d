//! The traces that a process has written lately. The file is the truth and these copies a cache,
//! until the whole store is deleted and they are all that is left.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::disk::{self, Stamp};
use crate::document::Document;
use crate::layout::LOCK_PATIENCE;
use crate::{Error, Result, SessionId, Store};

const SESSIONS_IN_MEMORY: usize = 16;

struct Held {
    id: SessionId,
    file: PathBuf,
    document: Document,
    /// The file as this copy was read from it or written to it.
    stamp: Option<Stamp>,
    /// The store that the file was in.
    birth: Option<Stamp>,
}

pub(super) struct HeldTraces {
    store: Store,
    /// Most recently used last.
    held: VecDeque<Held>,
    /// The sessions that were written back from memory.
    pub restored: Vec<SessionId>,
}

impl HeldTraces {
    pub(super) fn new(store: Store) -> Self {
        Self { store, held: VecDeque::new(), restored: Vec::new() }
    }

    pub(super) fn create(
        &mut self,
        id: SessionId,
        file: PathBuf,
        document: Document,
    ) -> Result<()> {
        self.restore_wiped()?;
        let mut held = Held { id, file, document, stamp: None, birth: None };
        self.store.create()?;
        disk::create_folder(held.folder())?;
        held.save(&self.store).inspect_err(|_| drop(std::fs::remove_dir(held.folder())))?;
        self.hold(held);
        Ok(())
    }

    /// Changes the session's last trace file under its lock.
    pub(super) fn update<T>(
        &mut self,
        id: &SessionId,
        patience: Duration,
        change: impl FnOnce(&mut Document) -> Result<T>,
    ) -> Result<(T, PathBuf)> {
        let folder = self.folder_of(id)?;
        let _lock = Store::lock_session(&folder, patience)?;
        let file = Store::trace_files(&folder)?.pop().ok_or(Error::UnknownSession(id.clone()))?;
        let stamp = Stamp::of(&file);
        // Taken out while it changes, so that a panic leaves no half-made copy.
        let position = self.held.iter().position(|held| held.id == *id);
        let mut held = match position.and_then(|position| self.held.remove(position)) {
            Some(held) if held.file == file && held.stamp == stamp => held,
            stale => {
                // Before the file is read, so that memory never holds a large trace twice.
                drop(stale);
                let (document, birth) = (Document::load(&file)?, self.store.birth());
                Held { id: id.clone(), file: file.clone(), document, stamp, birth }
            }
        };
        let before = held.document.savepoint();
        let result =
            change(&mut held.document).and_then(|result| held.save(&self.store).map(|()| result));
        if result.is_err() {
            held.document.roll_back(before);
        }
        self.hold(held);
        Ok((result?, file))
    }

    fn folder_of(&mut self, id: &SessionId) -> Result<PathBuf> {
        match self.held.iter().find(|held| held.id == *id) {
            Some(held) if held.file.exists() => return Ok(held.folder().into()),
            Some(_) => self.restore_wiped()?,
            None => {}
        }
        self.store.session_folder(id)
    }

    /// `git clean` deletes the whole store, with the steps that were acknowledged. A session that
    /// has gone from a store which is still the same was removed on purpose, and stays removed.
    fn restore_wiped(&mut self) -> Result<()> {
        let birth = self.store.birth();
        let is_wiped = |held: &Held| {
            held.birth != birth || held.folder().parent().is_some_and(|day| !day.exists())
        };
        self.held.retain(|held| held.file.exists() || (held.document.is_open() && is_wiped(held)));
        for held in self.held.iter_mut().filter(|held| !held.file.exists()) {
            self.store.create()?;
            disk::create_folder(held.folder())?;
            let _lock = Store::lock_session(held.folder(), LOCK_PATIENCE)?;
            if !held.file.exists() {
                held.save(&self.store)?;
                self.restored.push(held.id.clone());
            }
        }
        Ok(())
    }

    fn hold(&mut self, held: Held) {
        if self.held.len() == SESSIONS_IN_MEMORY {
            self.held.pop_front();
        }
        self.held.push_back(held);
    }
}

impl Held {
    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    fn save(&mut self, store: &Store) -> Result<()> {
        store.flagging(&self.file, || self.document.save(&self.file))?;
        (self.stamp, self.birth) = (Stamp::of(&self.file), store.birth());
        Ok(())
    }
}
