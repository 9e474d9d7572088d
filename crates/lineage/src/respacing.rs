//! Edits that changed only a line's white space. The line keeps its owner, as in `git blame -w`,
//! but in Python such an edit can be the bug, so it is named too.

use std::collections::{HashMap, HashSet};

use tracer_model::fingerprint::Line;
use tracer_model::record::Style;

use crate::diff::key;
use crate::version::{VersionIndex, Versions};

/// For each line of `text`, the version that last changed only its white space. Lines are matched
/// by content and not by position, so one that stands twice gets no answer.
pub fn respacers(versions: &Versions, text: &[Line]) -> Vec<Option<VersionIndex>> {
    let respaced = respaced_lines(versions);
    let mut copies: HashMap<u64, usize> = HashMap::new();
    for key in text.iter().map(key).filter(|key| respaced.contains_key(key)) {
        *copies.entry(key).or_default() += 1;
    }
    let respacer = |line: &Line| {
        let (version, indent) = respaced.get(&key(line))?;
        (*indent == line.indent && line.substance.len > 0 && copies[&key(line)] == 1)
            .then_some(*version)
    };
    text.iter().map(respacer).collect()
}

/// By the key of each such line: the last version that did it, and the indent that it left.
fn respaced_lines(versions: &Versions) -> HashMap<u64, (VersionIndex, u8)> {
    let mut respaced = HashMap::new();
    for (index, version) in
        versions.iter_enumerated().filter(|(_, it)| it.style != Style::Formatting)
    {
        for hunk in version.hunks.iter().flatten().filter(|hunk| !hunk.removed.is_empty()) {
            let [at] = hunk.at[..] else { continue };
            let removed: HashSet<Line> = hunk.removed.0.iter().copied().collect();
            let keys: HashSet<u64> = removed.iter().map(key).collect();
            let added = version.lines.slice(at as usize..at as usize + hunk.added as usize);
            // Fingerprints miss spaces within a line. So an equal one is unchanged context in a
            // larger hunk, and must be the change itself in a hunk of one line.
            let is_respaced = |line: &&Line| {
                keys.contains(&key(line)) && (hunk.added == 1 || !removed.contains(line))
            };
            respaced.extend(
                added.iter().filter(is_respaced).map(|line| (key(line), (index, line.indent))),
            );
        }
    }
    respaced
}
