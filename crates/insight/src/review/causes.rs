//! Gives each part of a changed file its cause: a step, an undeclared edit, or nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use tracer_git::Blame;
use tracer_model::file_kinds;
use tracer_model::fingerprint::Line;
use tracer_model::kinds::State;

use super::branch::Branch;
use super::files::{ChangedFile, Status};
use crate::archive::Archive;
use crate::error::Result;
use crate::why::history::{Attribution, Change, Subject};
use crate::why::repository::Repository;
use crate::why::{Decision, Evidence, Range};

#[derive(Clone, Debug)]
pub struct Cause {
    pub evidence: Evidence,
    pub decision: Arc<Decision>,
    /// The step's place in its session.
    pub step: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum What {
    /// Lines were added, perhaps in place of others.
    Lines,
    /// Lines were removed, and none added.
    Removed,
    Deleted,
    Renamed,
    Binary,
    /// Only white space or the file's mode changed, or the new file is empty.
    Layout,
}

/// A part of the diff that has one cause.
#[derive(Clone, Debug, Serialize)]
pub struct Piece {
    pub path: String,
    pub what: What,
    /// The new lines, counted from 1. For removed lines, both are the line that now follows them.
    pub start: Option<usize>,
    pub end: Option<usize>,
    pub old_path: Option<String>,
    /// What it counts for in the share: its lines that are not blank or merely re-indented, or 1.
    pub weight: usize,
    pub evidence: Evidence,
    /// Each line with its `+` or `-`, where that was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<String>,
    #[serde(skip)]
    pub cause: Cause,
}

pub(super) struct Causes<'a> {
    pub archive: &'a Archive<'a>,
    pub branch: &'a Branch,
    pub repository: Repository,
    pub with_diff: bool,
    nobody: Cause,
    /// The commits that descend from the head.
    later: HashSet<String>,
}

/// The causes within one file.
pub(super) struct FileCauses<'f> {
    pub file: &'f ChangedFile,
    /// For lines that no hook saw written: what is known of the file as a whole.
    pub fallback: Cause,
    known: HashMap<(String, std::result::Result<usize, u64>), Cause>,
}

impl Cause {
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.decision, &other.decision)
    }
}

impl<'a> Causes<'a> {
    pub(super) fn new(
        archive: &'a Archive<'a>,
        branch: &'a Branch,
        repository: Repository,
        with_diff: bool,
    ) -> Self {
        let nobody = Cause { evidence: Evidence::None, decision: Arc::default(), step: None };
        let later = branch
            .head
            .as_ref()
            .map(|head| repository.git.all_descendants(head))
            .unwrap_or_default();
        Self { archive, branch, repository, with_diff, nobody, later }
    }

    /// With no `git blame`, which would be a process for each file.
    pub(super) fn attribute(
        &mut self,
        path: &str,
        old_path: Option<&String>,
        lines: &[Line],
    ) -> Result<Attribution> {
        let (no_blame, former) = (Blame::default(), BTreeSet::from_iter(old_path.cloned()));
        let mut subject = Subject {
            path,
            lines,
            commit: self.branch.head.as_deref(),
            later: Some(&self.later),
            repository: Some(&mut self.repository),
            with_gaps: false,
        };
        self.archive.attribute_as(&mut subject, former, &|| &no_blame)
    }

    /// The pieces of a file, and its added lines as `why` gives them.
    pub(super) fn of(&mut self, file: &ChangedFile) -> Result<(Vec<Piece>, Vec<Range>)> {
        let mut causes = FileCauses { file, fallback: self.nobody.clone(), known: HashMap::new() };
        let whole = self.of_whole_file(&mut causes)?;
        let (mut pieces, mut ranges) = (Vec::new(), Vec::new());
        if file.status != Status::Deleted && !file.binary {
            self.of_hunks(&mut causes, &mut pieces, &mut ranges)?;
        }
        let what = match file.status {
            Status::Deleted => What::Deleted,
            Status::Renamed => What::Renamed,
            _ if file.binary => What::Binary,
            _ if pieces.is_empty() => What::Layout,
            _ => return Ok((pieces, ranges)),
        };
        let weight = if what == What::Deleted {
            file.old.image.iter().filter(|line| !line.is_blank()).count()
        } else {
            0
        };
        pieces.insert(0, self.piece(file, what, weight.max(1), whole));
        Ok((pieces, ranges))
    }

    pub(super) fn piece(
        &self,
        file: &ChangedFile,
        what: What,
        weight: usize,
        cause: Cause,
    ) -> Piece {
        let old_path = file.old_path.clone().filter(|_| what == What::Renamed);
        Piece {
            path: file.path.clone(),
            what,
            start: None,
            end: None,
            old_path,
            weight,
            evidence: cause.evidence,
            diff: Vec::new(),
            cause,
        }
    }

    pub(super) fn observed(&self, causes: &mut FileCauses, change: &Change) -> Result<Cause> {
        let key = (change.session.clone(), change.step.ok_or(change.offset));
        if let Some(known) = causes.known.get(&key) {
            return Ok(known.clone());
        }
        let decision = self.archive.decision_of(change, &causes.file.names())?.into();
        Ok(causes
            .known
            .entry(key)
            .or_insert(Cause { evidence: Evidence::Observed, decision, step: change.step })
            .clone())
    }

    /// Whether a removal that no line is left to prove may be this change's work.
    pub(super) fn may_be_from(&self, change: &Change) -> bool {
        let session = self.archive.session(&change.session);
        session.is_none_or(|session| {
            self.branch.is_near(&session) && session.state() != State::ABORTED
        })
    }

    /// What deleted, renamed or replaced the file. This also sets the fallback for its lines.
    fn of_whole_file(&self, causes: &mut FileCauses) -> Result<Cause> {
        let (file, names) = (causes.file, causes.file.names());
        let is_recent = |change: &Change| self.may_be_from(change);
        let latest = |has_lines: bool| -> Result<Option<Change>> {
            let changes = names
                .iter()
                .map(|name| self.archive.changes_of(name, has_lines))
                .collect::<Result<Vec<_>>>()?;
            Ok(changes
                .into_iter()
                .flatten()
                .filter(|change| change.at >= self.branch.since)
                .filter(is_recent)
                .max_by_key(|change| change.at))
        };
        let sql = "SELECT s.id FROM mentions m JOIN sessions s ON s.source = m.source
                   WHERE m.path = ?1 AND m.changed AND s.until >= ?2 AND s.state != 'aborted' ORDER BY s.started DESC";
        let mut claimed = None;
        for name in &names {
            let sessions = self.archive.column::<String>(sql, (name, self.branch.since.0))?;
            for session in sessions
                .iter()
                .filter_map(|id| self.archive.session(id))
                .filter(|session| self.branch.may_include(session))
            {
                let Some(&step) = session.claims_on(name).last() else { continue };
                let cause = || Cause {
                    evidence: Evidence::Declared,
                    decision: Decision::of_step(&session, step, &names).into(),
                    step: Some(step),
                };
                let seen =
                    "SELECT 1 FROM changes WHERE session = ? AND path = ? AND has_lines LIMIT 1";
                if causes.fallback.evidence == Evidence::None
                    && self.archive.column::<i64>(seen, (&session.id, name))?.is_empty()
                {
                    causes.fallback = cause();
                }
                // An ordinary edit does not account for the file's going or moving.
                let lists_it_gone = session.steps[step].files_deleted.contains(name)
                    || (*name == file.path && file.status != Status::Deleted);
                claimed = claimed
                    .or_else(|| (lists_it_gone && file.status != Status::Modified).then(cause));
            }
        }
        let without_lines = latest(false)?;
        let seen = match without_lines {
            None if !file.binary && matches!(file.status, Status::Modified | Status::Added) => {
                latest(true)?
            }
            seen => seen,
        };
        let Some(change) = seen else { return Ok(claimed.unwrap_or(causes.fallback.clone())) };
        let cause = self.observed(causes, &change)?;
        if file_kinds::holds_secrets(&file.path) && causes.fallback.evidence == Evidence::None {
            causes.fallback = cause.clone();
        }
        Ok(cause)
    }
}
