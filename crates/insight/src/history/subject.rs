use std::collections::HashSet;

use tracer_model::RepoPath;
use tracer_model::fingerprint::Line;

use super::blame::LazyBlame;
use crate::repository::Repository;

/// The file whose lines are to be attributed.
pub(crate) struct Subject<'a> {
    pub path: &'a RepoPath,
    pub lines: &'a [Line],
    /// The commit that is asked about, if not the work tree.
    pub commit: Option<&'a str>,
    /// The commits that descend from it, where many files are asked about and this is known.
    pub later: Option<&'a HashSet<String>>,
    pub repository: Option<&'a mut Repository>,
    pub blame: &'a LazyBlame,
    /// Also look for the places where lines were only removed.
    pub with_removals: bool,
}
