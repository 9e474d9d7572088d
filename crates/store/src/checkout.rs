//! Finds git's work trees by looking at files, because the hook may not start a process.

use std::fs;
use std::path::{Path, PathBuf};

/// A folder that has a `.git`.
pub struct Checkout {
    pub top: PathBuf,
    git_dir: PathBuf,
    /// What all worktrees of the repository share. It is `git_dir`, except in a linked worktree.
    common_dir: PathBuf,
}

impl Checkout {
    /// The nearest checkout at or above `path`.
    pub fn containing(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    pub fn at(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        if fs::metadata(&dot_git).ok()?.is_dir() {
            // An agent's sandbox may leave an empty `.git` behind, which is none to git either.
            let is_real = dot_git.join("HEAD").symlink_metadata().is_ok();
            return is_real.then(|| Self {
                top: top.into(),
                git_dir: dot_git.clone(),
                common_dir: dot_git,
            });
        }
        let git_dir = top.join(first_line(&dot_git)?.strip_prefix("gitdir:")?.trim());
        let common_dir = first_line(&git_dir.join("commondir"))
            .and_then(|common| dunce::canonicalize(git_dir.join(common)).ok())
            .unwrap_or_else(|| git_dir.clone());
        Some(Self { top: top.into(), git_dir, common_dir })
    }

    /// The main worktree, where this is a linked one. A bare repository has none.
    pub(crate) fn main_worktree(&self) -> Option<&Path> {
        let linked = self.is_linked_worktree() && self.common_dir.ends_with(".git");
        self.common_dir.parent().filter(|_| linked)
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.common_dir != self.git_dir
    }

    /// Only git can read the refs of such a repository.
    pub fn uses_reftable(&self) -> bool {
        self.common_dir.join("reftable").is_dir()
    }

    pub fn latest_stash(&self) -> Option<String> {
        first_line(&self.common_dir.join("refs/stash")).filter(|id| is_commit_id(id))
    }

    /// The ignore rules that are not in the work tree.
    pub fn exclude_file(&self) -> PathBuf {
        self.common_dir.join("info/exclude")
    }

    /// The commit that is checked out. Unknown before the first commit and with reftable.
    pub fn head(&self) -> Option<String> {
        let head = first_line(&self.git_dir.join("HEAD"))?;
        let commit = match head.strip_prefix("ref: ") {
            Some(name) => first_line(&self.common_dir.join(name)).or_else(|| self.packed(name))?,
            None => head,
        };
        is_commit_id(&commit).then_some(commit)
    }

    fn packed(&self, name: &str) -> Option<String> {
        let refs = fs::read_to_string(self.common_dir.join("packed-refs")).ok()?;
        let end = memchr::memmem::find(refs.as_bytes(), format!(" {name}\n").as_bytes())?;
        refs[..end].rsplit('\n').next().map(str::to_owned)
    }
}

fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn first_line(path: &Path) -> Option<String> {
    fs::read_to_string(path).ok()?.lines().next().map(str::to_owned)
}
