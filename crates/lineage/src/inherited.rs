//! The owners that a file's lines take over from earlier versions.

use std::collections::{HashMap, HashSet};

use tracer_model::fingerprint::Line;
use tracer_model::record::Style;

use crate::node::{Origin, Origins, Owned};
use crate::version::VersionIndex;
use crate::{likeness, reflow};

/// A run of this many bytes is not the same in two versions by chance.
const TELLING_SUBSTANCE: u32 = 40;

/// Fewer bytes than this, such as an `import json`, are easily typed again by someone else.
const STRAY_SUBSTANCE: u64 = 20;

#[derive(Default)]
pub(crate) struct Inherited {
    pub origins: Origins,
    /// Whether each line stands in an earlier version, whoever wrote it.
    pub known: Vec<bool>,
    /// The versions that these lines are known to descend from.
    pub parents: Vec<VersionIndex>,
    /// The file that they were lined up with.
    pub before: Option<Owned>,
    /// `same_lines` of that file and this one, if the owners were carried by it.
    pub same: Option<Vec<Option<usize>>>,
}

impl Inherited {
    pub(crate) fn nothing(lines: &[Line]) -> Self {
        Self {
            origins: vec![None; lines.len()],
            known: vec![false; lines.len()],
            ..Self::default()
        }
    }

    pub(crate) fn carried(
        same: Vec<Option<usize>>,
        before: Owned,
        parents: Vec<VersionIndex>,
    ) -> Self {
        let origins = same.iter().map(|source| before.origins[(*source)?]).collect();
        Self {
            origins,
            known: same.iter().map(Option::is_some).collect(),
            parents,
            before: Some(before),
            same: Some(same),
        }
    }

    /// Through a formatter, which may have split, joined and moved lines.
    pub(crate) fn reformatted(
        before: Owned,
        lines: &[Line],
        parents: Vec<VersionIndex>,
        style: Style,
    ) -> Self {
        let mut inherited = Self { parents, ..Self::nothing(lines) };
        let sources = reflow::sources_with_moves(&before.lines, lines, style == Style::Formatting);
        inherited.take(
            &before,
            &sources,
            (0..lines.len()).filter(|line| !sources[*line].is_empty()),
        );
        Self { before: Some(before), ..inherited }
    }

    /// Disowns an edit of which only a scrap is left. The edit was more likely thrown away, or is
    /// on another branch, and a person has typed the same line.
    pub(crate) fn forget_stray_lines(&mut self, earlier: &Owned, lines: &[Line]) {
        let by_version = |origins: &Origins, lines: &[Line]| {
            let mut substance: HashMap<VersionIndex, u64> = HashMap::new();
            for (origin, line) in
                origins.iter().zip(lines).filter_map(|(origin, line)| Some(((*origin)?, line)))
            {
                *substance.entry(origin.version).or_default() += u64::from(line.substance.len);
            }
            substance
        };
        let (whole, left) =
            (by_version(&earlier.origins, &earlier.lines), by_version(&self.origins, lines));
        let is_stray = |origin: &Origin| {
            left[&origin.version] < STRAY_SUBSTANCE
                && left[&origin.version] * 4 < whole[&origin.version]
        };
        self.origins
            .iter_mut()
            .for_each(|origin| *origin = origin.filter(|origin| !is_stray(origin)));
    }

    pub(crate) fn unknown_substance(&self, lines: &[Line]) -> HashSet<u64> {
        let unknown = lines
            .iter()
            .zip(&self.known)
            .filter(|(line, known)| !**known && line.substance.len > 0);
        unknown.map(|(line, _)| likeness::substance(line)).collect()
    }

    pub(crate) fn take(
        &mut self,
        earlier: &Owned,
        sources: &reflow::Sources,
        lines: impl Iterator<Item = usize>,
    ) {
        for line in lines {
            self.origins[line] = earlier.origin_of(sources[line].clone());
            self.known[line] = true;
        }
    }

    /// Takes the runs of unknown lines that `earlier` has too, if they are long or stand in the same
    /// surroundings. No line is taken twice, so a copy of one stays unknown.
    pub(crate) fn merge(&mut self, earlier: &Owned, lines: &[Line]) -> bool {
        let sources = reflow::sources(&earlier.lines, lines);
        let used: HashSet<Origin> = self.origins.iter().flatten().copied().collect();
        let is_offered = |line: usize| {
            !self.known[line]
                && earlier
                    .origin_of(sources[line].clone())
                    .is_some_and(|origin| !used.contains(&origin))
        };
        let has_text = |line: &usize| !lines[*line].is_blank();
        let offered: Vec<usize> = (0..lines.len()).filter(|line| is_offered(*line)).collect();
        let is_convincing = |run: &&[usize]| {
            let substance =
                run.iter().fold(0u32, |sum, line| sum.saturating_add(lines[*line].substance.len));
            let (first, last) = (run[0], run[run.len() - 1]);
            let is_shared =
                |neighbour: Option<usize>| neighbour.is_some_and(|line| !sources[line].is_empty());
            let is_anchored = is_shared((0..first).rev().find(has_text))
                || is_shared((last + 1..lines.len()).find(has_text));
            let is_at_edge = (first == 0 && sources[first].start == 0)
                || (last + 1 == lines.len() && sources[last].end == earlier.lines.len());
            substance >= TELLING_SUBSTANCE || (substance > 0 && (is_anchored || is_at_edge))
        };
        let runs = offered.chunk_by(|a, b| !(a + 1..*b).any(|line| lines[line].substance.len > 0));
        let taken: Vec<usize> = runs.filter(is_convincing).flatten().copied().collect();
        self.take(earlier, &sources, taken.iter().copied());
        !taken.is_empty()
    }
}
