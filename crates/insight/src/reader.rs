//! Reads the sessions and the journals that the index points to.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::{Rc, Weak};
use std::thread::{self, JoinHandle};

use index_vec::IndexVec;
use tracer_index::{Index, Result, Source};
use tracer_model::record::Action;
use tracer_model::{RepoPath, SessionId};
use tracer_store::journal::Journal;

use crate::loading;
use crate::rebasing::Rebase;
use crate::requests::{Asked, Requests};
use tracer_join::session::Session;
use tracer_join::{Conversation, Outcome, Placement, Position};

const SESSIONS_IN_MEMORY: usize = 256;

/// A conversation with many sessions is joined once for them all, while its records fit in this.
const RECORDS_IN_MEMORY: usize = 100_000;

pub(crate) struct JoinedJournal {
    pub conversation: Conversation,
    /// Where each record's line starts in the file.
    pub offsets: IndexVec<Position, u64>,
    /// What is wrong with the file, if some lines had to be skipped.
    pub damage: Option<String>,
    /// The records of each traced session, in order.
    pub positions: HashMap<SessionId, Vec<Position>>,
    /// Its work outside any trace, once that has been asked for.
    pub untraced: OnceCell<Option<Rc<Session>>>,
    requests: OnceCell<Requests>,
}

impl JoinedJournal {
    pub(crate) fn requests(&self) -> &Requests {
        self.requests.get_or_init(|| Requests::of(&self.conversation))
    }

    /// The request that a change answered.
    pub(crate) fn request_behind(&self, change: Position) -> Option<&Asked> {
        self.requests().behind(&self.conversation, change)
    }

    /// The record whose line starts there.
    pub(crate) fn position_of(&self, offset: u64) -> Option<Position> {
        // Only a record that was reported again, or was backdated, is out of order.
        self.offsets
            .binary_search(&offset)
            .ok()
            .or_else(|| self.offsets.position(|it| *it == offset))
    }
}

/// Remembers the sessions and the journals that it has read lately.
#[derive(Default)]
pub(crate) struct Reader {
    sessions: RefCell<HashMap<SessionId, Option<Rc<Session>>>>,
    /// Those of the journals in memory, which cost nothing more to find again.
    in_journals: RefCell<HashMap<SessionId, Weak<Session>>>,
    ahead: Cell<Option<JoinHandle<Vec<Session>>>>,
    /// The latest first.
    journals: RefCell<VecDeque<(Source, Rc<JoinedJournal>)>>,
}

impl Reader {
    /// Starts to read the sessions behind a file's changes, while the caller attributes its lines.
    pub(crate) fn read_ahead(&self, index: &Index, path: &RepoPath) -> Result<()> {
        let (workspace, mut traces) =
            (index.workspace().clone(), index.traces_behind(path, SESSIONS_IN_MEMORY / 2)?);
        traces.retain(|(id, _)| !self.sessions.borrow().contains_key(id));
        let is_worth_a_thread = traces.len() > 4;
        let read = move || {
            let session = |traces: &[(SessionId, Source)]| {
                let files = Vec::from_iter(traces.iter().map(|(_, it)| it.file(workspace.store())));
                loading::session(&workspace, &traces[0].0, &files).ok()?
            };
            traces.chunk_by(|a, b| a.0 == b.0).filter_map(session).collect()
        };
        self.ahead
            .set(is_worth_a_thread.then(|| thread::Builder::new().spawn(read).ok()).flatten());
        Ok(())
    }

    /// The traced session with this id. One that cannot be read is `None`, and the index names it.
    pub(crate) fn session(&self, index: &Index, id: &SessionId) -> Result<Option<Rc<Session>>> {
        for session in self.ahead.take().and_then(|it| it.join().ok()).unwrap_or_default() {
            self.sessions.borrow_mut().entry(session.id.clone()).or_insert(Some(session.into()));
        }
        if let Some(known) = self.sessions.borrow().get(id) {
            return Ok(known.clone());
        }
        if let Some(known) = self.in_journals.borrow().get(id).and_then(Weak::upgrade) {
            return Ok(Some(known));
        }
        let workspace = index.workspace();
        let files: Vec<_> =
            index.traces_of(id)?.iter().map(|source| source.file(workspace.store())).collect();
        let session = loading::session(workspace, id, &files).ok().flatten().map(Rc::new);
        if self.sessions.borrow().len() >= SESSIONS_IN_MEMORY {
            self.forget();
        }
        self.sessions.borrow_mut().insert(id.clone(), session.clone());
        Ok(session)
    }

    pub(crate) fn forget(&self) {
        self.sessions.borrow_mut().clear();
    }

    pub(crate) fn journal(&self, index: &Index, source: &Source) -> Result<Rc<JoinedJournal>> {
        if let Some((_, known)) = self.journals.borrow().iter().find(|(known, _)| known == source) {
            return Ok(known.clone());
        }
        let mut room = RECORDS_IN_MEMORY;
        self.journals.borrow_mut().retain(|(_, known)| {
            let fits = known.positions.len() > 1 && known.offsets.len() <= room;
            room -= if fits { known.offsets.len() } else { 0 };
            fits
        });
        let read = Rc::new(self.read_journal(index, source)?);
        let mut in_journals = self.in_journals.borrow_mut();
        in_journals.retain(|_, session| session.strong_count() > 0);
        in_journals
            .extend(read.conversation.sessions.iter().map(|it| (it.id.clone(), Rc::downgrade(it))));
        self.journals.borrow_mut().push_front((source.clone(), read.clone()));
        Ok(read)
    }

    pub(crate) fn read_journal(&self, index: &Index, source: &Source) -> Result<JoinedJournal> {
        let file = source.file(index.workspace().store());
        let Journal { records, offsets, damage } =
            Rebase::of(index.workspace(), &file).journal(Journal::read(&file)?);
        let mut sessions = HashMap::new();
        let outcome = index
            .join_of(source, layout(&offsets))?
            .and_then(|it| postcard::from_bytes::<Outcome>(&it).ok());
        let marked = records.iter().filter_map(|record| match &record.action {
            Action::Trace { session, .. } => Some(session),
            _ => None,
        });
        for id in marked.chain(outcome.iter().flat_map(|it| &it.sessions)) {
            if !sessions.contains_key(id) {
                sessions.insert(id.clone(), self.session(index, id)?);
            }
        }
        let find = |id: &SessionId| sessions.get(id)?.clone();
        // The index has the outcome, unless it is being filled or the journal has grown since.
        let conversation =
            match outcome.filter(|it| it.sessions.iter().all(|id| find(id).is_some())) {
                Some(outcome) => outcome.over(records, find),
                None => self.with_subagents_changes(index, tracer_join::join(records, find))?,
            };
        let mut positions: HashMap<SessionId, Vec<Position>> = HashMap::new();
        for position in conversation.records.indices() {
            if let Some(session) = conversation.session_at(position) {
                positions.entry(session.id.clone()).or_default().push(position);
            }
        }
        Ok(JoinedJournal {
            conversation,
            offsets: offsets.into(),
            damage,
            positions,
            untraced: OnceCell::new(),
            requests: OnceCell::new(),
        })
    }

    /// A subagent's journal often has no link to its parent. A change in it goes to a session only
    /// if exactly one can have delegated it.
    fn with_subagents_changes(
        &self,
        index: &Index,
        mut conversation: Conversation,
    ) -> Result<Conversation> {
        if !conversation.looks_like_a_subagents() {
            return Ok(conversation);
        }
        let Conversation { records, placements, sessions, .. } = &mut conversation;
        for (record, placement) in records.iter().zip(placements) {
            let Some(path) = record.action.changed_path() else { continue };
            let claimants = index.claimants_that_may_have_delegated(path, record.at)?;
            let [claimant] = &claimants[..] else { continue };
            let Some(session) = self.session(index, claimant)? else { continue };
            let step = tracer_join::nearest_in_time(&session, session.claims_on(path), record.at);
            let known = sessions.position(|known| known.id == session.id);
            let session = Some(known.unwrap_or_else(|| sessions.push(session)));
            *placement = Placement { session, step, after: step };
        }
        Ok(conversation)
    }
}

/// Changes whenever a record is added, moved or reported again.
pub(crate) fn layout(offsets: &[u64]) -> i64 {
    let bytes = Vec::from_iter(offsets.iter().flat_map(|offset| offset.to_le_bytes()));
    tracer_model::stable_hash(&[&bytes]).cast_signed()
}
