//! Which of a work tree's files a sweep looks at.

use std::path::Path;

use ignore::{IncrementalIgnore, WalkBuilder};
use tracer_model::{RepoPath, file_kinds};

use crate::checkout::Checkout;

/// Nobody writes these, though not every project has git ignore them.
pub const GENERATED: [&str; 3] = ["node_modules", "__pycache__", ".DS_Store"];

/// Follows git's ignore rules, and no others. Outside a repository, `.gitignore` still counts.
pub fn walker(root: &Path, top: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(top);
    walk.hidden(false)
        .ignore(false)
        .require_git(Checkout::containing(top).is_some())
        .current_dir(root);
    walk
}

/// Answers for single paths, by the rules as they are now. It runs no git.
pub struct Sight(Vec<IncrementalIgnore>);

impl Sight {
    pub fn of(root: &Path) -> Self {
        Self(walker(root, root).build_matchers())
    }

    pub fn covers(&mut self, path: &RepoPath) -> bool {
        let is_ignored = |rules: &mut IncrementalIgnore| {
            [false, true]
                .into_iter()
                .any(|is_folder| rules.matched(path.as_str(), is_folder).is_ignore())
        };
        !(file_kinds::holds_secrets(path)
            || path.split('/').any(|name| GENERATED.contains(&name))
            || self.0.iter_mut().any(is_ignored))
    }
}
