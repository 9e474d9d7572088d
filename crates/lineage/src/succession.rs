//! Which line took the place of which, so that a line's earlier writers can be named.

use std::collections::HashMap;
use std::ops::Range;

use tracer_model::fingerprint::Line;

use crate::diff::{key, same_lines};
use crate::likeness;
use crate::node::{Origin, Origins, Owned};
use crate::version::Version;

/// Where nothing else tells, so few lines are all taken to follow from those that they replaced.
const SMALL_HUNK: usize = 3;

/// For each line of `after` that is new, the origin of the line of `before` that it was moved from,
/// or is a touched-up form of. `version` is the one that `after` is from, and `same` spares
/// lining the two up again.
pub(crate) fn predecessors(
    before: &Owned,
    after: &[Line],
    origins: &Origins,
    is_new: impl Fn(usize) -> bool,
    version: Option<&Version>,
    same: Option<&[Option<usize>]>,
) -> Vec<(usize, Origin)> {
    let is_kept = |(old, new): &(usize, usize)| {
        before.origins[*old] == origins[*new] && before.lines[*old] == after[*new]
    };
    let (old_length, new_length) = (before.lines.len(), after.len());
    let head = (0..old_length).zip(0..new_length).take_while(is_kept).count();
    let tail = (head..old_length).rev().zip((head..new_length).rev()).take_while(is_kept).count();
    if before.origins[head..old_length - tail].iter().all(Option::is_none) {
        return Vec::new();
    }
    let (old, new) = (&before.lines[head..old_length - tail], &after[head..new_length - tail]);
    let gaps = match same {
        Some(same) => gaps(same, old_length, 0),
        None => gaps(&same_lines(old, new), old.len(), head),
    };
    let gone = || gaps.iter().flat_map(|(old, _)| old.clone()).rev();
    let by_key: HashMap<u64, usize> = gone().map(|line| (key(&before.lines[line]), line)).collect();
    let (reported, mut found) = (version.map(reported).unwrap_or_default(), Vec::new());
    for (old, new) in &gaps {
        let with_text = |lines: &[Line], range: &Range<usize>| {
            Vec::from_iter(range.clone().filter(|line| lines[*line].substance.len > 0))
        };
        let (old, new) = (with_text(&before.lines, old), with_text(after, new));
        for (position, &line) in new.iter().enumerate().filter(|(_, line)| is_new(**line)) {
            let moved =
                by_key.get(&key(&after[line])).filter(|_| likeness::is_distinctive(&after[line]));
            let source = moved.copied().or_else(|| match reported.get(&key(&after[line])) {
                Some(followed) => by_key.get(followed.as_ref()?).copied(),
                None if old.len() == new.len() || old.len().max(new.len()) <= SMALL_HUNK => {
                    old.get(position * old.len() / new.len()).copied().filter(|it| {
                        before.lines[*it].indent == after[line].indent || old.len() == new.len()
                    })
                }
                None => None,
            });
            found.extend(
                source.and_then(|source| before.origins[source]).map(|origin| (line, origin)),
            );
        }
    }
    found
}

/// The old and the new lines between each two that stayed. `same` is of stretches that begin at `start`.
fn gaps(
    same: &[Option<usize>],
    old_length: usize,
    start: usize,
) -> Vec<(Range<usize>, Range<usize>)> {
    let kept = same.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)));
    let kept = kept.chain([(old_length, same.len())]).map(|(old, new)| (start + old, start + new));
    let mut next = (start, start);
    let gaps = kept.map(|(old, new)| {
        let from = std::mem::replace(&mut next, (old + 1, new + 1));
        (from.0..old, from.1..new)
    });
    gaps.filter(|(old, new)| !old.is_empty() || !new.is_empty()).collect()
}

/// By the key of each added line that the hook has judged: that of the line which it follows.
fn reported(version: &Version) -> HashMap<u64, Option<u64>> {
    let mut reported = HashMap::new();
    for hunk in version.hunks.iter().flatten().filter(|hunk| !hunk.follows.is_empty()) {
        let added = hunk
            .at
            .first()
            .map(|at| version.lines.slice(*at as usize..*at as usize + hunk.follows.len()))
            .unwrap_or_default();
        let followed =
            |number: &u32| Some(key(hunk.removed.0.get(number.checked_sub(1)? as usize)?));
        reported.extend(added.iter().map(key).zip(hunk.follows.iter().map(followed)));
    }
    reported
}
