//! Edits that changed only a line's white space. The line keeps its writer, as in `git blame -w`,
//! but in Python such an edit can be the bug, so it is named too.

use std::collections::{HashMap, HashSet};

use tracer_model::fingerprint::Line;
use tracer_model::record::Hunk;

use super::diff::key;

/// For each such line, the last edit and the indent that it left.
#[derive(Default)]
pub(super) struct Respacings(HashMap<u64, (usize, u8)>);

impl Respacings {
    pub(super) fn add(&mut self, edit: usize, lines: &[Line], hunks: &[Hunk]) {
        for hunk in hunks.iter().filter(|hunk| hunk.at.len() == 1 && !hunk.removed.is_empty()) {
            let removed: HashSet<Line> = hunk.removed.0.iter().copied().collect();
            let keys: HashSet<u64> = removed.iter().map(key).collect();
            let added = lines.iter().skip(hunk.at[0] as usize).take(hunk.added as usize);
            // An equal fingerprint is context, unless the hunk has nothing else to have changed.
            let is_respaced = |line: &&Line| {
                keys.contains(&key(line)) && (hunk.added == 1 || !removed.contains(line))
            };
            self.0.extend(added.filter(is_respaced).map(|line| (key(line), (edit, line.indent))));
        }
    }

    /// Only for a line that stands once, since nothing here lines the versions up.
    pub(super) fn of(&self, lines: &[Line]) -> Vec<Option<usize>> {
        let mut copies: HashMap<u64, usize> = HashMap::new();
        lines
            .iter()
            .map(key)
            .filter(|key| self.0.contains_key(key))
            .for_each(|key| *copies.entry(key).or_default() += 1);
        let edit = |line: &Line| {
            let (edit, indent) = self.0.get(&key(line))?;
            (*indent == line.indent && line.substance.len > 0 && copies[&key(line)] == 1)
                .then_some(*edit)
        };
        lines.iter().map(edit).collect()
    }
}
