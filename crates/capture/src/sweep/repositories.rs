//! The repositories in a work tree, and what git has done in each since the last sweep.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tracer_git::{Git, Objects, Result};
use tracer_lineage::comparison::FromGit;
use tracer_lineage::diff::{key, same_lines};
use tracer_model::fingerprint::Line;
use tracer_model::{Timestamp, limits, paths};
use tracer_workspace::checkout::Checkout;

use super::content::Content;

/// How a reflog's entry starts when the commit was not made from the work tree.
const BRINGING: [&str; 8] = [
    "checkout",
    "merge",
    "pull",
    "rebase",
    "reset",
    "cherry-pick",
    "clone",
    "commit (cherry-pick)",
];
const IN_PROGRESS: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"];
/// Of each kind, so many of the latest commits are compared with a changed file.
const COMMITS_COMPARED: usize = 8;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Refs {
    pub head: Option<String>,
    stash: Option<String>,
}

pub(super) struct Repository {
    git: Git,
    objects: Objects,
    /// What git puts before a path from this folder: nothing, unless the workspace is a subfolder.
    prefix: String,
    /// It is a sparse checkout or uses LFS, so git may add and replace files while HEAD stays.
    pub swaps_files: bool,
    has_jj: bool,
    /// `None` for a repository that is new to the baseline.
    pub before: Option<Refs>,
    pub now: Refs,
    /// `None` unless git has been asked in this sweep.
    dirty: Option<HashSet<String>>,
    /// The commits that git may have brought lines from.
    sources: Vec<String>,
    /// The commits that were made from the work tree, each with its parent.
    own_commits: Vec<(String, Option<String>)>,
}

/// By their folders. The empty one is the repository that the workspace lies in.
pub(super) struct Repositories(pub BTreeMap<String, Repository>);

impl Repositories {
    pub(super) fn find<'a>(
        root: &Path,
        nested: impl Iterator<Item = &'a str>,
        known: &BTreeMap<String, Refs>,
    ) -> Result<Self> {
        let mut found = BTreeMap::new();
        for name in [""].into_iter().chain(nested) {
            let folder = root.join(name);
            let Some(checkout) = Checkout::containing(&folder) else { continue };
            let git = Git::at(&folder);
            let mut objects = git.objects();
            let now = match checkout.uses_reftable() {
                true => {
                    Refs { head: objects.resolve("HEAD")?, stash: objects.resolve("refs/stash")? }
                }
                false => Refs { head: checkout.head(), stash: checkout.latest_stash() },
            };
            let below_top =
                folder.strip_prefix(&checkout.top).unwrap_or(Path::new("")).to_string_lossy();
            let repository = Repository {
                objects,
                git,
                swaps_files: checkout.swaps_files(),
                has_jj: checkout.top.join(".jj").is_dir(),
                prefix: if below_top.is_empty() {
                    String::new()
                } else {
                    paths::tidy(&below_top) + "/"
                },
                before: known.get(name).cloned(),
                now,
                dirty: None,
                sources: Vec::new(),
                own_commits: Vec::new(),
            };
            found.insert(name.into(), repository);
        }
        Ok(Self(found))
    }

    /// The innermost one that holds `path`, and the path within its folder.
    pub(super) fn of<'p>(&mut self, path: &'p str) -> Option<(&mut Repository, &'p str)> {
        let ends = path.rmatch_indices('/').map(|(end, _)| end).chain([0]);
        let folder = ends.map(|end| &path[..end]).find(|folder| self.0.contains_key(*folder))?;
        Some((self.0.get_mut(folder)?, path[folder.len()..].trim_start_matches('/')))
    }

    pub(super) fn were_asked(&self) -> bool {
        self.0.values().any(|repository| repository.dirty.is_some())
    }

    pub(super) fn refs(&self) -> BTreeMap<String, Refs> {
        self.0.iter().map(|(folder, repository)| (folder.clone(), repository.now.clone())).collect()
    }
}

impl Repository {
    pub(super) fn has_moved(&self) -> bool {
        self.before.as_ref().is_none_or(|before| before.head != self.now.head)
    }

    pub(super) fn has_other_stash(&self) -> bool {
        self.before.as_ref().is_some_and(|before| before.stash != self.now.stash)
    }

    /// The file's lines in HEAD as it was and is, and in the commits between.
    pub(super) fn committed_lines(&mut self, path: &str) -> Result<Vec<Line>> {
        let own = self.own_commits.iter().map(|(commit, _)| commit.clone());
        let commits = Vec::from_iter(own.chain(self.head_before()).chain(self.now.head.clone()));
        self.lines_in_any(&commits, path)
    }

    pub(super) fn newly_stashed_lines(&mut self, path: &str) -> Result<Vec<Line>> {
        let stash = self.now.stash.iter().filter(|_| self.has_other_stash());
        let commits = Vec::from_iter(stash.flat_map(|it| [it.clone(), format!("{it}^3")]));
        self.lines_in_any(&commits, path)
    }

    fn lines_in_any(&mut self, commits: &[String], path: &str) -> Result<Vec<Line>> {
        let mut all = Vec::new();
        for name in commits {
            let Some(commit) = self.objects.resolve(name)? else { continue };
            all.extend(self.lines(&commit, path)?.unwrap_or_default());
        }
        Ok(all)
    }

    pub(super) fn head_before(&self) -> Option<String> {
        self.before.as_ref().unwrap_or(&self.now).head.clone()
    }

    pub(super) fn ask_what_is_dirty(&mut self, deadline: Instant) -> Result<()> {
        let dirty = self.git.dirty_files(deadline)?.into_iter();
        self.dirty =
            Some(dirty.filter_map(|path| Some(path.strip_prefix(&self.prefix)?.into())).collect());
        Ok(())
    }

    /// `None` unless git has been asked in this sweep.
    pub(super) fn is_clean(&self, path: &str) -> Option<bool> {
        self.dirty.as_ref().map(|dirty| self.now.head.is_some() && !dirty.contains(path))
    }

    pub(super) fn has_own_commits(&self) -> bool {
        !self.own_commits.is_empty()
    }

    /// Follows HEAD from where it was. `named` are the words of a git command that brings lines.
    pub(super) fn trace_moves(
        &mut self,
        named: Option<&[String]>,
        began: Timestamp,
        deadline: Instant,
    ) -> Result<()> {
        let Some(before) = self.before.clone() else { return Ok(()) };
        let is_old = |seconds: i64| seconds < began.0 / 1_000_000 + 1;
        let mut sources: Vec<String> =
            named.unwrap_or_default().iter().take(COMMITS_COMPARED).cloned().collect();
        if let Some(head) = self.now.head.clone().filter(|_| self.has_moved()) {
            let mut moves = self.git.moves_of_head(deadline)?;
            // Without a reflog, only the command line can tell a commit from a checkout.
            moves.extend(
                moves
                    .is_empty()
                    .then(|| (head, if named.is_some() { "checkout" } else { "commit" }.into())),
            );
            let since =
                moves.into_iter().take_while(|(commit, _)| Some(commit) != before.head.as_ref());
            for (commit, how) in since.take(COMMITS_COMPARED) {
                // jj has one entry for every move, so only a commit's age tells where it is from.
                let is_older = || self.git.describe(&commit).map(|it| is_old(it.time));
                if BRINGING.iter().any(|verb| how.starts_with(verb))
                    || (how.ends_with("jj") && is_older()?)
                {
                    sources.push(commit);
                } else if how.starts_with("commit (merge)") {
                    sources.push(format!("{commit}^2"));
                    // What it adds to its first parent is not all its own.
                    self.own_commits.push((commit.clone(), Some(commit)));
                } else {
                    let parent = self.objects.resolve(&format!("{commit}^"))?;
                    self.own_commits.push((commit, parent));
                }
            }
        }
        if named.is_some() || !sources.is_empty() {
            if let Some(head) = self.now.head.as_ref().filter(|_| self.has_jj) {
                let children = self.git.jj_children(head, deadline)?.into_iter();
                let older = children.filter_map(|(commit, time)| is_old(time).then_some(commit));
                sources.extend(older.take(COMMITS_COMPARED));
            }
            sources.extend(IN_PROGRESS.map(String::from).into_iter().chain(before.head));
        }
        if named.is_some() || before.stash != self.now.stash {
            // A stash keeps untracked files in its third parent.
            sources.extend(
                before.stash.iter().flat_map(|stash| [stash.clone(), format!("{stash}^3")]),
            );
        }
        for name in sources {
            self.sources.extend(
                self.objects.resolve(&name)?.filter(|commit| !self.sources.contains(commit)),
            );
        }
        Ok(())
    }

    /// A file as it stood in the work tree, where it had this `size`. git may keep something else than
    /// that, as with LFS. `None` if nothing fits, as when git was told not to look at the file.
    pub(super) fn checked_out(
        &mut self,
        path: &str,
        commit: &str,
        size: u64,
        deadline: Instant,
    ) -> Result<Option<Vec<u8>>> {
        let limit = limits::SOURCE_FILE.max as u64;
        let Some(blob) = self.objects.file(commit, path, limit)?.filter(|_| size <= limit) else {
            return Ok(None);
        };
        let fits = |bytes: &Vec<u8>| bytes.len() as u64 == size;
        if fits(&blob) {
            return Ok(Some(blob));
        }
        // This is so common on Windows that it is worth sparing a process.
        let with_crlf = blob.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
        Ok(Some(with_crlf)
            .filter(fits)
            .or_else(|| self.git.filtered(commit, path, deadline).ok().filter(fits)))
    }

    fn lines(&mut self, commit: &str, path: &str) -> Result<Option<Vec<Line>>> {
        Ok(self
            .objects
            .file(commit, path, limits::SOURCE_FILE.max as u64)?
            .and_then(|blob| Content::of(&path.into(), &blob, false).lines()))
    }

    pub(super) fn part_of_git(&mut self, path: &str) -> Result<FromGit> {
        let mut from_git = FromGit::default();
        for commit in self.sources.clone() {
            from_git.versions.extend(self.lines(&commit, path)?);
        }
        for (commit, parent) in
            self.own_commits.clone().into_iter().filter(|_| !from_git.versions.is_empty())
        {
            let old = parent
                .map(|parent| self.lines(&parent, path))
                .transpose()?
                .flatten()
                .unwrap_or_default();
            let new = self.lines(&commit, path)?.unwrap_or_default();
            let added =
                new.iter().zip(same_lines(&old, &new)).filter(|(_, source)| source.is_none());
            from_git.committed.extend(added.map(|(line, _)| key(line)));
        }
        Ok(from_git)
    }
}
