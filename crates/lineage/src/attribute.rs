//! The question that this crate answers.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use tracer_model::fingerprint::Line;
use tracer_model::record::{Hunk, Style};

use crate::diff::key;
use crate::graph::Graph;
use crate::inherited::Inherited;
use crate::node::{Origin, Origins};
use crate::succession;
use crate::version::{ReadBase, Version, VersionIndex, Versions, base_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    pub version: VersionIndex,
    /// The editor reported no hunks, so the line was found to be new by comparing versions.
    pub inferred: bool,
}

/// Who wrote each line of a text, and who had written it before.
#[derive(Default)]
pub struct Lineage {
    /// `None` for a line that no version wrote.
    pub owners: Vec<Option<Owner>>,
    /// For a line that has no owner, this is the line that somebody else has touched.
    origins: Origins,
    predecessors: Rc<HashMap<Origin, Origin>>,
}

/// A line as one version wrote it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Writing {
    pub version: VersionIndex,
    pub line: Line,
}

pub fn attribute(versions: &Versions, text: &[Line], read_base: ReadBase) -> Lineage {
    Attributor::new(versions, read_base).attribute(versions, text)
}

/// The part of the work that does not depend on the text, for a text that keeps changing.
pub struct Attributor {
    graph: Graph,
    predecessors: Rc<HashMap<Origin, Origin>>,
}

impl Attributor {
    pub fn new(versions: &Versions, read_base: ReadBase) -> Self {
        let mut graph = Graph::default();
        for (index, version) in versions.iter_enumerated() {
            graph.add(version, || base_of(versions, index, read_base));
        }
        Self { predecessors: std::mem::take(&mut graph.predecessors).into(), graph }
    }

    /// `versions` are those that it was made from.
    pub fn attribute(&self, versions: &Versions, text: &[Line]) -> Lineage {
        let owner = |version: VersionIndex| Owner {
            version,
            inferred: versions[version].inferred
                || (versions[version].hunks.is_none() && !versions[version].created),
        };
        let Inherited { mut origins, known, before, .. } = self.graph.inherit(text);
        let owners = origins.iter().map(|origin| Some(owner(origin.as_ref()?.version))).collect();
        if let Some(before) = before {
            // A line that an edit took out is older than the edit, which is undone or on another branch.
            let hunks = versions.iter().flat_map(|version| version.hunks.iter().flatten());
            let older: HashSet<u64> = hunks.flat_map(|hunk| &hunk.removed.0).map(key).collect();
            let is_new = |line: usize| !known[line] && !older.contains(&key(&text[line]));
            for (line, origin) in
                succession::predecessors(&before, text, &origins, is_new, None, None)
            {
                origins[line] = Some(origin);
            }
        }
        Lineage { owners, origins, predecessors: self.predecessors.clone() }
    }
}

impl Lineage {
    /// The forms that a line of the text has had, the latest first. Its owner's is among them.
    pub fn writings<'a>(
        &'a self,
        versions: &'a Versions,
        line: usize,
    ) -> impl Iterator<Item = Writing> + 'a {
        self.writings_from(versions, self.origins[line])
    }

    /// The same for a line that is no longer in the text, as the last version before `end` had it.
    pub fn writings_of_removed<'a>(
        &'a self,
        versions: &'a Versions,
        end: VersionIndex,
        line: &Line,
    ) -> impl Iterator<Item = Writing> + use<'a> {
        let place = |version: VersionIndex| {
            let Version { lines, hunks, created, .. } = &versions[version];
            let number = lines.iter().position(|it| it.substance == line.substance)? as u32;
            let adds_it = |hunk: &Hunk| {
                hunk.at.iter().any(|at| (*at..at.saturating_add(hunk.added)).contains(&number))
            };
            let has_written = *created || hunks.iter().flatten().any(adds_it);
            (has_written && versions[version].style != Style::Formatting)
                .then_some(Origin { version, line: number })
        };
        self.writings_from(versions, versions[..end].indices().rev().find_map(place))
    }

    fn writings_from<'a>(
        &'a self,
        versions: &'a Versions,
        origin: Option<Origin>,
    ) -> impl Iterator<Item = Writing> + 'a {
        let origins =
            std::iter::successors(origin, |origin| self.predecessors.get(origin).copied());
        origins.filter_map(|Origin { version, line }| {
            Some(Writing { version, line: versions[version].lines.get(line as usize)? })
        })
    }
}
