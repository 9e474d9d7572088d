//! Finds git's work trees by looking at files, because the hook may not start a process.

use std::fs;
use std::path::{Path, PathBuf};

/// A folder that has a `.git`.
#[derive(Clone, Debug)]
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

    /// Where this is a linked worktree, a folder that outlasts it: the main worktree, or else the
    /// bare repository itself.
    pub(crate) fn main_worktree(&self) -> Option<PathBuf> {
        let parent = self.common_dir.parent().filter(|_| self.is_linked_worktree())?;
        if self.common_dir.ends_with(".git") {
            return Some(parent.into());
        }
        // A submodule's repository says where its work tree is.
        let config = fs::read_to_string(self.common_dir.join("config")).unwrap_or_default();
        let named = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "));
        let folder = named.map_or(parent.into(), |named| self.common_dir.join(named));
        let main = dunce::canonicalize(folder).ok().and_then(|folder| Self::at(&folder));
        Some(
            main.filter(|it| it.is_of_same_repository(self))
                .map_or(self.common_dir.clone(), |it| it.top),
        )
    }

    pub(crate) fn is_of_same_repository(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|it| dunce::canonicalize(&it.common_dir).ok());
        own == other
    }

    /// The tops of the repository's linked worktrees, unless it has a main one with a `.git` folder.
    pub(crate) fn worktrees_of_bare(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.common_dir.join("worktrees")).ok();
        let entries =
            entries.filter(|_| !self.common_dir.ends_with(".git")).into_iter().flatten().flatten();
        let top =
            |entry: PathBuf| Some(entry.join(first_line(&entry.join("gitdir"))?).parent()?.into());
        entries.filter_map(|entry| top(entry.path())).collect()
    }

    /// A place that neither `git stash` nor `git clean` reaches.
    pub fn sheltered(&self) -> PathBuf {
        self.common_dir.join("tracer")
    }

    pub(crate) fn may_have_a_stash(&self) -> bool {
        self.common_dir.join("logs/refs/stash").exists() || self.uses_reftable()
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.common_dir != self.git_dir
    }

    /// Only git can read the refs of such a repository.
    pub fn uses_reftable(&self) -> bool {
        self.common_dir.join("reftable").is_dir()
    }

    pub fn latest_stash(&self) -> Option<String> {
        let loose = first_line(&self.common_dir.join("refs/stash"));
        let packed = || self.may_have_a_stash().then(|| self.packed("refs/stash"))?;
        loose.or_else(packed).filter(|id| is_commit_id(id))
    }

    /// Whether it is a sparse checkout, or uses LFS.
    pub fn swaps_files(&self) -> bool {
        self.git_dir.join("info/sparse-checkout").exists() || self.common_dir.join("lfs").is_dir()
    }

    pub fn config_file(&self) -> PathBuf {
        self.common_dir.join("config")
    }

    /// False if its own configuration names none. This spares a start of git.
    pub fn may_have_remotes(&self) -> bool {
        let config = fs::read_to_string(self.config_file()).map(|it| it.to_lowercase());
        config.map_or(true, |it| ["[remote", "[include"].iter().any(|section| it.contains(section)))
    }

    /// The ignore rules that are not in the work tree.
    pub fn exclude_file(&self) -> PathBuf {
        self.common_dir.join("info/exclude")
    }

    /// The folders in which git writes when it commits, checks out or moves a branch. Not all of them exist.
    pub fn folders_of_refs(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.git_dir.clone(), self.common_dir.clone()];
        folders.extend(["logs", "reftable"].map(|name| self.git_dir.join(name)));
        folders.extend(self.holders_of_branches());
        folders
    }

    /// The files and folders whose times change when main, or its like on origin, is moved.
    pub fn holders_of_branches(&self) -> [PathBuf; 4] {
        ["refs/heads", "refs/remotes/origin", "packed-refs", "reftable"]
            .map(|name| self.common_dir.join(name))
    }

    /// The files that change when another branch is checked out. With reftable, `head` knows nothing,
    /// and they are the only sign of a commit too.
    pub fn holders_of_head(&self) -> [PathBuf; 3] {
        let (own, common, tables) = (&self.git_dir, &self.common_dir, "reftable/tables.list");
        [own.join("HEAD"), own.join(tables), common.join(tables)]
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
