//! Gathers the recorded edits of a file, under its present name and its former ones.

use std::collections::{BTreeSet, HashSet};

use tracer_git::Blame;
use tracer_model::Timestamp;
use tracer_model::fingerprint::Line;
use tracer_model::record::{Action, Edit};
use tracer_store::journal::Journal;

use super::lineage::{Lineage, Origin, Version};
use super::removals::{Gap, Removals};
use super::repository::Repository;
use super::respacing::Respacings;
use crate::archive::Archive;
use crate::error::Result;

/// Cursor reports no real hunks for a larger file, so writing one whole does not make it new.
const LARGE_SUBSTANCE: u64 = 100_000;

/// A recorded edit, and where the join put it.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub session: String,
    pub step: Option<usize>,
    pub at: Timestamp,
    /// The same, unless the clock had stepped back.
    pub sorts_at: Timestamp,
    pub source: String,
    pub offset: u64,
    was_read: bool,
}

/// Who wrote a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Writer {
    /// A place in `Attribution::changes`.
    pub change: usize,
    pub inferred: bool,
}

pub(crate) struct Attribution {
    pub changes: Vec<Change>,
    pub writers: Vec<Option<Writer>>,
    /// For each line, the change that last altered only its white space.
    pub respacers: Vec<Option<usize>>,
    /// In the order of the file. Empty unless `Subject::with_gaps` is set.
    pub gaps: Vec<Gap>,
    /// The present name first.
    pub names: Vec<String>,
}

pub(crate) struct Subject<'a> {
    pub path: &'a str,
    pub lines: &'a [Line],
    /// The commit that is asked about, if not the work tree.
    pub commit: Option<&'a str>,
    /// The commits that descend from it, where many files are asked about and this is known.
    pub later: Option<&'a HashSet<String>>,
    pub repository: Option<&'a mut Repository>,
    pub with_gaps: bool,
}

pub(crate) type Edits = Vec<(Change, Edit)>;

impl Archive<'_> {
    /// The recorded changes of a file: those with fingerprints, or else the others.
    pub(crate) fn changes_of(&self, path: &str, has_lines: bool) -> Result<Vec<Change>> {
        let sql = "SELECT session, step, at, source, offset, was_read FROM changes WHERE path = ? AND has_lines = ?";
        self.rows(sql, (path, has_lines), |row| {
            Ok(Change {
                session: row.get(0)?,
                step: row.get::<_, Option<u32>>(1)?.map(|step| step as usize),
                at: Timestamp(row.get(2)?),
                sorts_at: Timestamp(row.get(2)?),
                source: row.get(3)?,
                offset: row.get::<_, i64>(4)?.cast_unsigned(),
                was_read: row.get(5)?,
            })
        })
    }

    pub(crate) fn edits_of(&self, path: &str) -> Result<Edits> {
        let changes = self.changes_of(path, true)?;
        let load = |change: Change| {
            let record = Journal::read_at(&self.file(&change.source), change.offset)?;
            let Action::Edit(edit) = record.action else { return None };
            let sorts_at = record.sorts_at.unwrap_or(change.at).max(change.at);
            (edit.path == path && edit.lines.is_some())
                .then_some((Change { sorts_at, ..change }, edit))
        };
        Ok(changes.into_iter().filter_map(load).collect())
    }

    /// `blame` waits for git, which runs meanwhile. It seldom changes the answer, so the work is
    /// done without it, and done again if it knows the file by another name.
    pub(crate) fn attribute<'b>(
        &self,
        mut subject: Subject,
        blame: &dyn Fn() -> &'b Blame,
    ) -> Result<Attribution> {
        let attribution = self.attribute_as(&mut subject, BTreeSet::new(), blame)?;
        let top = subject
            .repository
            .as_ref()
            .map(|repository| repository.top.clone())
            .unwrap_or_default();
        let committed: BTreeSet<&str> =
            blame().commits().iter().map(|commit| &*commit.file).collect();
        let stored = committed
            .iter()
            .map(|name| self.workspace.stored_path(&top.join(name).to_string_lossy()));
        let former: BTreeSet<String> = stored.filter(|name| name != subject.path).collect();
        if former.iter().all(|name| attribution.names.contains(name)) {
            return Ok(attribution);
        }
        self.attribute_as(&mut subject, former, blame)
    }

    /// `former` are names that the file is known to have had.
    pub(crate) fn attribute_as<'b>(
        &self,
        subject: &mut Subject,
        former: BTreeSet<String>,
        blame: &dyn Fn() -> &'b Blame,
    ) -> Result<Attribution> {
        let mut names: Vec<String> = [subject.path.to_owned()].into_iter().chain(former).collect();
        let mut edits = Edits::new();
        for name in &names {
            edits.extend(self.edits_of(name)?);
        }
        self.add_renamed(subject, &mut names, &mut edits)?;
        edits.sort_by_key(|(change, _)| change.sorts_at);
        if let Some(commit) = subject.commit {
            let heads: BTreeSet<&str> =
                edits.iter().filter_map(|(_, edit)| edit.head.as_deref()).collect();
            let git = subject.repository.as_ref().filter(|_| subject.later.is_none());
            let later = git
                .map(|repository| repository.git.descendants(commit, &heads))
                .unwrap_or_default();
            let later = subject.later.unwrap_or(&later);
            edits.truncate(made_before(
                &edits,
                |head| head == commit || later.contains(head),
                blame(),
            ));
        }

        let (mut lineage, mut changes) = (Lineage::default(), Vec::new());
        let (mut seen_names, mut respacings) = (HashSet::new(), Respacings::default());
        let mut removals = Removals::default();
        for (change, mut edit) in edits {
            let lines = edit.lines.take().unwrap_or_default().0;
            respacings.add(changes.len(), &lines, edit.hunks.as_deref().unwrap_or_default());
            if subject.with_gaps {
                removals.add(changes.len(), &edit);
            }
            let repository = subject.repository.as_deref_mut();
            // An agent renames a file by writing it anew, which does not make its lines new.
            if seen_names.insert(edit.path.clone()) && edit.created && names.len() > 1 {
                let former = repository.and_then(|repository| {
                    self.before_rename(repository, &edit, &lines, &names, blame())
                });
                let created = former.is_none() && seen_names.len() == 1;
                lineage.add(Version { lines, hunks: None, created }, || former);
            } else {
                let is_small = lines.iter().map(|line| u64::from(line.substance.len)).sum::<u64>()
                    < LARGE_SUBSTANCE;
                let version = Version { lines, hunks: edit.hunks.take(), created: edit.created };
                lineage
                    .add(version, || self.before_edit(repository, &change, &edit, is_small, blame));
            }
            changes.push(change);
        }
        let writer = |origin: Origin| Writer {
            change: origin.version as usize,
            inferred: lineage.is_inferred(origin),
        };
        let writers =
            lineage.origins(subject.lines).into_iter().map(|origin| origin.map(writer)).collect();
        let gaps = removals.gaps(&lineage, subject.lines, |commit, path| {
            subject.repository.as_mut()?.lines(commit, &self.workspace.root().join(path))
        });
        Ok(Attribution { changes, writers, gaps, respacers: respacings.of(subject.lines), names })
    }

    /// The file as it was committed before an edit: empty if it was new, `None` if that is unknown.
    fn before_edit<'b>(
        &self,
        repository: Option<&mut Repository>,
        change: &Change,
        edit: &Edit,
        is_small: bool,
        blame: &dyn Fn() -> &'b Blame,
    ) -> Option<Vec<Line>> {
        // Cursor reads a file before it edits one.
        let if_new = || {
            ((!change.was_read && is_small) || self.declares_created(change, &edit.path))
                .then(Vec::new)
        };
        let Some((repository, head)) = repository.zip(edit.head.as_ref()) else { return if_new() };
        match repository.lines(head, &self.workspace.root().join(&edit.path)) {
            None if repository.has(head) => if_new(),
            // A squash or a rebase has taken that commit away, and an older one must do.
            None => {
                let older = blame()
                    .commits()
                    .into_iter()
                    .find(|commit| commit.time < change.at.0 / 1_000_000);
                let lines = older.and_then(|commit| {
                    repository.lines(&commit.id, &repository.top.join(&commit.file))
                });
                lines.or_else(|| self.declares_created(change, &edit.path).then(Vec::new))
            }
            found => found,
        }
    }

    fn declares_created(&self, change: &Change, path: &String) -> bool {
        let session = self.session(&change.session);
        session.zip(change.step).is_some_and(|(session, step)| {
            session.steps.get(step).is_some_and(|step| step.files_created.contains(path))
        })
    }
}

/// How many of the edits can be in a commit. One made on top of it cannot, nor can any later one.
fn made_before(edits: &Edits, contains_it: impl Fn(&str) -> bool, blame: &Blame) -> usize {
    let on_top = edits.iter().position(|(_, edit)| edit.head.as_deref().is_some_and(&contains_it));
    let committed = blame
        .commits()
        .first()
        .map_or(i64::MAX, |latest| latest.time.saturating_add(1).saturating_mul(1_000_000));
    // A date before every edit may be a forged one, as reproducible builds and imports write.
    let earlier =
        edits.iter().rposition(|(change, _)| change.at.0 <= committed).map(|last| last + 1);
    on_top.into_iter().chain(earlier).min().unwrap_or(edits.len())
}
