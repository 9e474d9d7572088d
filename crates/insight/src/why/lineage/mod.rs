//! Carries the owner of each line from one recorded version of a file to the next.
//!
//! The versions form no single history: branches and worktrees interleave, and people edit in
//! between. So each version's parent is found by content, never by time or by commit.

mod inherited;
mod version_set;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use tracer_model::fingerprint::Line;
use tracer_model::record::Hunk;

use self::inherited::Inherited;
use self::version_set::VersionSet;
use super::likeness::{self, Contents, Profile};
use super::{diff, reflow};

/// How many of the versions with the nearest profiles are compared in full.
const FINALISTS: usize = 4;
/// How many ends of other branches are tried even though none of their lines is in the file as it
/// was written, which is how a formatter leaves them.
const TIPS_TRIED: usize = 3;

/// A file as one edit left it.
pub(super) struct Version {
    pub lines: Vec<Line>,
    pub hunks: Option<Vec<Hunk>>,
    pub created: bool,
}

/// The version in which a line was written, and its place there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Origin {
    pub version: u32,
    line: u32,
}

type Origins = Vec<Option<Origin>>;

struct Node {
    lines: Vec<Line>,
    origins: Origins,
    profile: Profile,
    /// The substance of the distinctive lines that this version wrote.
    written: Vec<u64>,
    /// Itself included.
    ancestors: VersionSet,
    /// A version that wrote something descends from it.
    has_child: bool,
    /// What it wrote is known only by comparison, since the editor reported no hunks.
    inferred: bool,
}

#[derive(Default)]
pub(super) struct Lineage {
    nodes: Vec<Node>,
    by_bag: HashMap<u64, usize>,
}

impl Lineage {
    /// Adds the next version in time. `committed` gives the file in the commit that was checked
    /// out then: empty if it was new, `None` if that is unknown.
    pub(super) fn add(&mut self, version: Version, committed: impl FnOnce() -> Option<Vec<Line>>) {
        let Version { lines, hunks, created } = version;
        let inferred = hunks.is_none() && !created;
        let inherited = match hunks {
            _ if created => Inherited::nothing(&lines),
            Some(hunks) => self.through_hunks(&lines, &hunks, committed),
            None => self.by_comparison(&lines, committed()),
        };
        let Inherited { mut origins, known, parents } = inherited;
        let (number, mut written) = (self.nodes.len(), Vec::new());
        for line in (0..lines.len()).filter(|line| !known[*line]) {
            origins[line] = Some(Origin { version: number as u32, line: line as u32 });
            written.extend(
                Some(&lines[line]).filter(|line| line.substance.len > 0).map(likeness::substance),
            );
        }
        let mut ancestors = VersionSet::default();
        ancestors.insert(number);
        for parent in parents {
            ancestors.extend(&self.nodes[parent].ancestors);
            self.nodes[parent].has_child |= !written.is_empty();
        }
        self.by_bag.insert(likeness::bag(&lines), number);
        self.nodes.push(Node {
            profile: Profile::of(&lines),
            lines,
            origins,
            written,
            ancestors,
            has_child: false,
            inferred,
        });
    }

    /// Who wrote each line of the file as it is now.
    pub(super) fn origins(&self, lines: &[Line]) -> Origins {
        self.inherit(lines).origins
    }

    pub(super) fn lines_of(&self, version: usize) -> &[Line] {
        &self.nodes[version].lines
    }

    pub(super) fn is_inferred(&self, origin: Origin) -> bool {
        self.nodes[origin.version as usize].inferred
    }

    fn through_hunks(
        &self,
        lines: &[Line],
        hunks: &[Hunk],
        committed: impl FnOnce() -> Option<Vec<Line>>,
    ) -> Inherited {
        let hunks: Vec<&Hunk> = hunks
            .iter()
            .filter(|hunk| hunk.at.is_sorted())
            .filter(|hunk| hunk.at.iter().all(|at| added(lines, hunk, *at).is_some()))
            .collect();
        let first_place = |hunk: &Hunk| {
            hunk.at.first().and_then(|at| added(lines, hunk, *at)).unwrap_or_default()
        };
        let change = |hunk: &&Hunk| {
            likeness::bag(&hunk.removed.0).wrapping_sub(likeness::bag(first_place(hunk)))
        };
        let bag_before = hunks.iter().map(change).fold(likeness::bag(lines), u64::wrapping_add);
        let reported: usize = hunks.iter().map(|hunk| hunk.added as usize).sum();
        // The same lines in another order have the same bag, and the diff then finds too many.
        let lined_up = |before: &[Line]| {
            let same = diff::same_lines(before, lines);
            let found = same
                .iter()
                .zip(lines)
                .filter(|(source, line)| source.is_none() && !line.is_blank())
                .count();
            (found <= reported).then_some(same)
        };
        if let Some(&parent) = self.by_bag.get(&bag_before)
            && let Some(same) = lined_up(&self.nodes[parent].lines)
        {
            return Inherited::carried(&same, &self.nodes[parent].origins, vec![parent]);
        }
        // Only a hunk without one sure place makes it worth asking git.
        let committed = hunks.iter().any(|hunk| hunk.at.len() != 1).then(committed).flatten();
        let exact = committed.as_ref().filter(|before| likeness::bag(before) == bag_before);
        let (same, earlier) = match exact.and_then(|before| Some((lined_up(before)?, before))) {
            Some((same, before)) => (same, self.inherit(before)),
            None => {
                let nearest = || self.nearest(lines).map(|node| &self.nodes[node].lines);
                let before = undo(lines, &hunks, nearest().or(committed.as_ref()));
                (diff::same_lines(&before, lines), self.inherit(&before))
            }
        };
        Inherited::carried(&same, &earlier.origins, earlier.parents)
    }

    /// A line counts as written only if neither an earlier version nor the commit has it.
    fn by_comparison(&self, lines: &[Line], committed: Option<Vec<Line>>) -> Inherited {
        let mut inherited = self.inherit(lines);
        match committed {
            Some(before) => {
                let sources = reflow::sources(&before, lines);
                inherited
                    .known
                    .iter_mut()
                    .zip(sources)
                    .for_each(|(known, source)| *known |= !source.is_empty());
            }
            None if self.nodes.is_empty() => inherited.known.fill(true),
            None => {}
        }
        inherited
    }

    /// The version that is most like `lines`, and the latest of equals.
    fn nearest(&self, lines: &[Line]) -> Option<usize> {
        if let Some(exact) = self.by_bag.get(&likeness::bag(lines)) {
            return Some(*exact);
        }
        let (profile, contents) = (Profile::of(lines), Contents::of(lines));
        let numbered = self.nodes.iter().enumerate();
        let mut ranked: Vec<_> = numbered
            .map(|(number, node)| (node.profile.distance(&profile), Reverse(number)))
            .collect();
        if ranked.len() > FINALISTS {
            ranked.select_nth_unstable(FINALISTS);
        }
        let finalists = ranked
            .iter()
            .take(FINALISTS)
            .map(|(_, number)| number.0)
            .chain(self.nodes.len().checked_sub(1));
        finalists.min_by_key(|number| {
            (Contents::of(&self.nodes[*number].lines).distance(&contents), Reverse(*number))
        })
    }

    /// Lines a file up with the nearest version, and what is left of it with the versions from
    /// which that one does not descend: the other side of a merge, or a picked commit.
    fn inherit(&self, lines: &[Line]) -> Inherited {
        let mut inherited = Inherited::nothing(lines);
        let Some(nearest) = self.nearest(lines) else { return inherited };
        let sources = reflow::sources(&self.nodes[nearest].lines, lines);
        let shares_text = sources
            .iter()
            .zip(lines)
            .any(|(source, line)| !source.is_empty() && line.substance.len > 0);
        let mut ancestors = VersionSet::default();
        if shares_text || self.nodes[nearest].lines == lines {
            let all = (0..lines.len()).filter(|line| !sources[*line].is_empty());
            inherited.take(&self.nodes[nearest], &sources, all);
            inherited.forget_stray_lines(&self.nodes[nearest], lines);
            ancestors.extend(&self.nodes[nearest].ancestors);
        }
        let mut unknown = inherited.unknown_substance(lines);
        let mut tips = 0;
        for (number, node) in self.nodes.iter().enumerate().rev() {
            if unknown.is_empty()
                || number == nearest
                || ancestors.contains(number)
                || node.written.is_empty()
            {
                continue;
            }
            tips += usize::from(!node.has_child);
            let is_promising = (!node.has_child && tips <= TIPS_TRIED)
                || node.written.iter().any(|line| unknown.contains(line));
            if is_promising && inherited.merge(node, lines) {
                unknown = inherited.unknown_substance(lines);
            }
        }
        // Being nearest does not make a version a parent: it may be the only one, on another branch.
        let telling =
            inherited.origins.iter().zip(lines).filter(|(_, line)| likeness::is_distinctive(line));
        let writers: BTreeSet<u32> =
            telling.filter_map(|(origin, _)| Some(origin.as_ref()?.version)).collect();
        inherited.parents = writers.into_iter().map(|version| version as usize).collect();
        inherited
    }
}

fn added<'a>(lines: &'a [Line], hunk: &Hunk, at: u32) -> Option<&'a [Line]> {
    lines.get(at as usize..)?.get(..hunk.added as usize)
}

/// The file before its hunks, but for pure deletions, whose place the editor does not give. A hunk
/// that could stand in several places is undone only where `similar` shows which is the new one.
fn undo(lines: &[Line], hunks: &[&Hunk], similar: Option<&Vec<Line>>) -> Vec<Line> {
    let is_ambiguous = hunks.iter().any(|hunk| hunk.at.len() > 1);
    let same = similar.filter(|_| is_ambiguous).map(|similar| diff::same_lines(similar, lines));
    let (mut before, mut done) = (Vec::new(), 0);
    for hunk in hunks {
        let is_new = |at: &usize| {
            same.as_ref().is_some_and(|same| same[*at..*at + hunk.added as usize].contains(&None))
        };
        let places = hunk.at.iter().map(|at| *at as usize).filter(|at| *at >= done);
        let places: Vec<usize> = places.filter(|at| hunk.at.len() == 1 || is_new(at)).collect();
        // Places that overlap are one run of repeated lines, and any of them gives the same file.
        let is_one_run = places.windows(2).all(|pair| pair[1] - pair[0] <= hunk.added as usize);
        if let Some(&at) = places.first().filter(|_| is_one_run) {
            before.extend_from_slice(&lines[done..at]);
            before.extend_from_slice(&hunk.removed.0);
            done = at + hunk.added as usize;
        }
    }
    before.extend_from_slice(&lines[done..]);
    before
}
