//! One session in full: what the agent said, and what the hooks saw it do.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tracer_model::Timestamp;
use tracer_model::record::{Action, Record};
use tracer_model::trace::Touch;
use tracer_store::{Stamp, Store};

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::join::Joined;
use crate::select::Target;
use crate::session::{Session, Unreadable, problem_of};

/// A day. Without a bound, each session would look through every later subagent.
const LONGEST_HELPER_MICROS: i64 = 86_400_000_000;

/// An action that a hook saw.
#[derive(Debug)]
pub struct Observed {
    pub record: Record,
    /// The step that lists the action's file.
    pub step: Option<usize>,
    /// The step that was last declared when the action happened.
    pub after: Option<usize>,
    pub journal: Rc<Path>,
    /// Where its line starts in the journal.
    pub offset: u64,
}

impl Observed {
    pub fn is_undeclared(&self) -> bool {
        self.step.is_none() && self.record.action.changes_a_file()
    }

    /// The file that the action was about, and what happened to it.
    pub fn touch(&self) -> Option<(Touch, &str)> {
        match &self.record.action {
            Action::Read { path } => Some((Touch::Read, path)),
            Action::Edit(edit) if edit.created => Some((Touch::Created, &edit.path)),
            Action::Edit(edit) => Some((Touch::Modified, &edit.path)),
            Action::Delete { path } => Some((Touch::Deleted, path)),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Timeline {
    pub session: Rc<Session>,
    /// In order, tracer's own markers included. Empty where no hook saw the session.
    pub actions: Vec<Observed>,
    /// The files that subagents of unknown parentage changed while the session was open.
    pub changed_by_helpers: HashSet<String>,
    pub unreadable: Vec<Unreadable>,
}

/// What happened to one file in a session.
#[derive(Debug, Default)]
pub struct FileHistory {
    pub declared: BTreeMap<Touch, Vec<usize>>,
    pub undeclared: BTreeSet<Touch>,
}

impl Timeline {
    pub fn is_observed(&self) -> bool {
        !self.actions.is_empty()
    }

    pub(crate) fn last_active(&self) -> Option<Timestamp> {
        self.session.last_declared().max(self.actions.last().map(|action| action.record.at))
    }

    /// The files that were changed with no step to say so, in the order of their names.
    pub fn undeclared_files(&self) -> BTreeSet<&str> {
        let undeclared = self.actions.iter().filter(|action| action.is_undeclared());
        undeclared.filter_map(|action| action.record.action.changed_path()).collect()
    }

    pub fn files(&self) -> BTreeMap<&str, FileHistory> {
        let mut files: BTreeMap<&str, FileHistory> = BTreeMap::new();
        for (place, step) in self.session.steps.iter().enumerate() {
            for (touch, paths) in step.file_lists() {
                for path in paths {
                    let steps = files.entry(path).or_default().declared.entry(touch).or_default();
                    steps.extend((steps.last() != Some(&place)).then_some(place));
                }
            }
        }
        for (touch, path) in
            self.actions.iter().filter(|action| action.is_undeclared()).filter_map(Observed::touch)
        {
            files.entry(path).or_default().undeclared.insert(touch);
        }
        files
    }

    /// The files and folders of which one changes when the session grows. The last is where writers
    /// flag what they have changed, which shows a conversation that has just joined in.
    pub fn sources(&self, store: &Store) -> Vec<PathBuf> {
        let traces = self.session.parts.iter().flat_map(|part| part.file.ancestors().take(2));
        let files: BTreeSet<&Path> =
            traces.chain(self.actions.iter().map(|action| &*action.journal)).collect();
        files
            .into_iter()
            .map(Path::to_owned)
            .chain([store.journal_folder(), store.flags_folder()])
            .collect()
    }

    fn take(&mut self, file: &Path, shown: String, joined: Joined, positions: &[usize]) {
        let journal: Rc<Path> = file.into();
        self.unreadable.extend(joined.damage.map(|error| Unreadable { file: shown, error }));
        for (position, (record, placement)) in
            joined.records.into_iter().zip(joined.placements).enumerate()
        {
            if positions.binary_search(&position).is_ok() {
                let own =
                    |step: Option<usize>| step.filter(|step| *step < self.session.steps.len());
                let (step, after) = (own(placement.step), own(placement.after));
                self.actions.push(Observed {
                    record,
                    step,
                    after,
                    journal: journal.clone(),
                    offset: joined.offsets[position],
                });
            }
        }
    }
}

impl Archive<'_> {
    /// The timeline of the session with exactly this id, traced or not.
    pub fn timeline_of(&self, id: &str) -> Result<Option<Timeline>> {
        if let Some(session) = self.session(id) {
            return self.observe(session).map(Some);
        }
        let source = self
            .column::<String>("SELECT source FROM sessions WHERE id = ? AND untraced", [id])?
            .pop();
        source.map(|source| self.timeline(&Target::Untraced(source))).transpose()
    }

    /// Changes whenever the session does, and costs far less than its timeline.
    pub fn version_of(&self, id: &str) -> Result<String> {
        let sql = "SELECT stamp FROM sources WHERE source IN (SELECT source FROM sessions WHERE id = ?1
                   UNION SELECT source FROM links WHERE session = ?1 UNION SELECT source FROM changes WHERE session = ?1)";
        let marks =
            id.parse().ok().and_then(|id| Stamp::of(&self.workspace.store().marks_file(&id)));
        let stamps = self.column::<i64>(sql, [id])?.into_iter().chain(marks.map(Stamp::digest));
        Ok(format!("{:x}", stamps.fold(0, i64::wrapping_add)))
    }

    pub fn timeline(&self, target: &Target) -> Result<Timeline> {
        let missing = || {
            Error::question(
                format!("{} holds no session", self.name_of(target)),
                "`tracer ls` lists the sessions",
            )
        };
        match target {
            Target::Traced(path) => self.observe(self.load(path)?.ok_or_else(missing)?.into()),
            Target::Untraced(source) => {
                let (file, joined) = (self.file(source), self.join(source)?);
                let mut timeline = unobserved(
                    joined
                        .untraced_session(&file, &self.settings)
                        .ok_or_else(missing)?
                        .with_marks(self.workspace)
                        .into(),
                );
                let positions = joined.untraced_positions();
                timeline.take(&file, self.workspace.shown_path(&file), joined, &positions);
                Ok(timeline)
            }
        }
    }

    fn load(&self, path: &Path) -> Result<Option<Session>> {
        let files: Vec<PathBuf> =
            if path.is_dir() { Store::trace_files(path)? } else { vec![path.into()] };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut session = Session::load(self.workspace, &name, &files)?;
        // Outside the store, a folder's name says nothing.
        if let Some(session) =
            session.as_mut().filter(|_| !path.starts_with(self.workspace.store().folder()))
        {
            session.id = Some(session.header().session_id.clone())
                .filter(|id| !id.is_empty())
                .unwrap_or(name.into());
        }
        Ok(session)
    }

    fn observe(&self, session: Rc<Session>) -> Result<Timeline> {
        let id = session.id.clone();
        let mut timeline = unobserved(session);
        for source in self.journals_of(&id)? {
            let file = self.file(&source);
            let shown = self.workspace.shown_path(&file);
            match self.join(&source) {
                Ok(joined) => {
                    let is_own = |position: &usize| {
                        joined.placements[*position]
                            .session
                            .is_some_and(|place| joined.sessions[place].id == id)
                    };
                    let positions: Vec<usize> = (0..joined.records.len()).filter(is_own).collect();
                    timeline.take(&file, shown, joined, &positions);
                }
                Err(Error::Store(error)) => {
                    timeline.unreadable.push(Unreadable { file: shown, error: problem_of(&error) })
                }
                Err(other) => return Err(other),
            }
        }
        timeline.actions.sort_by_key(|action| action.record.at);
        let sql = "SELECT DISTINCT c.path FROM sessions s JOIN helpers h ON h.until BETWEEN s.started AND s.until + ?2
                   JOIN changes c ON c.source = h.source WHERE s.id = ?1 AND c.at BETWEEN s.started AND s.until";
        timeline.changed_by_helpers =
            self.column(sql, (&id, LONGEST_HELPER_MICROS))?.into_iter().collect();
        Ok(timeline)
    }
}

fn unobserved(session: Rc<Session>) -> Timeline {
    Timeline {
        unreadable: session.unreadable.clone(),
        session,
        actions: Vec::new(),
        changed_by_helpers: HashSet::new(),
    }
}
