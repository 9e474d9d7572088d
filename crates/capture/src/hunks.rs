//! Finds where in a file the replacements lie that a host has reported.

use tracer_hosts::Replacement;
use tracer_model::fingerprint::{Image, Line};
use tracer_model::limits;
use tracer_model::record::Hunk;

use crate::touches;

/// A hunk with this many possible starts cannot be located by its text anyway.
const MAX_STARTS: usize = 16;

/// About half a second's worth. Past it an edit is recorded without its hunks, which is better than
/// running out of time and recording nothing.
const MAX_COMPARISONS: usize = 400_000_000;

/// `None` if some hunk is not in the file, as when a formatter ran before the hook read it.
pub(crate) fn locate(changes: &[Replacement], content: &str, lines: &[Line]) -> Option<Vec<Hunk>> {
    // What an edit removed from a file that was too large gets no fingerprints either.
    let size: usize = changes.iter().map(|change| change.old.len().max(change.new.len())).sum();
    if size > 2 * limits::SOURCE_FILE.max {
        return None;
    }
    let mut comparisons = MAX_COMPARISONS;
    let mut hunks: Vec<Hunk> = changes
        .iter()
        .map(|change| locate_one(change, content, lines, &mut comparisons))
        .collect::<Option<_>>()?;
    match narrowed_by_order(hunks.clone()) {
        Some(narrowed) => hunks = narrowed,
        None => hunks.sort_by_key(|hunk| hunk.at.first().copied()),
    }
    hunks.iter_mut().for_each(|hunk| hunk.at.truncate(MAX_STARTS));
    Some(hunks)
}

fn locate_one(
    change: &Replacement,
    content: &str,
    lines: &[Line],
    comparisons: &mut usize,
) -> Option<Hunk> {
    let (added, removed) = (Image::of(&change.new).0, &*change.old);
    let hunk = |at: Vec<usize>, new: &str, old: &str| {
        let at = at.into_iter().map(|line| line as u32).collect();
        Some(Hunk {
            at,
            added: new.lines().count() as u32,
            removed: Image::of(old),
            follows: touches::follows(old, new),
        })
    };
    // A host's patch may spell tabs as spaces, so the indent is not compared.
    let stands_at = |line: &usize| {
        let there = lines.get(*line..).and_then(|rest| rest.get(..added.len()));
        there.is_some_and(|there| there.iter().zip(&added).all(|(a, b)| a.substance == b.substance))
    };
    if let Some(line) = change.line.filter(stands_at) {
        return hunk(vec![line], &change.new, removed);
    }
    if added.iter().all(|line| line.is_blank()) {
        return hunk(Vec::new(), "", removed);
    }
    let mut starts = Vec::new();
    for (line, there) in lines.windows(added.len()).enumerate() {
        let equal = there.iter().zip(&added).take_while(|(a, b)| a == b).count();
        *comparisons = comparisons.checked_sub(equal + 1)?;
        starts.extend((equal == added.len()).then_some(line));
    }
    if !starts.is_empty() {
        return hunk(starts, &change.new, removed);
    }
    // A search-and-replace can start and end within a line.
    *comparisons = comparisons.checked_sub(content.len())?;
    let start =
        content.find(&change.new).filter(|start| content.rfind(&change.new) == Some(*start))?;
    let (before, after) = (&content[..start], &content[start + change.new.len()..]);
    let (left, right) = (before.rsplit('\n').next()?, after.split('\n').next()?);
    let widened = |middle: &str| [left, middle, right].concat();
    hunk(vec![before.matches('\n').count()], &widened(&change.new), &widened(&change.old))
}

/// Hunks come in the order of the file, which rules out most starts of a text that stands twice.
fn narrowed_by_order(mut hunks: Vec<Hunk>) -> Option<Vec<Hunk>> {
    let mut earliest = 0;
    for hunk in hunks.iter_mut().filter(|hunk| !hunk.at.is_empty()) {
        hunk.at.retain(|line| *line >= earliest);
        earliest = hunk.at.first()? + hunk.added;
    }
    let mut latest = u32::MAX;
    for hunk in hunks.iter_mut().rev().filter(|hunk| !hunk.at.is_empty()) {
        hunk.at.retain(|line| line + hunk.added <= latest);
        latest = *hunk.at.last()?;
    }
    Some(hunks)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each hunk as its possible starts, and how many lines it adds and removes.
    fn located(content: &str, changes: &[(&str, &str)]) -> Option<Vec<(Vec<u32>, u32, usize)>> {
        let change = |(old, new): &(&str, &str)| Replacement {
            old: (*old).into(),
            new: (*new).into(),
            line: None,
        };
        let hunks =
            locate(&Vec::from_iter(changes.iter().map(change)), content, &Image::of(content).0)?;
        Some(hunks.into_iter().map(|hunk| (hunk.at, hunk.added, hunk.removed.0.len())).collect())
    }

    #[test]
    fn a_text_that_stands_twice_has_two_starts_unless_its_neighbours_decide() {
        assert_eq!(located("x\nb\nx\n", &[("", "x")]), Some(vec![(vec![0, 2], 1, 0)]));
        let both = located("x\nb\nx\n", &[("a", "b"), ("", "x")]);
        assert_eq!(both, Some(vec![(vec![1], 1, 1), (vec![2], 1, 0)]));
    }

    #[test]
    fn a_replacement_within_a_line_is_widened_to_the_line() {
        assert_eq!(located("a\nlimit = 100\n", &[("1", "100")]), Some(vec![(vec![1], 1, 1)]));
    }

    #[test]
    fn a_deletion_has_no_start_and_a_text_that_is_not_there_no_hunks() {
        assert_eq!(located("a\n", &[("b\nc", "")]), Some(vec![(vec![], 0, 2)]));
        assert_eq!(located("a\n", &[("", "a"), ("", "gone")]), None);
    }
}
