//! The only code that runs git. No call takes the user's `index.lock`, and no path or revision
//! from outside can become an option.

mod blame;
mod changes;
mod objects;
mod remote;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use blame::{Blame, Commit};
pub use changes::{Authored, Change};
pub use objects::Objects;
pub use remote::{RemoteRef, TreeEdit, TreeFile};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    Missing(io::Error),
    #[error("git {command} failed: {message}")]
    Failed { command: String, message: String },
    #[error("git knows no commit called {0:?}")]
    UnknownRevision(String),
}

/// Runs git in one folder. Paths, given and returned, are relative to that folder.
#[derive(Clone, Debug)]
pub struct Git {
    folder: PathBuf,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).args(["-c", "core.quotepath=off"]);
        // Inside a git hook these name another repository than the one in `folder`.
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            command.env_remove(inherited);
        }
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_TERMINAL_PROMPT", "0"),
        ]);
        // The server's stdin is the protocol, and a child must not read from it.
        command.stdin(Stdio::null());
        command
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command().args(arguments).output().map_err(Error::Missing)?;
        answer(arguments.first().copied().unwrap_or_default(), &output, &[0])
    }

    /// Runs a command that reads `input`. `codes` are the exit codes that mean it has answered.
    fn feed(&self, command: &mut Command, input: &[u8], codes: &[i32]) -> Result<String> {
        let verb = command.get_args().nth(2).unwrap_or_default().to_string_lossy().into_owned();
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(Error::Missing)?;
        let stdin = child.stdin.take();
        // git answers as it reads, so both ends must be served at once.
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        });
        answer(&verb, &output.map_err(Error::Missing)?, codes)
    }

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
            Ok(id) if id.trim().bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                Ok(id.trim().into())
            }
            Err(missing @ Error::Missing(_)) => Err(missing),
            _ => Err(Error::UnknownRevision(revision.into())),
        }
    }

    /// The files of a commit, or else those of the work tree that git does not ignore.
    pub fn files(&self, commit: Option<&str>) -> Result<Vec<String>> {
        let names = match commit {
            Some(commit) => self.run(&["ls-tree", "-r", "-z", "--name-only", commit])?,
            None => self.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?,
        };
        Ok(names.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Starts a branch in a scratch repository.
    pub fn branch_scratch(&self, name: &str) -> Result<()> {
        self.run(&["-c", "core.hooksPath=.git/no-hooks", "checkout", "-q", "-b", name]).map(drop)
    }

    /// Commits all files of a scratch folder, which first becomes a repository if it is none.
    /// The user's hooks, signing and identity stay out of it.
    pub fn commit_scratch(&self, message: &str) -> Result<()> {
        self.run(&["-c", "init.defaultBranch=main", "init", "-q", "--template="])?;
        self.run(&["add", "-A"])?;
        let settings = [
            "user.name=tracer demo",
            "user.email=demo@example.invalid",
            "commit.gpgsign=false",
            "core.hooksPath=.git/no-hooks",
        ];
        let mut arguments: Vec<&str> =
            settings.iter().flat_map(|setting| ["-c", setting]).collect();
        arguments.extend(["commit", "-q", "-m", message]);
        self.run(&arguments).map(drop)
    }
}

fn answer(command: &str, output: &Output, codes: &[i32]) -> Result<String> {
    if output.status.code().is_some_and(|code| codes.contains(&code)) {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let message =
        if said.trim().is_empty() { output.status.to_string() } else { said.trim().into() };
    Err(Error::Failed { command: command.into(), message })
}
