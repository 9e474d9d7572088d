//! What an edit's hunks say about the file as it was before.

use tracer_model::fingerprint::Line;
use tracer_model::record::Hunk;

use crate::{diff, likeness};

pub(crate) struct Hunks<'a> {
    /// The file after the edit.
    lines: &'a [Line],
    hunks: Vec<&'a Hunk>,
    /// `likeness::bag` of the file before the edit.
    pub bag_before: u64,
}

impl<'a> Hunks<'a> {
    /// Leaves out the hunks that do not fit the file, which a damaged or pulled record may have.
    /// `bag` is that of `lines`.
    pub(crate) fn new(lines: &'a [Line], bag: u64, hunks: &'a [Hunk]) -> Self {
        let added = |hunk: &Hunk, at: u32| lines.get(at as usize..)?.get(..hunk.added as usize);
        let fits = |hunk: &&Hunk| {
            hunk.at.is_sorted() && hunk.at.iter().all(|at| added(hunk, *at).is_some())
        };
        let hunks: Vec<&Hunk> = hunks.iter().filter(fits).collect();
        let change = |hunk: &&Hunk| {
            let added = hunk.at.first().and_then(|at| added(hunk, *at)).unwrap_or_default();
            likeness::bag(&hunk.removed.0).wrapping_sub(likeness::bag(added))
        };
        let bag_before = hunks.iter().map(change).fold(bag, u64::wrapping_add);
        Self { lines, hunks, bag_before }
    }

    /// Some editors give no line numbers. Then a hunk whose text stands more than once could be
    /// any of the copies, and a pure deletion could have been anywhere.
    pub(crate) fn are_ambiguous(&self) -> bool {
        self.hunks.iter().any(|hunk| hunk.at.len() != 1)
    }

    /// For each line, the line of `before` that it is. `None` if more lines are new than the edit
    /// added: `before` then has the right lines in another order, and is not the file that was edited.
    pub(crate) fn line_up(&self, before: &[Line]) -> Option<Vec<Option<usize>>> {
        line_up(before, self.lines, self.hunks.iter().copied())
    }

    /// The file before the edit, without the deletions that have no start. Where a hunk's text stands
    /// more than once, it is undone only if `similar` shows which copy is the new one.
    pub(crate) fn undo(&self, similar: Option<&[Line]>) -> Vec<Line> {
        let (lines, has_copies) = (self.lines, self.hunks.iter().any(|hunk| hunk.at.len() > 1));
        let same = similar.filter(|_| has_copies).map(|similar| diff::same_lines(similar, lines));
        let (mut before, mut done) = (Vec::new(), 0);
        for hunk in &self.hunks {
            let added = hunk.added as usize;
            let is_new = |at: &usize| {
                same.as_ref().is_some_and(|same| same[*at..*at + added].contains(&None))
            };
            let starts = hunk.at.iter().map(|at| *at as usize).filter(|at| *at >= done);
            let starts: Vec<usize> = starts.filter(|at| hunk.at.len() == 1 || is_new(at)).collect();
            // Copies that overlap are one run of repeated lines, and any of them gives the same file.
            let is_one_run = starts.windows(2).all(|pair| pair[1] - pair[0] <= added);
            if let Some(&at) = starts.first().filter(|_| is_one_run) {
                before.extend_from_slice(&lines[done..at]);
                before.extend_from_slice(&hunk.removed.0);
                done = at + added;
            }
        }
        before.extend_from_slice(&lines[done..]);
        before
    }
}

/// See `Hunks::line_up`.
pub(crate) fn line_up<'a>(
    before: &[Line],
    after: &[Line],
    hunks: impl Iterator<Item = &'a Hunk>,
) -> Option<Vec<Option<usize>>> {
    let same = diff::same_lines(before, after);
    let new = same
        .iter()
        .zip(after)
        .filter(|(source, line)| source.is_none() && !line.is_blank())
        .count();
    (new <= hunks.map(|hunk| hunk.added as usize).sum::<usize>()).then_some(same)
}
