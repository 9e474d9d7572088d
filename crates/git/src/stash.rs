//! What the stashes hold.

use std::path::Path;

use crate::run::Git;

const STASHES_SEARCHED: &str = "--max-count=20";

/// Whether `git stash --all` has taken away this folder. Where git fails, it has not.
pub fn is_stashed(folder: &Path) -> bool {
    let Some(above) = folder.ancestors().find(|it| it.is_dir()) else { return false };
    let (git, name) = (Git::at(above), folder.strip_prefix(above).unwrap_or(folder));
    let stashes = git.run(&["rev-list", "--walk-reflogs", STASHES_SEARCHED, "refs/stash", "--"]);
    stashes.unwrap_or_default().lines().any(|stash| {
        // A stash keeps ignored files in its third parent.
        let object = format!("{stash}^3:./{}", name.to_string_lossy().replace('\\', "/"));
        git.lookup(&["rev-parse", "-q", "--verify", &object]).is_ok_and(|found| found.is_some())
    })
}
