//! What attribution is given.

use std::cell::OnceCell;
use std::rc::Rc;

use index_vec::IndexVec;
use tracer_model::fingerprint::Line;
use tracer_model::record::{Hunk, Style};

use crate::shared::Shared;

/// A file as one recorded edit left it.
#[derive(Clone, Debug, Default)]
pub struct Version {
    pub lines: Shared<Line>,
    /// `None` where the editor reported only the new file.
    pub hunks: Option<Vec<Hunk>>,
    pub created: bool,
    /// The hunks come from a comparison, and may hold lines that others wrote meanwhile.
    pub inferred: bool,
    pub style: Style,
    /// Filled in when it is first needed, by `base_of`.
    pub base: OnceCell<Base>,
}

/// The file in the commit that was checked out at an edit: empty if the file was new, and `None` if
/// that is unknown.
pub type Base = Option<Rc<[Line]>>;

/// Reads a version's base. That takes far longer than attributing it, and most versions do without.
pub type ReadBase<'a> = &'a dyn Fn(VersionIndex) -> Base;

pub(crate) fn base_of<'v>(
    versions: &'v Versions,
    index: VersionIndex,
    read: ReadBase,
) -> Option<&'v [Line]> {
    versions[index].base.get_or_init(|| read(index)).as_deref()
}

index_vec::define_index_type! {
    pub struct VersionIndex = u32;
}

/// In the order of time.
pub type Versions = IndexVec<VersionIndex, Version>;

impl Version {
    /// The lines that its edit is known to have put in.
    pub fn written(&self) -> Vec<Line> {
        if self.created {
            return self.lines.to_vec();
        }
        let spans = self
            .hunks
            .iter()
            .flatten()
            .filter_map(|hunk| Some((*hunk.at.first()? as usize, hunk.added as usize)));
        spans.flat_map(|(at, added)| self.lines.slice(at..at + added)).collect()
    }
}
