//! Finds the places where an edit only took lines out. No line is left there to be attributed,
//! and yet a missing guard is a common cause of a crash.

use std::ops::Range;

use crate::diff::{key, same_lines};
use crate::hunks::Hunks;
use crate::version::{ReadBase, VersionIndex, Versions, base_of};
use tracer_model::fingerprint::Line;
use tracer_model::record::Style;

/// Of the edits that only removed lines, this many of the latest are looked at.
const REMOVALS_TRIED: usize = 50;

/// A place in the file as it is now, where lines are missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Removal {
    pub version: VersionIndex,
    /// The line that now follows, counted from 0.
    pub line: usize,
    /// Blank lines are not counted.
    pub count: usize,
}

/// An edit that took lines out with no others put in their place.
struct Deletion<'a> {
    version: VersionIndex,
    /// The lines of each such hunk.
    runs: Vec<&'a [Line]>,
    /// The file before it, or else the latest earlier version that has those lines.
    before: Option<Vec<Line>>,
}

fn deletions(versions: &Versions) -> impl Iterator<Item = Deletion<'_>> {
    let deletion = |version: VersionIndex| {
        let hunks = versions[version]
            .hunks
            .as_ref()
            .filter(|_| versions[version].style != Style::Formatting)?;
        let pure = hunks.iter().filter(|hunk| hunk.added == 0);
        let runs: Vec<&[Line]> = (pure.map(|hunk| &*hunk.removed.0))
            .filter(|lines| lines.iter().any(|line| line.substance.len > 0))
            .collect();
        runs.first()?;
        let mut earlier = versions[..version].iter().rev().map(|earlier| earlier.lines.to_vec());
        let before = match hunks.iter().all(|hunk| hunk.at.len() == 1) {
            true => Some(Hunks::new(&versions[version].lines.to_vec(), 0, hunks).undo(None)),
            false => earlier.find(|lines| runs.iter().all(|run| holds(lines, run))),
        };
        Some(Deletion { version, runs, before })
    };
    versions.indices().rev().filter_map(deletion).take(REMOVALS_TRIED)
}

/// In the order of `text`.
pub fn removals(versions: &Versions, text: &[Line], read_base: ReadBase) -> Vec<Removal> {
    let mut removals = Vec::new();
    for Deletion { version, runs, before } in deletions(versions) {
        let before =
            before.as_deref().or_else(|| base_of(versions, version, read_base)).unwrap_or_default();
        let found = locate(&runs, before, &versions[version].lines.to_vec(), text);
        removals.extend(found.into_iter().map(|(line, count)| Removal { version, line, count }));
    }
    removals.sort_by_key(|removal| removal.line);
    removals
}

fn holds(version: &[Line], run: &[Line]) -> bool {
    version.windows(run.len()).any(|lines| lines == run)
}

/// The editor does not say where a run stood, so the diff from `before` to `after` has to. A place
/// counts if that diff drops exactly the run there, and the lines around it are still neighbours.
fn locate(runs: &[&[Line]], before: &[Line], after: &[Line], now: &[Line]) -> Vec<(usize, usize)> {
    let reported: Vec<Vec<u64>> = runs.iter().map(|run| text_of(run)).collect();
    let mut moved = vec![None; after.len()];
    for (line, source) in same_lines(after, now).into_iter().enumerate() {
        source.inspect(|source| moved[*source] = Some(line));
    }
    let located = |(dropped, at): (Range<usize>, usize)| {
        let text = text_of(&before[dropped]);
        let has_text = |line: &usize| !after[*line].is_blank();
        let start = (0..at).rfind(has_text).map_or(Some(0), |line| Some(moved[line]? + 1))?;
        let end = (at..after.len()).find(has_text).map_or(Some(now.len()), |line| moved[line])?;
        let is_still_empty = now.get(start..end)?.iter().all(|line| line.is_blank());
        (is_still_empty && reported.contains(&text)).then_some((end, text.len()))
    };
    dropped_ranges(before, after).into_iter().filter_map(located).collect()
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
