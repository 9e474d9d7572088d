//! A workspace's records, opened for questions.

use std::path::PathBuf;
use std::rc::Rc;

use tracer_index::{Freshness, Index, Source};
use tracer_model::SessionId;
use tracer_store::{Settings, Workspace};

use crate::error::Result;
use crate::indexing;
use crate::reader::{JoinedJournal, Reader};
use crate::session::{Session, Unreadable};

pub struct Archive {
    pub workspace: Workspace,
    pub settings: Settings,
    pub(crate) index: Index,
    pub(crate) reader: Reader,
}

impl Archive {
    /// Brings the index up to date. What is written after this is not seen.
    pub fn open(workspace: &Workspace, freshness: Freshness) -> Result<Self> {
        Ok(Self {
            index: Index::open(workspace, freshness, indexing::fill)?,
            workspace: workspace.clone(),
            settings: workspace.settings(),
            reader: Reader::default(),
        })
    }

    /// The files that could not be read, in whole or in part.
    pub fn unreadable(&self) -> Result<Vec<Unreadable>> {
        let named = |(source, error)| Unreadable {
            file: self.workspace.shown_path(&self.file(&source)),
            error,
        };
        Ok(self.index.problems()?.into_iter().map(named).collect())
    }

    pub(crate) fn file(&self, source: &Source) -> PathBuf {
        source.file(self.workspace.store())
    }

    /// The traced session with this id, if it can be read.
    pub(crate) fn session(&self, id: &SessionId) -> Result<Option<Rc<Session>>> {
        Ok(self.reader.session(&self.index, id)?)
    }

    /// Those of the sessions that are traced and can be read.
    pub(crate) fn sessions(&self, ids: Vec<SessionId>) -> Result<Vec<Rc<Session>>> {
        ids.iter().filter_map(|id| self.session(id).transpose()).collect()
    }

    pub(crate) fn journal(&self, source: &Source) -> Result<JoinedJournal> {
        Ok(self.reader.journal(&self.index, source)?)
    }
}
