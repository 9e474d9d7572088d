//! Commits and branches, and how they are related.

use std::collections::{BTreeSet, HashSet};

use crate::blame::Blame;
use crate::output::{self, is_object_id};
use crate::{Error, Git, Result};

/// A commit's id, and when it was first written, in seconds since 1970. A rebase keeps that time.
pub type Authored = (String, i64);

impl Git {
    /// The branch and the commit that are checked out, or `None` outside a repository.
    pub fn checked_out(&self) -> Option<(Option<String>, Option<String>)> {
        let branch = |name: &str| name.trim().strip_prefix("refs/heads/").map(str::to_owned);
        match self.run(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]) {
            Ok(answer) => {
                let mut lines = answer.lines();
                let commit = lines.next().map(str::to_owned);
                Some((lines.next().and_then(branch), commit))
            }
            // Before the first commit there is a branch, but nothing for HEAD to resolve to.
            Err(_) => Some((branch(&self.run(&["symbolic-ref", "-q", "HEAD"]).ok()?), None)),
        }
    }

    /// The id of the commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> Result<String> {
        let verify =
            |name: &str| self.run(&["rev-parse", "-q", "--verify", "--end-of-options", name]);
        // Two calls, because a suffix would become part of the pattern in `:/fix the bug`.
        match verify(revision).and_then(|id| verify(&format!("{}^{{commit}}", id.trim()))) {
            Ok(id) if is_object_id(id.trim()) => Ok(id.trim().into()),
            Err(missing @ Error::Missing(_)) => Err(missing),
            _ => Err(Error::UnknownRevision(revision.into())),
        }
    }

    pub fn is_shallow(&self) -> bool {
        self.run(&["rev-parse", "--is-shallow-repository"])
            .is_ok_and(|answer| answer.trim() == "true")
    }

    pub fn merge_base(&self, commit: &str, other: &str) -> Option<String> {
        Some(self.run(&["merge-base", commit, other]).ok()?.trim().into())
    }

    /// Those of `heads` that descend from `commit`, and the commits between. Unknown ones are left out.
    pub fn descendants(&self, commit: &str, heads: &BTreeSet<&str>) -> HashSet<String> {
        let ids = heads.iter().filter(|head| is_object_id(head));
        let input: String = ids.flat_map(|head| [head, "\n"]).chain(["^", commit, "\n"]).collect();
        let listed = self.feed(
            self.command().args(["rev-list", "--ignore-missing", "--ancestry-path", "--stdin"]),
            input.as_bytes(),
            &[0],
        );
        listed.unwrap_or_default().lines().map(Into::into).collect()
    }

    /// The commits on any ref that descend from `commit`.
    pub fn all_descendants(&self, commit: &str) -> HashSet<String> {
        let listed =
            self.run(&["rev-list", "--ancestry-path", "--all", &format!("^{commit}"), "--"]);
        listed.unwrap_or_default().lines().map(Into::into).collect()
    }

    /// Every branch, local or remote, by its full name, with its commit.
    pub fn branches(&self) -> Result<Vec<(String, String)>> {
        let listed = self.run(&[
            "for-each-ref",
            "--format=%(refname) %(objectname)",
            "refs/heads",
            "refs/remotes",
        ])?;
        Ok(output::pairs(&listed))
    }

    /// The commits after `base` up to `head`, and `base` itself.
    pub fn commits_from(&self, base: &str, head: &str) -> Result<Vec<Authored>> {
        let after = self.run(&["rev-list", "--format=%H %at", head, &format!("^{base}"), "--"])?;
        let own = self.run(&["rev-list", "--format=%H %ct", "-1", base, "--"])?;
        Ok(output::pairs(&(after + &own)))
    }

    /// Blames the file in `commit`, or else in the work tree. White space is ignored.
    pub fn blame(&self, path: &str, commit: Option<&str>) -> Result<Blame> {
        let mut arguments = vec!["blame", "-w", "--incremental", "--no-textconv"];
        arguments.extend(commit);
        arguments.extend(["--", path]);
        self.run(&arguments).map(|output| Blame::parse(&output))
    }
}
