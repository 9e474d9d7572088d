//! Carries the owner of each line from one recorded version of a file to the next.
//!
//! The versions form no single history: branches and worktrees interleave, and people edit in
//! between. So each version's parent is found by content, never by time or by commit.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use tracer_model::fingerprint::Line;
use tracer_model::record::Style;

use crate::hunks::{self, Hunks};
use crate::inherited::Inherited;
use crate::likeness::{self, Contents, Profile};
use crate::node::{Node, Origin, Owned};
use crate::shared::Shared;
use crate::version::{Version, VersionIndex};
use crate::{diff, reflow, succession};

/// How many of the versions with the nearest profiles are compared in full.
const FINALISTS: usize = 4;
/// A formatter can change every line that a branch wrote. So this many of the latest tips of other
/// branches are tried even if none of their lines is in the file.
const TIPS_TRIED: usize = 3;

#[derive(Default)]
pub(crate) struct Graph {
    nodes: IndexVec<VersionIndex, Node>,
    /// The latest version with each `likeness::bag`.
    by_bag: HashMap<u64, VersionIndex>,
    /// For a line that was moved or touched up, the line that it was before.
    pub predecessors: HashMap<Origin, Origin>,
}

/// The lines of a version that need attributing.
struct Stretch {
    /// The rest is as in this version, where the stretch takes the place of these lines.
    parent: Option<(VersionIndex, Range<usize>)>,
    start: usize,
    lines: Vec<Line>,
}

impl Graph {
    /// Adds the next version in time. It owns the lines that it does not inherit.
    pub(crate) fn add<'v>(&mut self, version: &Version, base: impl Fn() -> Option<&'v [Line]>) {
        let bag = self.bag_of(version);
        let (Stretch { parent, start, lines }, inherited) =
            self.near_parent(version, bag).unwrap_or_else(|| {
                let lines = version.lines.to_vec();
                let inherited = match &version.hunks {
                    _ if version.created => Inherited::nothing(&lines),
                    Some(hunks) if version.style == Style::Written => {
                        self.through_hunks(&lines, &Hunks::new(&lines, bag, hunks), &base)
                    }
                    Some(hunks) => self.through_formatter(
                        &lines,
                        &Hunks::new(&lines, bag, hunks),
                        version.style,
                    ),
                    None => self.by_comparison(&lines, base()),
                };
                (Stretch { parent: None, start: 0, lines }, inherited)
            });
        let (lines, Inherited { mut origins, mut known, parents, before, same }) =
            (&*lines, inherited);
        if version.style == Style::Formatting {
            known.fill(true);
        } else if !version.created
            && (version.inferred || version.hunks.is_none())
            && let Some(base) = base()
        {
            // A line that was not reported as new is not, if it had been committed.
            let paired = known.iter_mut().zip(reflow::sources(base, lines));
            paired.for_each(|(known, source)| *known |= !source.is_empty());
        }
        let (index, mut written) = (self.nodes.next_idx(), Vec::new());
        let origin = |line: usize| Origin { version: index, line: (start + line) as u32 };
        for (number, line) in lines.iter().enumerate().filter(|(number, _)| !known[*number]) {
            origins[number] = Some(origin(number));
            written.extend((line.substance.len > 0).then(|| likeness::substance(line)));
        }
        if let Some(before) = &before {
            let found = succession::predecessors(
                before,
                lines,
                &origins,
                |line| !known[line],
                Some(version),
                same.as_deref(),
            );
            self.predecessors.extend(found.into_iter().map(|(line, it)| (origin(line), it)));
        }
        let mut ancestors = FixedBitSet::new();
        ancestors.grow_and_insert(index.index());
        for parent in parents {
            ancestors.union_with(&self.nodes[parent].ancestors);
            self.nodes[parent].has_child |= !written.is_empty();
        }
        self.by_bag.insert(bag, index);
        let origins = match parent {
            Some((parent, replaced)) => self.nodes[parent].origins.spliced(replaced, &origins),
            None => Shared::new(
                &origins,
                &self.nodes.last().map(|node| node.origins.clone()).unwrap_or_default(),
            ),
        };
        let (lines, profile) = (version.lines.clone(), OnceCell::new());
        self.nodes.push(Node {
            lines,
            origins,
            bag,
            profile,
            written,
            ancestors,
            has_child: false,
        });
    }

    fn bag_of(&self, version: &Version) -> u64 {
        let Some(last) = self.nodes.last() else { return likeness::bag(&version.lines.to_vec()) };
        let (old, new) = last.lines.differing(&version.lines, 0);
        last.bag
            .wrapping_sub(likeness::bag(&last.lines.slice(old)))
            .wrapping_add(likeness::bag(&version.lines.slice(new)))
    }

    /// Most edits change one place of the version before. Only the lines around it are then looked at.
    fn near_parent(&self, version: &Version, bag: u64) -> Option<(Stretch, Inherited)> {
        let hunks = version
            .hunks
            .as_ref()
            .filter(|_| version.style == Style::Written && !version.created && !version.inferred)?;
        let put_back =
            hunks.iter().fold(bag, |bag, hunk| bag.wrapping_add(likeness::bag(&hunk.removed.0)));
        let parent = *self.by_bag.get(&put_back.wrapping_sub(likeness::bag(&version.written())))?;
        let node = &self.nodes[parent];
        let (old, new) = node.lines.differing(&version.lines, diff::MARGIN);
        let before = Owned {
            lines: node.lines.slice(old.clone()),
            origins: node.origins.slice(old.clone()),
        };
        let (start, lines) = (new.start, version.lines.slice(new));
        let same = hunks::line_up(&before.lines, &lines, hunks.iter())?;
        Some((
            Stretch { parent: Some((parent, old)), start, lines },
            Inherited::carried(same, before, vec![parent]),
        ))
    }

    /// Finds the file as it was before the edit. It is an earlier version, unless somebody else has
    /// edited since. Then it may be the base, and otherwise it is made by undoing the hunks.
    fn through_hunks<'v>(
        &self,
        lines: &[Line],
        hunks: &Hunks,
        base: impl Fn() -> Option<&'v [Line]>,
    ) -> Inherited {
        if let Some(&parent) = self.by_bag.get(&hunks.bag_before)
            && let before = self.nodes[parent].unpacked()
            && let Some(same) = hunks.line_up(&before.lines)
        {
            return Inherited::carried(same, before, vec![parent]);
        }
        let base = hunks.are_ambiguous().then(base).flatten();
        let exact = base.filter(|base| likeness::bag(base) == hunks.bag_before);
        let (same, before) = match exact.and_then(|base| Some((hunks.line_up(base)?, base))) {
            Some((same, base)) => (same, base.to_vec()),
            None => {
                let nearest = self.nearest(lines).map(|version| self.nodes[version].lines.to_vec());
                let before = hunks.undo(nearest.as_deref().or(base));
                (diff::same_lines(&before, lines), before)
            }
        };
        let Inherited { origins, parents, .. } = self.inherit(&before);
        Inherited::carried(same, Owned { lines: before, origins }, parents)
    }

    /// Such an edit's hunks come from a sweep, so undoing them gives exactly the file before it.
    fn through_formatter(&self, lines: &[Line], hunks: &Hunks, style: Style) -> Inherited {
        let before = hunks.undo(None);
        let Inherited { origins, parents, .. } = self.inherit(&before);
        Inherited::reformatted(Owned { lines: before, origins }, lines, parents, style)
    }

    /// Without hunks, a line is new only if no earlier version has it. With nothing at all to
    /// compare with, none is.
    fn by_comparison(&self, lines: &[Line], base: Option<&[Line]>) -> Inherited {
        let mut inherited = self.inherit(lines);
        if base.is_none() && self.nodes.is_empty() {
            inherited.known.fill(true);
        }
        inherited
    }

    /// The version that is most like `lines`, and the latest of equals.
    fn nearest(&self, lines: &[Line]) -> Option<VersionIndex> {
        if let Some(exact) = self.by_bag.get(&likeness::bag(lines)) {
            return Some(*exact);
        }
        let (profile, contents) = (Profile::of(lines), Contents::of(lines));
        let mut ranked: Vec<_> = (self.nodes.iter_enumerated())
            .map(|(index, node)| (node.profile().distance(&profile), Reverse(index)))
            .collect();
        if ranked.len() > FINALISTS {
            ranked.select_nth_unstable(FINALISTS);
        }
        let finalists = ranked.iter().take(FINALISTS).map(|(_, index)| index.0);
        finalists.chain(self.nodes.indices().next_back()).min_by_key(|index| {
            (Contents::of(&self.nodes[*index].lines.to_vec()).distance(&contents), Reverse(*index))
        })
    }

    /// Lines a file up with the nearest version. The lines that are left may be from a merge or a
    /// cherry-pick, so they are looked for in the versions from which that one does not descend.
    pub(crate) fn inherit(&self, lines: &[Line]) -> Inherited {
        let mut inherited = Inherited::nothing(lines);
        let Some(nearest) = self.nearest(lines) else { return inherited };
        let earlier = self.nodes[nearest].unpacked();
        let sources = reflow::sources(&earlier.lines, lines);
        let shares_text = (sources.iter().zip(lines))
            .any(|(source, line)| !source.is_empty() && line.substance.len > 0);
        let is_related = shares_text || earlier.lines == lines;
        if is_related {
            let all = (0..lines.len()).filter(|line| !sources[*line].is_empty());
            inherited.take(&earlier, &sources, all);
            inherited.forget_stray_lines(&earlier, lines);
        }
        let mut unknown = inherited.unknown_substance(lines);
        let mut tips = 0;
        for (index, node) in self.nodes.iter_enumerated().rev() {
            let is_covered = index == nearest
                || (is_related && self.nodes[nearest].ancestors.contains(index.index()));
            if unknown.is_empty() || is_covered || node.written.is_empty() {
                continue;
            }
            tips += usize::from(!node.has_child);
            let is_promising = (!node.has_child && tips <= TIPS_TRIED)
                || node.written.iter().any(|line| unknown.contains(line));
            if is_promising && inherited.merge(&node.unpacked(), lines) {
                unknown = inherited.unknown_substance(lines);
            }
        }
        // The parents are the versions whose lines are here. The nearest need not be one of them:
        // it may be the only version there is, and on another branch.
        let distinctive =
            inherited.origins.iter().zip(lines).filter(|(_, line)| likeness::is_distinctive(line));
        let parents: BTreeSet<VersionIndex> =
            distinctive.filter_map(|(origin, _)| Some(origin.as_ref()?.version)).collect();
        Inherited {
            parents: parents.into_iter().collect(),
            before: is_related.then_some(earlier),
            ..inherited
        }
    }
}
