//! A workspace's records, opened for questions.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use tracer_index::{Freshness, Index, Source};
use tracer_model::{RepoPath, SessionId};
use tracer_shell::CommandLine;
use tracer_store::images::Images;
use tracer_store::sight::Sight;
use tracer_store::{Settings, Workspace};

use crate::error::Result;
use crate::reader::{JoinedJournal, Reader};
use crate::session::{Session, Unreadable};
use crate::{indexing, loading, untraced};

pub struct Archive {
    pub workspace: Workspace,
    pub settings: Settings,
    pub(crate) index: Index,
    pub(crate) reader: Reader,
    /// The paths of which an image could not be read.
    pub(crate) lost_images: RefCell<BTreeSet<RepoPath>>,
    sight: RefCell<Option<Sight>>,
    command_lines: RefCell<HashMap<String, Rc<CommandLine>>>,
}

impl Archive {
    /// Brings the index up to date. What is written after this is not seen.
    pub fn open(workspace: &Workspace, freshness: Freshness) -> Result<Self> {
        let workspace = &workspace.with_relatives();
        Ok(Self {
            index: Index::open(workspace, freshness, indexing::fill)?,
            workspace: workspace.clone(),
            settings: workspace.settings(),
            reader: Reader::default(),
            lost_images: RefCell::default(),
            sight: RefCell::default(),
            command_lines: RefCell::default(),
        })
    }

    pub fn session_count(&self) -> Result<usize> {
        Ok(self.index.session_count()?)
    }

    /// The files that could not be read, in whole or in part.
    pub fn unreadable(&self) -> Result<Vec<Unreadable>> {
        let named = |(source, error)| Unreadable {
            file: self.workspace.shown_path(&self.file(&source)),
            error,
        };
        Ok(self.index.problems()?.into_iter().map(named).collect())
    }

    /// Damage among the images shows only when a question needs them, so this is asked afterwards.
    pub fn unreadable_images(&self) -> Vec<Unreadable> {
        let named = |path: &RepoPath| Unreadable {
            file: self.workspace.shown_path(&Images::new(&self.workspace).file(path)),
            error: format!("some edits of {path} have lost their fingerprints, and are left out"),
        };
        self.lost_images.borrow().iter().map(named).collect()
    }

    /// Agents run the same few commands again and again, so the latest are kept parsed.
    pub(crate) fn command_line(&self, text: &str) -> Rc<CommandLine> {
        const KEPT: usize = 1000;
        let mut known = self.command_lines.borrow_mut();
        if known.len() >= KEPT {
            known.clear();
        }
        known.entry(text.into()).or_insert_with(|| CommandLine::parse(text).into()).clone()
    }

    /// Whether a sweep would see this file change.
    pub(crate) fn is_in_sight(&self, path: &RepoPath) -> bool {
        self.sight.borrow_mut().get_or_insert_with(|| Sight::of(self.workspace.root())).covers(path)
    }

    /// A conversation's work outside any trace. `None` if that changed no file.
    pub(crate) fn untraced(&self, source: &Source, read: &JoinedJournal) -> Option<Rc<Session>> {
        let session =
            || untraced::session(&read.conversation, &self.file(source), &self.settings.prices);
        read.untraced
            .get_or_init(|| Some(loading::with_marks(session()?, &self.workspace).into()))
            .clone()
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

    pub(crate) fn journal(&self, source: &Source) -> Result<Rc<JoinedJournal>> {
        Ok(self.reader.journal(&self.index, source)?)
    }
}
