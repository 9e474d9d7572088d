//! From lines of code to the decisions behind them.

mod decision;
pub(crate) mod diff;
mod frames;
pub(crate) mod history;
pub(crate) mod likeness;
mod lineage;
mod ranges;
pub(crate) mod reflow;
mod removals;
mod renames;
pub(crate) mod repository;
mod respacing;
mod revision;
mod stack;

use std::cell::LazyCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Serialize;
use tracer_git::Blame;
use tracer_model::fingerprint::Image;
use tracer_model::{Timestamp, limits, paths, text};
use tracer_store::disk;

use self::history::Subject;
use self::repository::Repository;
use crate::archive::Archive;
use crate::error::{Error, Result};

pub use decision::{ChainStep, Decision};
pub use frames::Match;
pub(crate) use likeness::{STORED_SKETCH, sketch};
pub use revision::Contribution;
pub use stack::{Frame, Stack};

#[derive(Clone, Debug, Default)]
pub struct Question {
    /// A stored path.
    pub path: String,
    /// Counted from 1. `None` asks about the whole file.
    pub lines: Option<RangeInclusive<usize>>,
    pub revision: Option<String>,
    /// `git blame` can take seconds in a long history, which an agent should not wait for.
    pub without_commits: bool,
}

impl Question {
    pub(crate) fn without_commits(path: &str) -> Self {
        Self { path: path.into(), without_commits: true, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// A hook saw the agent write these lines.
    Observed,
    /// A step lists the file, and no hook saw which lines it changed.
    Declared,
    None,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Commit {
    pub id: String,
    pub author: String,
    pub at: Timestamp,
    pub summary: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Range {
    pub start: usize,
    /// Included.
    pub end: usize,
    pub evidence: Evidence,
    #[serde(flatten)]
    pub decision: Arc<Decision>,
    /// The editor reported only the new file, so its new lines were found by comparing versions.
    pub inferred: bool,
    /// A later edit that changed only the white space of these lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub respaced_by: Option<Arc<Decision>>,
    /// Null for lines that are not committed, and without git.
    pub commit: Option<Commit>,
}

/// A place where a hook saw an edit take lines out, and put none in.
#[derive(Clone, Debug, Serialize)]
pub struct RemovedLines {
    /// The line that now follows them.
    pub line: usize,
    /// Blank lines are not counted.
    pub count: usize,
    #[serde(flatten)]
    pub decision: Decision,
}

/// Whether lines that are missing before `line` may bear on the `asked` ones.
fn is_near(line: usize, asked: &RangeInclusive<usize>) -> bool {
    const LINES_ABOVE: usize = 10;
    (asked.start().saturating_sub(LINES_ABOVE)..=asked.end() + 1).contains(&line)
}

#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub path: String,
    /// The commit that was asked about; null for the work tree.
    pub revision: Option<String>,
    pub ranges: Vec<Range>,
    /// Those in the lines that were asked about, or shortly above them.
    pub removals: Vec<RemovedLines>,
    /// The steps that list the file while no hook saw their lines, the latest first.
    pub candidates: Vec<Arc<Decision>>,
    /// Whether git knows the file.
    pub tracked: bool,
    /// The whole file.
    #[serde(skip)]
    pub lines: Vec<String>,
}

impl Archive<'_> {
    pub fn explain(&self, question: &Question) -> Result<Explanation> {
        let mut explanation = self.explain_briefly(question)?;
        if question.lines.is_some() {
            self.add_findings(&mut explanation.ranges, &question.path)?;
        }
        Ok(explanation)
    }

    /// For a question about many files, in which one that cannot be explained is only passed over.
    pub(crate) fn try_explaining(&self, question: &Question) -> Result<Result<Explanation>> {
        match self.explain_briefly(question) {
            Err(failure @ Error::Index(_)) => Err(failure),
            answer => Ok(answer),
        }
    }

    pub(crate) fn explain_briefly(&self, question: &Question) -> Result<Explanation> {
        let path = &question.path;
        if !paths::is_inside(path) {
            let problem =
                format!("{path} is outside the workspace, {}", self.workspace.root().display());
            return Err(Error::question(
                problem,
                "run tracer in that file's project, or pass --root",
            ));
        }
        let file = self.workspace.root().join(path);
        let mut repository = Repository::containing(&file);
        let commit = match (&question.revision, &repository) {
            (None, _) => None,
            (Some(revision), Some(repository)) => Some(repository.git.resolve(revision)?),
            (Some(_), None) => {
                return Err(Error::question(
                    format!("{path} is in no git repository"),
                    "leave out --rev",
                ));
            }
        };
        let source = self.read_source(question, commit.as_deref().zip(repository.as_mut()))?;
        let lines: Vec<String> = source.lines().map(str::to_owned).collect();
        let asked = question.lines.clone().unwrap_or(1..=lines.len());
        if *asked.end() > lines.len() || *asked.start() == 0 {
            let problem = format!(
                "{path} has {}, so there is no line {}",
                text::count(lines.len(), "line"),
                asked.end()
            );
            return Err(Error::question(
                problem,
                "if the line is from a deployed version, add --rev REV",
            ));
        }

        let to_blame = repository.as_ref().filter(|_| !question.without_commits);
        let to_blame = to_blame
            .and_then(|repository| Some((repository.git.clone(), repository.name_of(&file)?)));
        let asked_commit = commit.clone();
        let blaming = to_blame.map(|(git, name)| {
            std::thread::spawn(move || git.blame(&name, asked_commit.as_deref()).ok())
        });
        let (blamed, no_blame) = (LazyCell::new(|| blaming?.join().ok()?), Blame::default());
        let blame = || blamed.as_ref().unwrap_or(&no_blame);
        let image = Image::of(&source);
        let subject = Subject {
            path,
            lines: &image.0,
            commit: commit.as_deref(),
            later: None,
            repository: repository.as_mut(),
            with_gaps: !question.without_commits,
        };
        let attribution = self.attribute(subject, &blame)?;
        let tracked = blamed.is_some();
        let has_unknown = asked.clone().any(|line| attribution.writers[line - 1].is_none());
        let candidates =
            if has_unknown { self.candidates(&attribution.names)? } else { Vec::new() };
        let removals = self.removals(&asked, &attribution)?;
        let ranges = self.ranges(asked, &attribution, &candidates, blame())?;
        Ok(Explanation {
            path: path.clone(),
            revision: commit,
            ranges,
            removals,
            candidates,
            tracked,
            lines,
        })
    }

    fn read_source(
        &self,
        question: &Question,
        commit: Option<(&str, &mut Repository)>,
    ) -> Result<String> {
        let (path, file) = (&question.path, self.workspace.root().join(&question.path));
        let bytes = match commit {
            Some((commit, repository)) => repository.read(commit, &file).ok_or_else(|| {
                let revision = question.revision.as_deref().unwrap_or(commit);
                Error::question(format!("{revision} has no file {path}"), "paths are relative to the working directory")
            })?,
            None if file.is_dir() => {
                return Err(Error::question(format!("{path} is a folder"), "name a file, or try `tracer ls --file FOLDER`"));
            }
            None => disk::read_if_present(&file, &limits::PAYLOAD)?.ok_or_else(|| {
                let hint = "paths are relative to the working directory; for a deleted file, add --rev REV";
                Error::question(format!("there is no file {path}"), hint)
            })?,
        };
        let hint = "`tracer ls --file PATH` lists the sessions that changed it";
        text::decode_source(&bytes).map(String::from).ok_or_else(|| {
            Error::question(format!("{path} is a binary file, and has no lines"), hint)
        })
    }
}
