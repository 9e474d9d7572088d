//! Finds the places where an edit only took lines out. No line is left there to be attributed,
//! and yet a missing guard is a common cause of a crash.

use std::ops::Range;

use tracer_store::fingerprint::Line;
use tracer_store::journal::Hunk;

use super::diff::{key, same_lines};

/// A place in the file as it is now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// A place in `Attribution::changes`.
    pub change: usize,
    /// The line that now follows, counted from 0.
    pub line: usize,
    pub count: usize,
}

/// The lines that an edit removed without putting others in their place, a run for each hunk.
pub(super) fn removed_runs(hunks: &[Hunk]) -> Vec<Vec<Line>> {
    let pure = hunks.iter().filter(|hunk| hunk.added == 0).map(|hunk| &hunk.removed.0);
    pure.filter(|lines| lines.iter().any(|line| line.substance.len > 0)).cloned().collect()
}

pub(super) fn holds(version: &[Line], run: &[Line]) -> bool {
    version.windows(run.len()).any(|lines| lines == run)
}

/// The editor does not say where a run stood. So it must be just what the diff from `before` to
/// `after` drops in one place, and the lines around that place must still be neighbours `now`.
pub(super) fn places(
    runs: &[Vec<Line>],
    before: &[Line],
    after: &[Line],
    now: &[Line],
) -> Vec<(usize, usize)> {
    let reported: Vec<Vec<u64>> = runs.iter().map(|run| text_of(run)).collect();
    let mut moved = vec![None; after.len()];
    for (line, source) in same_lines(after, now).into_iter().enumerate() {
        source.inspect(|source| moved[*source] = Some(line));
    }
    let place = |(dropped, at): (Range<usize>, usize)| {
        let text = text_of(&before[dropped]);
        let has_text = |line: &usize| !after[*line].is_blank();
        let start = (0..at).rfind(has_text).map_or(Some(0), |line| Some(moved[line]? + 1))?;
        let end = (at..after.len()).find(has_text).map_or(Some(now.len()), |line| moved[line])?;
        let is_still_empty = now.get(start..end)?.iter().all(|line| line.is_blank());
        (is_still_empty && reported.contains(&text)).then_some((end, text.len()))
    };
    dropped_ranges(before, after).into_iter().filter_map(place).collect()
}

/// In any order, since a diff may slide a run past a line that stands at both its ends.
fn text_of(lines: &[Line]) -> Vec<u64> {
    let mut keys: Vec<u64> = lines.iter().filter(|line| !line.is_blank()).map(key).collect();
    keys.sort_unstable();
    keys
}

/// Each range of `before` that is gone, with the line of `after` that follows it.
fn dropped_ranges(before: &[Line], after: &[Line]) -> Vec<(Range<usize>, usize)> {
    let same = same_lines(before, after).into_iter().chain([Some(before.len())]);
    let mut next = 0;
    let kept = same.enumerate().filter_map(|(line, source)| Some((line, source?)));
    let ranges =
        kept.map(|(line, source)| (std::mem::replace(&mut next, source + 1)..source, line));
    ranges.filter(|(range, _)| !range.is_empty()).collect()
}
