//! The question that this crate answers.

use std::collections::HashMap;

use tracer_model::fingerprint::Line;

use crate::graph::Graph;
use crate::hunks::Hunks;
use crate::likeness;
use crate::version::{VersionIndex, Versions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    pub version: VersionIndex,
    /// The editor reported no hunks, so the line was found to be new by comparing versions.
    pub inferred: bool,
}

/// For each line of `text`, the version that wrote it. `None` for a line that no version did.
pub fn attribute(versions: &Versions, text: &[Line]) -> Vec<Option<Owner>> {
    let mut graph = Graph::default();
    versions.iter().for_each(|version| graph.add(version));
    let owner = |version: VersionIndex| Owner {
        version,
        inferred: versions[version].inferred
            || (versions[version].hunks.is_none() && !versions[version].created),
    };
    graph.origins(text).into_iter().map(|origin| Some(owner(origin?.version))).collect()
}

/// The versions whose `base` `attribute` would look at. Reading one from git takes far longer than
/// attributing it, so a caller fills in only these.
pub fn bases_to_attribute(versions: &Versions) -> Vec<VersionIndex> {
    let (mut wanted, mut by_bag) = (Vec::new(), HashMap::new());
    let mut hashed = 0;
    for (index, version) in versions.iter_enumerated().filter(|(_, version)| !version.created) {
        let needs_base = version.inferred
            || version.hunks.as_ref().is_none_or(|hunks| {
                hunks.iter().any(|hunk| hunk.at.len() != 1) && {
                    let earlier = &versions.raw[hashed..index.index()];
                    hashed = index.index();
                    by_bag.extend(
                        earlier.iter().map(|one| (likeness::bag(&one.lines.to_vec()), &one.lines)),
                    );
                    let lines = version.lines.to_vec();
                    let hunks = Hunks::new(&lines, likeness::bag(&lines), hunks);
                    by_bag
                        .get(&hunks.bag_before)
                        .and_then(|before| hunks.line_up(&before.to_vec()))
                        .is_none()
                }
            });
        wanted.extend(needs_base.then_some(index));
    }
    wanted
}
