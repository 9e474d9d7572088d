//! Starts git, and turns its failures into errors.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::error::{Error, Result};

/// Inside a git hook these name a repository, which need not be the one in the working directory.
pub const REPOSITORY_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// Runs git in one folder. Paths, given and returned, are relative to that folder.
#[derive(Clone, Debug)]
pub struct Git {
    pub(crate) folder: PathBuf,
    may_fetch: bool,
    variables: Vec<(&'static str, OsString)>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.into(), may_fetch: false, variables: Vec::new() }
    }

    /// Lets git fetch the objects that a partial clone lacks, as `git diff` would.
    pub fn fetching(self) -> Self {
        Self { may_fetch: true, ..self }
    }

    pub(crate) fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    /// Told from the files, because git says much the same of a broken repository as of none.
    pub fn is_in_repository(&self) -> bool {
        let is_bare = self.folder.join("HEAD").is_file() && self.folder.join("objects").is_dir();
        // A sandbox may leave an empty `.git` behind.
        let is_used = |path: std::path::PathBuf| {
            path.read_dir().map_or(path.exists(), |mut it| it.next().is_some())
        };
        is_bare || self.folder.ancestors().any(|folder| is_used(folder.join(".git")))
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).args(["-c", "core.quotepath=off"]);
        command.args(["-c", "i18n.logOutputEncoding=UTF-8"]);
        for inherited in REPOSITORY_VARIABLES {
            command.env_remove(inherited);
        }
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("GIT_NO_LAZY_FETCH", if self.may_fetch { "0" } else { "1" }),
            ("GIT_TERMINAL_PROMPT", "0"),
        ]);
        command.envs(self.variables.iter().cloned());
        // The server's stdin is the protocol, and a child must not read from it.
        command.stdin(Stdio::null());
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command().args(arguments).output().map_err(Error::Missing)?;
        self.answer(arguments.first().copied().unwrap_or_default(), &output, &[0])
    }

    /// Runs a command that prints one value, or exits 1 if there is none.
    pub(crate) fn lookup(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.command().args(arguments).output().map_err(Error::Missing)?;
        // `merge-base` also exits 1 when a commit is lost, and then it says so.
        let has_complained =
            output.stderr.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"error:"));
        let codes: &[i32] = if has_complained { &[0] } else { &[0, 1] };
        let value = self.answer(arguments.first().copied().unwrap_or_default(), &output, codes)?;
        Ok(Some(value.trim().to_owned()).filter(|value| !value.is_empty()))
    }

    /// Runs a command that reads `input`. `codes` are the exit codes that mean it has answered.
    pub(crate) fn feed(
        &self,
        command: &mut Command,
        input: &[u8],
        codes: &[i32],
    ) -> Result<String> {
        // It follows the pairs of `-c` and a setting.
        let verb = command
            .get_args()
            .step_by(2)
            .find(|it| *it != "-c")
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(Error::Missing)?;
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        // git answers as it reads, so both ends must be served at once.
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin {
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        });
        self.answer(&verb, &output.map_err(Error::Missing)?, codes)
    }

    pub(crate) fn answer(&self, command: &str, output: &Output, codes: &[i32]) -> Result<String> {
        // Not its arguments, which may hold a remote's password.
        tracing::debug!(command, status = output.status.code(), bytes = output.stdout.len(), "git");
        if output.status.code().is_some_and(|code| codes.contains(&code)) {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        if !self.is_in_repository() {
            return Err(Error::NoRepository);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let message =
            if said.trim().is_empty() { output.status.to_string() } else { said.trim().into() };
        if self.may_fetch && message.contains("promisor") {
            return Err(Error::CannotFetch(message.lines().next().unwrap_or_default().into()));
        }
        Err(Error::Failed { command: command.into(), message })
    }
}
