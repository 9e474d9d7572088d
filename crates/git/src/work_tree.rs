//! What the sweep asks about a work tree. The agent is waiting, so git is stopped at a deadline.

use std::collections::HashSet;
use std::process::{Output, Stdio};
use std::sync::mpsc;
use std::time::Instant;

use crate::error::{Error, Result};
use crate::output;
use crate::run::Git;
use crate::stream::read_aside;

/// More moves of HEAD than this in one command are not looked at.
const REFLOG_ENTRIES: &str = "--max-count=200";

impl Git {
    /// The files below this folder that are not as HEAD has them, by their paths from the top of
    /// the repository. Untracked files are among them, and ignored ones are not.
    pub fn dirty_files(&self, deadline: Instant) -> Result<HashSet<String>> {
        let flags = [
            "--porcelain",
            "-z",
            "--untracked-files=all",
            "--no-renames",
            "--ignore-submodules=all",
        ];
        let listed = self.run_until(deadline, "status", &[&flags[..], &["--", "."]].concat())?;
        Ok(listed
            .split_terminator('\0')
            .filter_map(|entry| entry.get(3..))
            .map(Into::into)
            .collect())
    }

    /// The tracked files below this folder that an ignore rule or one of `names` matches.
    pub fn tracked_though_ignored(&self, names: &[&str], deadline: Instant) -> Result<Vec<String>> {
        let mut arguments = vec!["-z", "--cached", "--ignored", "--exclude-standard"];
        arguments.extend(names.iter().flat_map(|name| ["--exclude", name]));
        Ok(self
            .run_until(deadline, "ls-files", &arguments)?
            .split_terminator('\0')
            .map(Into::into)
            .collect())
    }

    /// A text file of a commit as a checkout would write it, through LFS or another filter.
    pub fn filtered(&self, commit: &str, path: &str, deadline: Instant) -> Result<Vec<u8>> {
        Ok(self
            .run_until(deadline, "cat-file", &["--filters", &format!("{commit}:./{path}")])?
            .into())
    }

    /// `core.excludesFile` and `core.ignorecase`, from whichever of git's files sets them.
    pub fn ignore_settings(&self) -> Result<(Option<String>, bool)> {
        let names = r"^core\.(excludesfile|ignorecase)$";
        let listed =
            self.lookup(&["config", "--type=path", "--get-regexp", names])?.unwrap_or_default();
        let last = |name| listed.lines().rev().find_map(|line| line.strip_prefix(name));
        let is_true = |value: &str| ["true", "yes", "on", "1"].contains(&&*value.to_lowercase());
        Ok((
            last("core.excludesfile ").map(Into::into),
            last("core.ignorecase ").is_some_and(is_true),
        ))
    }

    /// Where HEAD has been, the latest first, each with what git says took it there.
    pub fn moves_of_head(&self, deadline: Instant) -> Result<Vec<(String, String)>> {
        let arguments = [
            "--walk-reflogs",
            REFLOG_ENTRIES,
            "--no-show-signature",
            "--format=%H %gs",
            "HEAD",
            "--",
        ];
        Ok(output::pairs(&self.run_until(deadline, "log", &arguments)?))
    }

    /// jj's working copies on top of `head`, the latest first, each with its time in seconds. One of
    /// them is what `jj edit` checks out, and git's HEAD is only its parent.
    pub fn jj_children(&self, head: &str, deadline: Instant) -> Result<Vec<(String, i64)>> {
        let format = "--format=%(objectname) %(committerdate:unix) %(parent)";
        let arguments = ["--sort=-committerdate", format, "refs/jj/keep"];
        let child = |line: &str| {
            let mut words = line.split(' ');
            let found = (words.next()?.into(), words.next()?.parse().ok()?);
            words.any(|parent| parent == head).then_some(found)
        };
        Ok(self
            .run_until(deadline, "for-each-ref", &arguments)?
            .lines()
            .filter_map(child)
            .collect())
    }

    fn run_until(&self, deadline: Instant, verb: &str, arguments: &[&str]) -> Result<String> {
        let mut command = self.command();
        // The file system monitor is a daemon, which would outlive the hook.
        command.args(["-c", "core.fsmonitor=", verb]).args(arguments);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(Error::Missing)?;
        let (stdout, stderr) = (read_aside(child.stdout.take()), read_aside(child.stderr.take()));
        let wait = |bytes: mpsc::Receiver<_>| {
            bytes.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        };
        let (Ok(stdout), Ok(stderr)) = (wait(stdout), wait(stderr)) else {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(Error::TooSlow(verb.into()));
        };
        self.answer(
            verb,
            &Output { status: child.wait().map_err(Error::Missing)?, stdout, stderr },
            &[0],
        )
    }
}
