//! Splits a file's hunks by cause. Added lines are attributed as in `why`. Removed lines are looked
//! for among those that recorded edits took out.

use std::collections::{HashMap, HashSet};
use std::ops::Range as Lines;
use std::sync::Arc;

use tracer_model::file_kinds;
use tracer_model::fingerprint::Line;

use super::causes::{Cause, Causes, FileCauses, Piece, What};
use crate::error::Result;
use crate::why::diff::{key, same_lines};
use crate::why::history::{Change, Edits};
use crate::why::{Range, reflow};

fn copies(lines: &[Line]) -> HashMap<u64, usize> {
    let mut copies = HashMap::new();
    lines.iter().for_each(|line| *copies.entry(key(line)).or_default() += 1);
    copies
}

impl Causes<'_> {
    pub(super) fn of_hunks(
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
            edits.iter().flat_map(|(_, edit)| &edit.lines).flat_map(|image| &image.0).collect();
        let removers = self.removers(&edits, old_image);
        let same = same_lines(old_image, new_image);
        // An indent can be a change of meaning, so it passes only as an edit left it.
        let is_shifted = |line: usize| {
            same[line].is_some_and(|old| old_image[old].indent != new_image[line].indent)
                && !left_by_edits.contains(&new_image[line])
        };
        let counts = |line: &usize| {
            !new_image[*line].is_blank() && (same[*line].is_none() || is_shifted(*line))
        };
        let (before, after) = (copies(old_image), copies(new_image));
        let mut is_gone: Vec<bool> = old_image
            .iter()
            .map(|line| !line.is_blank() && after.get(&key(line)) < before.get(&key(line)))
            .collect();
        reflow::sources(old_image, new_image)
            .into_iter()
            .flatten()
            .for_each(|kept| is_gone[kept] = false);
        let shows_text =
            self.with_diff && !file.names().iter().any(|name| file_kinds::holds_secrets(name));
        let signed = |sign: char, line: &String| shows_text.then(|| format!("{sign}{line}"));

        for (old, new) in file.hunks() {
            let mut runs: Vec<(Lines<usize>, Cause)> = Vec::new();
            for line in new.clone() {
                let writer = attribution.writers[line].filter(|_| !is_shifted(line));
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
            let added = |(lines, cause): (Lines<usize>, Cause)| Piece {
                start: Some(lines.start + 1),
                end: Some(lines.end),
                diff: file.new.lines[lines.clone()]
                    .iter()
                    .filter_map(|line| signed('+', line))
                    .collect(),
                ..self.piece(file, What::Lines, lines.filter(counts).count(), cause)
            };
            let mut own: Vec<Piece> =
                runs.into_iter().map(added).filter(|piece| piece.weight > 0).collect();
            let replacing = own.len();

            // A diff may slide a removal past a closing bracket, so those decide only where they are all.
            let has_text = replacing > 0
                || old.clone().any(|line| is_gone[line] && old_image[line].substance.len > 0);
            let mut homes = Vec::new();
            for line in old.clone() {
                let decides = is_gone[line] && (old_image[line].substance.len > 0 || !has_text);
                let cause = match removers.get(&key(&old_image[line])) {
                    _ if !decides => None,
                    Some(change) => Some(self.observed(causes, change)?),
                    None => Some(causes.fallback.clone()),
                };
                // What a step removed may have been replaced by a later one, and goes with that.
                let cause = cause.filter(|cause| replacing == 0 || cause.step.is_none());
                homes.push(cause.map(|cause| {
                    let home =
                        own.iter().position(|piece| piece.cause.is(&cause)).unwrap_or_else(|| {
                            own.push(Piece {
                                start: Some(new.start + 1),
                                end: Some(new.start + 1),
                                ..self.piece(file, What::Removed, 0, cause)
                            });
                            own.len() - 1
                        });
                    own[home].weight += usize::from(home >= replacing);
                    home
                }));
            }
            for (place, piece) in own.iter_mut().enumerate() {
                let removed =
                    old.clone().zip(&homes).filter(|(_, home)| home.unwrap_or(0) == place);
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
    fn recent_edits(&self, names: &[String], base: &[Line]) -> Result<Edits> {
        let mut edits = Vec::new();
        for name in names.iter().filter(|_| !base.is_empty()) {
            edits.extend(self.archive.edits_of(name)?);
        }
        edits.retain(|(change, edit)| {
            change.at >= self.branch.since || self.branch.has_commit(edit.head.as_ref())
        });
        edits.sort_by_key(|(change, _)| change.sorts_at);
        Ok(edits)
    }

    /// For each line of the base, the first edit on this branch that took it out.
    fn removers<'e>(&self, edits: &'e Edits, base: &[Line]) -> HashMap<u64, &'e Change> {
        let mut removers = HashMap::new();
        for (change, edit) in edits.iter().filter(|(change, _)| self.may_be_from(change)) {
            let removed: Vec<u64> = match edit.hunks.as_ref().filter(|_| !edit.created) {
                Some(hunks) => hunks.iter().flat_map(|hunk| &hunk.removed.0).map(key).collect(),
                None => {
                    let left =
                        edit.lines.as_ref().map(|image| copies(&image.0)).unwrap_or_default();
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
        removers
    }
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
            respaced_by: None,
            commit: None,
        }),
    }
}
