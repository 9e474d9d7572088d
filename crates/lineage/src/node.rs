//! A version whose lines have been attributed.

use std::cell::OnceCell;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use tracer_model::fingerprint::Line;

use crate::likeness::Profile;
use crate::shared::Shared;
use crate::version::VersionIndex;

/// The version in which a line was written, and its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Origin {
    pub version: VersionIndex,
    pub line: u32,
}

/// One for each line of a file.
pub(crate) type Origins = Vec<Option<Origin>>;

pub(crate) struct Node {
    pub lines: Shared<Line>,
    pub origins: Shared<Option<Origin>>,
    /// `likeness::bag` of its lines.
    pub bag: u64,
    pub profile: OnceCell<Profile>,
    /// The substance of each line that this version wrote.
    pub written: Vec<u64>,
    /// The versions that it descends from, itself included.
    pub ancestors: FixedBitSet,
    /// A version that wrote something descends from it. If none does, it is the tip of a branch.
    pub has_child: bool,
}

impl Node {
    pub(crate) fn profile(&self) -> &Profile {
        self.profile.get_or_init(|| Profile::of(&self.lines.to_vec()))
    }

    pub(crate) fn unpacked(&self) -> Owned {
        Owned { lines: self.lines.to_vec(), origins: self.origins.to_vec() }
    }
}

/// A file's lines, each with its origin.
pub(crate) struct Owned {
    pub lines: Vec<Line>,
    pub origins: Origins,
}

impl Owned {
    /// A line joined from several is the agent's only if all were, and then it is the latest edit's.
    pub(crate) fn origin_of(&self, lines: Range<usize>) -> Option<Origin> {
        let is_alone = lines.len() == 1;
        let parts = lines.filter(|line| is_alone || self.lines[*line].substance.len > 0);
        parts.map(|line| self.origins[line]).collect::<Option<Vec<_>>>()?.into_iter().max()
    }
}
