//! Finds the places where an edit only took lines out. No line is left there to be attributed,
//! and yet a missing guard is a common cause of a crash.

use std::ops::Range;

use tracer_model::fingerprint::Line;
use tracer_model::record::Edit;

use super::diff::{key, same_lines};
use super::lineage::Lineage;

/// Of the edits that only removed lines, so many of the latest are looked at.
const REMOVALS_TRIED: usize = 50;

/// A place in the file as it is now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// A place in `Attribution::changes`.
    pub change: usize,
    /// The line that now follows, counted from 0.
    pub line: usize,
    pub count: usize,
}

struct Removal {
    change: usize,
    path: String,
    head: Option<String>,
    /// The lines that were removed with no others put in their place, a run for each hunk.
    runs: Vec<Vec<Line>>,
}

#[derive(Default)]
pub(super) struct Removals(Vec<Removal>);

impl Removals {
    pub(super) fn add(&mut self, change: usize, edit: &Edit) {
        let pure =
            edit.hunks.iter().flatten().filter(|hunk| hunk.added == 0).map(|hunk| &hunk.removed.0);
        let runs: Vec<Vec<Line>> =
            pure.filter(|lines| lines.iter().any(|line| line.substance.len > 0)).cloned().collect();
        if !runs.is_empty() {
            self.0.push(Removal { change, path: edit.path.clone(), head: edit.head.clone(), runs });
        }
    }

    /// In the order of the file. The file before an edit is the latest version that has the lines,
    /// or else what `committed` gives for the edit's commit and path.
    pub(super) fn gaps(
        &self,
        lineage: &Lineage,
        now: &[Line],
        mut committed: impl FnMut(&str, &str) -> Option<Vec<Line>>,
    ) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for &Removal { change, ref path, ref head, ref runs } in
            self.0.iter().rev().take(REMOVALS_TRIED)
        {
            let mut earlier = (0..change).rev().map(|version| lineage.lines_of(version));
            let recorded = earlier.find(|lines| runs.iter().all(|run| holds(lines, run)));
            let before = recorded.map(<[Line]>::to_vec).or_else(|| committed(head.as_ref()?, path));
            let found = places(runs, &before.unwrap_or_default(), lineage.lines_of(change), now);
            gaps.extend(found.into_iter().map(|(line, count)| Gap { change, line, count }));
        }
        gaps.sort_by_key(|gap| gap.line);
        gaps
    }
}

fn holds(version: &[Line], run: &[Line]) -> bool {
    version.windows(run.len()).any(|lines| lines == run)
}

/// The editor does not say where a run stood. So it must be just what the diff from `before` to
/// `after` drops in one place, and the lines around that place must still be neighbours `now`.
fn places(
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
