//! Splits a file's hunks by cause. Added lines are attributed as in `why`. Removed lines are looked
//! for among those that recorded edits took out.

use std::collections::{HashMap, HashSet};
use std::ops::Range as Lines;
use std::sync::Arc;

use tracer_index::Change;
use tracer_lineage::diff::{key, same_lines};
use tracer_lineage::{Shared, reflow};
use tracer_model::fingerprint::Line;
use tracer_model::record::Style;
use tracer_model::{RepoPath, file_kinds};

use super::causes::{Causes, FileCauses, Origin, Piece, What};
use super::files::{ChangedFile, Status};
use crate::error::Result;
use crate::history::{self, RecordedEdit};
use crate::why::Range;

fn copies(lines: &[Line]) -> HashMap<u64, usize> {
    let mut copies = HashMap::new();
    lines.iter().for_each(|line| *copies.entry(key(line)).or_default() += 1);
    copies
}

pub(super) struct Split {
    pub pieces: Vec<Piece>,
    /// The added lines, as `why` gives them.
    pub ranges: Vec<Range>,
    /// The run of a formatter that accounts for the rest of the file's diff.
    pub formatter: Option<Change>,
}

pub(super) fn split(all: &mut Causes, file: &ChangedFile) -> Result<Split> {
    let (mut causes, whole) = all.of_file(file)?;
    let (mut pieces, mut ranges) = (Vec::new(), Vec::new());
    if file.status != Status::Deleted && !file.binary {
        all.of_hunks(&mut causes, &mut pieces, &mut ranges)?;
    }
    let (what, weight) = match file.status {
        Status::Deleted => {
            (What::Deleted, file.old.image.iter().filter(|line| !line.is_blank()).count())
        }
        Status::Renamed => (What::Renamed, 1),
        _ if file.binary => (What::Binary, 1),
        _ if pieces.is_empty() && causes.formatter.is_none() => (What::Layout, 1),
        _ => return Ok(Split { pieces, ranges, formatter: causes.formatter }),
    };
    pieces.insert(0, Piece::new(file, what, weight.max(1), whole));
    Ok(Split { pieces, ranges, formatter: causes.formatter })
}

impl Causes<'_> {
    fn of_hunks(
        &mut self,
        causes: &mut FileCauses,
        pieces: &mut Vec<Piece>,
        ranges: &mut Vec<Range>,
    ) -> Result<()> {
        let file = causes.file;
        let (old_image, new_image) = (&file.old.image, &file.new.image);
        let attribution = self.attribute(&file.path, file.old_path.as_ref(), new_image)?;
        let edits = self.recent_edits(&attribution.names, old_image)?;
        let left_by_edits: HashSet<&Line> =
            Shared::distinct(edits.iter().map(|edit| &edit.lines)).collect();
        let removers = self.removers(&edits, old_image)?;
        let same = same_lines(old_image, new_image);
        // A new indent can change the meaning. So a re-indented line counts as changed, and as
        // nobody's, unless a recorded edit left it with that indent.
        let is_shifted = |line: usize| {
            same[line].is_some_and(|old| old_image[old].indent != new_image[line].indent)
                && !left_by_edits.contains(&new_image[line])
        };
        // What a recorded formatter made of the base's own lines is no change to explain.
        let formatters = || {
            edits.iter().filter(|it| it.edit.style != Style::Written && it.change.call.is_some())
        };
        let formatted: HashSet<&Line> =
            Shared::distinct(formatters().map(|edit| &edit.lines)).collect();
        let sources =
            if formatted.is_empty() { reflow::sources } else { reflow::sources_with_moves }(
                old_image, new_image,
            );
        let is_reformatted = |line: usize| {
            attribution.owners[line].is_none()
                && !sources[line].is_empty()
                && formatted.contains(&new_image[line])
        };
        let counts = |line: &usize| {
            !new_image[*line].is_blank()
                && (same[*line].is_none() || is_shifted(*line))
                && !is_reformatted(*line)
        };
        let (before, after) = (copies(old_image), copies(new_image));
        let mut is_gone: Vec<bool> = old_image
            .iter()
            .map(|line| !line.is_blank() && after.get(&key(line)) < before.get(&key(line)))
            .collect();
        sources.iter().cloned().flatten().for_each(|kept| is_gone[kept] = false);
        let shows_text = self.with_diff && !file.names().iter().any(file_kinds::holds_secrets);
        let signed = |sign: char, line: &String| shows_text.then(|| format!("{sign}{line}"));

        // A formatter also drops brackets that had lines of their own.
        for (is_gone, line) in is_gone.iter_mut().zip(old_image).filter(|_| !formatted.is_empty()) {
            *is_gone &= line.substance.len > 0
                || removers.get(&key(line)).is_none_or(|change| !change.is_formatting);
        }
        let hunks = file.hunks();
        let has_formatters_work = hunks.iter().any(|(old, new)| {
            new.clone().any(|line| is_reformatted(line) && !new_image[line].is_blank())
                || (!new.clone().any(|line| counts(&line))
                    && !old.clone().any(|line| is_gone[line]))
        });
        let formatter = formatters().rfind(|it| has_formatters_work && it.change.is_formatting);
        causes.formatter = formatter.map(|edit| edit.change.clone());

        for (old, new) in hunks {
            let mut runs: Vec<(Lines<usize>, Origin)> = Vec::new();
            for line in new.clone() {
                let owner = attribution.owners[line].filter(|_| !is_shifted(line));
                let cause = owner.map_or(Ok(causes.fallback.clone()), |owner| {
                    self.observed(causes, &attribution.changes[owner.version])
                })?;
                extend(ranges, line + 1, &cause, owner.is_some_and(|owner| owner.inferred));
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
            let added = |(lines, cause): (Lines<usize>, Origin)| Piece {
                start: Some(lines.start + 1),
                end: Some(lines.end),
                diff: file.new.lines[lines.clone()]
                    .iter()
                    .filter_map(|line| signed('+', line))
                    .collect(),
                ..Piece::new(file, What::Lines, lines.filter(counts).count(), cause)
            };
            let mut own: Vec<Piece> =
                runs.into_iter().map(added).filter(|piece| piece.weight > 0).collect();
            let replacing = own.len();

            // A diff may pair the wrong closing brackets. So a removed line of mere punctuation
            // decides nothing, unless the hunk has no other kind.
            let has_text = replacing > 0
                || old.clone().any(|line| is_gone[line] && old_image[line].substance.len > 0);
            let mut homes = Vec::new();
            for line in old.clone() {
                let decides = is_gone[line] && (old_image[line].substance.len > 0 || !has_text);
                let cause = match removers.get(&key(&old_image[line])) {
                    _ if !decides => None,
                    Some(change) if !change.is_formatting => Some(self.observed(causes, change)?),
                    _ => Some(causes.fallback.clone()),
                };
                // What a step removed may have been replaced by a later one, and goes with that.
                let cause = cause.filter(|cause| replacing == 0 || cause.step.is_none());
                homes.push(cause.map(|cause| {
                    let home =
                        own.iter().position(|piece| piece.origin.is(&cause)).unwrap_or_else(|| {
                            own.push(Piece {
                                start: Some(new.start + 1),
                                end: Some(new.start + 1),
                                ..Piece::new(file, What::Removed, 0, cause)
                            });
                            own.len() - 1
                        });
                    own[home].weight += usize::from(home >= replacing);
                    home
                }));
            }
            for (index, piece) in own.iter_mut().enumerate() {
                let removed =
                    old.clone().zip(&homes).filter(|(_, home)| home.unwrap_or(0) == index);
                piece.diff.splice(
                    0..0,
                    removed.filter_map(|(line, _)| signed('-', &file.old.lines[line])),
                );
            }
            pieces.extend(own);
        }
        Ok(())
    }

    /// A new file has no lines that an edit could have removed or shifted.
    fn recent_edits(&self, names: &[RepoPath], base: &[Line]) -> Result<Vec<RecordedEdit>> {
        let mut edits = Vec::new();
        for name in names.iter().filter(|_| !base.is_empty()) {
            edits.extend(history::edits_of(self.archive, name)?);
        }
        edits.retain(|RecordedEdit { change, edit, .. }| {
            change.at >= self.branch.since || self.branch.has_commit(edit.head.as_ref())
        });
        edits.sort_by_key(|edit| edit.sorts_at);
        Ok(edits)
    }

    /// For each line of the base, the first edit on this branch that took it out.
    fn removers<'e>(
        &self,
        edits: &'e [RecordedEdit],
        base: &[Line],
    ) -> Result<HashMap<u64, &'e Change>> {
        let mut removers = HashMap::new();
        for RecordedEdit { change, edit, lines, .. } in edits {
            if !self.may_be_from(change)? {
                continue;
            }
            let removed: Vec<u64> = match edit.hunks.as_ref().filter(|_| !edit.created) {
                Some(hunks) => hunks.iter().flat_map(|hunk| &hunk.removed.0).map(key).collect(),
                None => {
                    let left = copies(&lines.to_vec());
                    copies(base)
                        .into_iter()
                        .filter(|(line, count)| left.get(line) < Some(count))
                        .map(|(line, _)| line)
                        .collect()
                }
            };
            for line in removed {
                removers.entry(line).or_insert(change);
            }
        }
        Ok(removers)
    }
}

fn extend(ranges: &mut Vec<Range>, line: usize, cause: &Origin, inferred: bool) {
    match ranges.last_mut() {
        Some(last)
            if last.end + 1 == line
                && (last.inferred, &last.cause) == (inferred, &cause.cause)
                && Arc::ptr_eq(&last.decision, &cause.decision) =>
        {
            last.end = line
        }
        _ => ranges.push(Range {
            start: line,
            end: line,
            evidence: cause.evidence,
            decision: cause.decision.clone(),
            cause: cause.cause.clone(),
            inferred,
            respaced_by: None,
            commit: None,
        }),
    }
}
