//! One ref on a remote, read and extended without the work tree, the index, a branch, a hook or
//! git's configuration. This is the only code that reaches the network.

use std::io::{self, IsTerminal};
use std::process::Stdio;

use crate::error::{Error, Result};
use crate::output;
use crate::run::Git;

pub struct RemoteRef {
    git: Git,
    remote: String,
    /// Where the ref is read. For a remote with a `pushurl`, that is not where git would fetch.
    source: String,
    name: &'static str,
    /// A local ref that keeps what was fetched, so that the next fetch is small.
    copy: String,
}

impl Git {
    pub fn remotes(&self) -> Result<Vec<String>> {
        Ok(self.run(&["remote"])?.lines().map(Into::into).collect())
    }

    /// The remote that `git push` is configured to use for the current branch, if any is.
    pub fn push_remote(&self) -> Result<Option<String>> {
        let head = self.lookup(&["symbolic-ref", "-q", "HEAD"])?;
        let branch = head.as_deref().and_then(|head| head.strip_prefix("refs/heads/"));
        let of_branch = |key: &str| branch.map(|branch| format!("branch.{branch}.{key}"));
        let keys =
            [of_branch("pushRemote"), Some("remote.pushDefault".into()), of_branch("remote")];
        for key in keys.into_iter().flatten() {
            // A branch that tracks a local one has "." as its remote.
            if let Some(remote) = self.lookup(&["config", &key])?.filter(|remote| remote != ".") {
                return Ok(Some(remote));
            }
        }
        Ok(None)
    }

    /// A name that is the same in every clone: origin's host and path, without credentials. With
    /// no such remote it is `folder` and the first commit.
    pub fn identity(&self, folder: &str) -> Result<String> {
        if !self.is_in_repository() {
            return Ok(folder.into());
        }
        let url = self.lookup(&["config", "remote.origin.url"])?;
        if let Some(address) = url.as_deref().and_then(output::address) {
            return Ok(address);
        }
        let roots = self.run(&["rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--"])?;
        let root = roots.lines().last().and_then(|root| root.get(..8));
        Ok(root.map_or(folder.into(), |root| format!("{folder}@{root}")))
    }

    pub fn remote_ref(&self, remote: &str, name: &'static str) -> RemoteRef {
        let plain: String = remote
            .chars()
            .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' })
            .take(100)
            .collect();
        // A URL may hold a password, which has no place in a ref's name.
        let key = if remote.contains([':', '@']) { "url" } else { &plain };
        RemoteRef {
            git: self.clone(),
            remote: remote.into(),
            source: remote.into(),
            name,
            copy: format!("refs/tracer/remotes/{key}"),
        }
    }
}

impl RemoteRef {
    /// Reads the ref from where pushes go, so that a push builds on what is there.
    pub fn for_pushing(mut self) -> Result<Self> {
        if self.git.remotes()?.contains(&self.remote) {
            let fetched = self.git.run(&["remote", "get-url", "--", &self.remote])?;
            let pushed = self.git.run(&["remote", "get-url", "--push", "--", &self.remote])?;
            if pushed != fetched {
                (self.source, self.copy) = (pushed.trim().into(), self.copy + "-push");
            }
        }
        Ok(self)
    }

    /// The remote's name, or its URL without credentials.
    pub fn shown(&self) -> String {
        output::address(&self.remote).unwrap_or_else(|| self.remote.clone())
    }
    /// On a terminal, git shows its own progress and may ask for credentials.
    fn talk(&self, verb: &str, options: &[&str], refspec: &str) -> Result<String> {
        let mut command = self.git.command();
        command.env_remove("GIT_TERMINAL_PROMPT").envs(
            std::env::var_os("GIT_TERMINAL_PROMPT").map(|value| ("GIT_TERMINAL_PROMPT", value)),
        );
        command.args(["-c", "gc.auto=0", "-c", "maintenance.auto=false", verb]).args(options);
        if io::stderr().is_terminal() && verb != "ls-remote" {
            command.arg("--progress").stderr(Stdio::inherit());
        }
        let remote = if verb == "push" { &self.remote } else { &self.source };
        let output = command.args(["--", remote, refspec]).output().map_err(Error::Missing)?;
        self.git.answer(verb, &output, &[0])
    }

    /// The commit that the ref has now, if it exists.
    pub fn peek(&self) -> Result<Option<String>> {
        let listed = self.talk("ls-remote", &[], self.name)?;
        Ok(listed
            .lines()
            .find_map(|line| line.strip_suffix(self.name)?.strip_suffix('\t'))
            .map(Into::into))
    }

    /// Fetches the ref, even if its history was rewritten, and returns its commit.
    pub fn fetch(&self) -> Result<Option<String>> {
        let Some(tip) = self.peek()? else { return Ok(None) };
        if self.git.resolve(&self.copy).is_ok_and(|fetched| fetched == tip) {
            return Ok(Some(tip));
        }
        let options = [
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--refmap=",
            "--no-filter",
        ];
        self.talk("fetch", &options, &format!("+{}:{}", self.name, self.copy))?;
        self.git.resolve(&self.copy).map(Some)
    }

    /// Never with force. A pre-push hook is for branches, and may run a whole test suite.
    pub fn push(&self, commit: &str) -> Result<()> {
        let options = ["--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
        self.talk("push", &options, &format!("{commit}:{}", self.name)).map(drop)
    }
}
