//! Gives each part of a changed file its cause: a step, an undeclared edit, or nothing.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range as Lines;
use std::sync::Arc;

use serde::Serialize;
use tracer_git::Blame;
use tracer_store::fingerprint::{self, Line};

use super::branch::Branch;
use super::files::{ChangedFile, Status};
use crate::why::diff::{key, same_lines};
use crate::why::history::{Attribution, Change, Edits, Subject};
use crate::why::repository::Repository;
use crate::why::{Decision, Evidence, Range};
use crate::{Archive, Result};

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

pub struct Causes<'a> {
    pub archive: &'a Archive<'a>,
    pub branch: &'a Branch,
    pub repository: Repository,
    pub with_diff: bool,
    nobody: Cause,
}

/// The causes within one file.
struct FileCauses<'f> {
    file: &'f ChangedFile,
    /// For lines that no hook saw written: what is known of the file as a whole.
    fallback: Cause,
    known: HashMap<(String, std::result::Result<usize, u64>), Cause>,
}

impl Cause {
    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.decision, &other.decision)
    }
}

impl<'a> Causes<'a> {
    pub fn new(
        archive: &'a Archive<'a>,
        branch: &'a Branch,
        repository: Repository,
        with_diff: bool,
    ) -> Self {
        let nobody = Cause { evidence: Evidence::None, decision: Arc::default(), step: None };
        Self { archive, branch, repository, with_diff, nobody }
    }

    /// With no `git blame`, which would be a process for each file.
    pub fn attribute(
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
            repository: Some(&mut self.repository),
        };
        self.archive.attribute_as(&mut subject, former, &|| &no_blame)
    }

    /// The pieces of a file, and its added lines as `why` gives them.
    pub fn of(&mut self, file: &ChangedFile) -> Result<(Vec<Piece>, Vec<Range>)> {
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
            _ if pieces.iter().all(|piece| piece.weight == 0) => What::Layout,
            _ => return Ok((pieces, ranges)),
        };
        pieces.retain(|piece| piece.weight > 0);
        let weight = if what == What::Deleted {
            file.old.image.iter().filter(|line| !line.is_blank()).count()
        } else {
            0
        };
        pieces.insert(0, self.piece(file, what, weight.max(1), whole));
        Ok((pieces, ranges))
    }

    fn piece(&self, file: &ChangedFile, what: What, weight: usize, cause: Cause) -> Piece {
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

    fn observed(&self, causes: &mut FileCauses, change: &Change) -> Result<Cause> {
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

    /// What deleted, renamed or replaced the file. This also sets the fallback for its lines.
    fn of_whole_file(&self, causes: &mut FileCauses) -> Result<Cause> {
        let (file, names) = (causes.file, causes.file.names());
        let is_recent = |change: &Change| match self.archive.session(&change.session) {
            Some(session) => self.branch.may_include(&session),
            None => change.at >= self.branch.since,
        };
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
                    || name != &file.path
                    || file.status != Status::Deleted;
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
        if fingerprint::holds_secrets(&file.path) && causes.fallback.evidence == Evidence::None {
            causes.fallback = cause.clone();
        }
        Ok(cause)
    }

    fn of_hunks(
        &mut self,
        causes: &mut FileCauses,
        pieces: &mut Vec<Piece>,
        ranges: &mut Vec<Range>,
    ) -> Result<()> {
        let file = causes.file;
        let attribution = self.attribute(&file.path, file.old_path.as_ref(), &file.new.image)?;
        let same = same_lines(&file.old.image, &file.new.image);
        let counts = |line: &usize| !file.new.image[*line].is_blank() && same[*line].is_none();
        let mut edits = None;
        for (old, new) in file.hunks() {
            let mut runs: Vec<(Lines<usize>, Cause)> = Vec::new();
            for line in new.clone() {
                let writer = attribution.writers[line];
                let cause = writer.map_or(Ok(causes.fallback.clone()), |writer| {
                    self.observed(causes, &attribution.changes[writer.change])
                })?;
                extend(ranges, line + 1, &cause, writer.is_some_and(|writer| writer.inferred));
                // Blank and re-indented lines go with their neighbours.
                match runs.last_mut() {
                    Some((lines, last)) if last.is(&cause) || !counts(&line) => {
                        lines.end = line + 1
                    }
                    Some((lines, last)) if !lines.clone().any(|line| counts(&line)) => {
                        (lines.end, *last) = (line + 1, cause)
                    }
                    _ => runs.push((line..line + 1, cause)),
                }
            }
            let removed: Vec<&Line> = old
                .clone()
                .filter(|line| !same[new.clone()].contains(&Some(*line)))
                .map(|line| &file.old.image[line])
                .filter(|line| !line.is_blank())
                .collect();
            let first = pieces.len();
            if !new.clone().any(|line| counts(&line)) && !removed.is_empty() {
                let edits = match &mut edits {
                    Some(edits) => edits,
                    none => none.insert(self.recent_edits(&attribution.names)?),
                };
                let cause = remover(edits, &file.old.image, &removed)
                    .map_or(Ok(causes.fallback.clone()), |change| self.observed(causes, change))?;
                pieces.push(Piece {
                    start: Some(new.start + 1),
                    end: Some(new.start + 1),
                    ..self.piece(file, What::Removed, removed.len(), cause)
                });
                runs.clear();
            }
            let shows_text = self.with_diff && !fingerprint::holds_secrets(&file.path);
            let signed = |sign: char, lines: &[String]| {
                lines
                    .iter()
                    .filter(|_| shows_text)
                    .map(|line| format!("{sign}{line}"))
                    .collect::<Vec<_>>()
            };
            if let Some(removal) = pieces.get_mut(first) {
                removal.diff = signed('+', &file.new.lines[new]);
            }
            for (lines, cause) in runs {
                let piece =
                    self.piece(file, What::Lines, lines.clone().filter(counts).count(), cause);
                pieces.push(Piece {
                    start: Some(lines.start + 1),
                    end: Some(lines.end),
                    diff: signed('+', &file.new.lines[lines]),
                    ..piece
                });
            }
            if let Some(piece) = pieces.get_mut(first) {
                piece.diff.splice(0..0, signed('-', &file.old.lines[old]));
            }
        }
        pieces.retain(|piece| piece.weight > 0);
        Ok(())
    }

    fn recent_edits(&self, names: &[String]) -> Result<Edits> {
        let mut edits: Edits = names
            .iter()
            .map(|name| self.archive.edits_of(name))
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        edits.retain(|(change, edit)| {
            change.at >= self.branch.since || self.branch.has_commit(edit.head.as_ref())
        });
        edits.sort_by_key(|(change, _)| change.at);
        Ok(edits)
    }
}

/// The edit that took the last of these lines out, if edits took out every one that has text.
fn remover<'e>(edits: &'e Edits, base: &[Line], removed: &[&Line]) -> Option<&'e Change> {
    let copies =
        |lines: &[Line], line: &Line| lines.iter().filter(|other| key(other) == key(line)).count();
    let remover_of = |line: &&Line| {
        let in_base = copies(base, line);
        let found = edits.iter().find(|(_, edit)| {
            let says_so = edit
                .hunks
                .as_ref()
                .is_none_or(|hunks| hunks.iter().any(|hunk| copies(&hunk.removed.0, line) > 0));
            says_so
                && (edit.hunks.is_some()
                    || edit.lines.as_ref().is_some_and(|after| copies(&after.0, line) < in_base))
        });
        found.map(|(change, _)| change)
    };
    // A diff may slide a removal past a closing bracket, so those count only where they are all.
    const LINES_CHECKED: usize = 200;
    let has_text = removed.iter().any(|line| line.substance.len > 0);
    let telling =
        removed.iter().filter(|line| line.substance.len > 0 || !has_text).take(LINES_CHECKED);
    telling.map(remover_of).collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|change| change.at)
}

fn extend(ranges: &mut Vec<Range>, line: usize, cause: &Cause, inferred: bool) {
    match ranges.last_mut() {
        Some(last)
            if last.end + 1 == line
                && last.inferred == inferred
                && Arc::ptr_eq(&last.decision, &cause.decision) =>
        {
            last.end = line
        }
        _ => ranges.push(Range {
            start: line,
            end: line,
            evidence: cause.evidence,
            decision: cause.decision.clone(),
            inferred,
            commit: None,
        }),
    }
}
