//! Explains the lines of one file.

use std::ops::RangeInclusive;

use tracer_model::fingerprint::{Image, source_text};
use tracer_model::{RepoPath, limits, text};
use tracer_store::disk;
use tracer_syntax::{Language, Parse};

use super::answer::{Explanation, GitStatus};

use super::ranges;
use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::history::{self, LazyBlame, Subject};
use crate::repository::Repository;

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub path: RepoPath,
    /// Counted from 1. `None` asks about the whole file.
    pub lines: Option<RangeInclusive<usize>>,
    /// A function or a class, in place of `lines`.
    pub name: Option<String>,
    pub revision: Option<String>,
    /// The file as an editor has it, in place of what is saved.
    pub unsaved: Option<String>,
    /// `git blame` can take seconds in a long history, which an agent should not wait for.
    pub without_commits: bool,
}

impl Question {
    /// False for the whole file.
    pub fn is_about_lines(&self) -> bool {
        self.lines.is_some() || self.name.is_some()
    }
    pub fn without_commits(path: &RepoPath) -> Self {
        Self { path: path.clone(), without_commits: true, ..Self::default() }
    }
}

pub fn explain(archive: &Archive, question: &Question) -> Result<Explanation> {
    let mut explanation = explain_without_findings(archive, question)?;
    if question.is_about_lines() {
        ranges::add_findings(archive, &mut explanation.ranges, &question.path)?;
    }
    Ok(explanation)
}

/// For a question about many files. The inner error is about this file alone, and the outer one
/// would stop the others too.
pub(crate) fn try_explaining(
    archive: &Archive,
    question: &Question,
) -> Result<Result<Explanation>> {
    match explain_without_findings(archive, question) {
        Err(failure @ (Error::Index(_) | Error::Git(_))) => Err(failure),
        answer => Ok(answer),
    }
}

fn explain_without_findings(archive: &Archive, question: &Question) -> Result<Explanation> {
    let (path, root) = (&question.path, archive.workspace.root());
    if !path.is_inside() {
        let problem = format!("{path} is outside the workspace, {}", root.display());
        return Err(Error::question(problem, "run tracer in that file's project, or pass --root"));
    }
    let file = root.join(path);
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
    let source = match &question.unsaved {
        Some(text) => text.clone(),
        None => read_source(archive, question, commit.as_deref().zip(repository.as_mut()))?,
    };
    let lines: Vec<String> = source.lines().map(str::to_owned).collect();
    let asked = match &question.name {
        Some(name) => lines_of(name, path, &source)?,
        None => question.lines.clone().unwrap_or(1..=lines.len()),
    };
    if *asked.end() > lines.len() || *asked.start() == 0 {
        let length = text::count(lines.len(), "line");
        let problem = format!("{path} has {length}, so there is no line {}", asked.end());
        return Err(Error::question(
            problem,
            "if the line is from a deployed version, add --rev REV",
        ));
    }

    let blame = (repository.as_ref().filter(|_| !question.without_commits))
        .and_then(|it| {
            Some(LazyBlame::start(
                it.git.clone(),
                it.name_of(&file)?,
                commit.clone(),
                question.unsaved.clone(),
            ))
        })
        .unwrap_or_default();
    if !question.is_about_lines() {
        archive.reader.read_ahead(&archive.index, path)?;
    }
    let image = Image::of(&source).0;
    let subject = Subject {
        path,
        lines: &image,
        commit: commit.as_deref(),
        later: None,
        repository: repository.as_mut(),
        blame: &blame,
        with_removals: !question.without_commits,
    };
    let attribution = history::attribute_with_blame(archive, subject)?;
    repository.iter_mut().for_each(|it| it.objects.finish());
    let has_unknown = asked.clone().any(|line| attribution.lineage.owners[line - 1].is_none());
    let mut candidates = Vec::new();
    if has_unknown {
        let described = commit
            .as_ref()
            .zip(repository.as_ref())
            .map(|(id, it)| it.git.describe(id))
            .transpose()?;
        candidates =
            ranges::candidates(archive, &attribution.names, described.map(Into::into).as_ref())?;
    }
    let removals = ranges::removals(archive, &asked, &attribution)?;
    let mut ranges = ranges::ranges(archive, asked, &attribution, &candidates, blame.get())?;
    if question.is_about_lines() {
        ranges::add_history(archive, &mut ranges, &image, &attribution)?;
    }
    Ok(Explanation {
        path: path.clone(),
        revision: commit,
        removals,
        ranges,
        candidates,
        git: GitStatus {
            tracked: !matches!(blame.result(), Ok(None)),
            git_error: blame.result().as_ref().err().map(ToString::to_string),
        },
        lines,
    })
}

fn lines_of(name: &str, path: &RepoPath, source: &str) -> Result<RangeInclusive<usize>> {
    let Some(outline) = Parse::of(path, source).map(|parse| parse.outline()) else {
        let problem = match Language::of(path) {
            Some(_) => format!("{path} is too large or too broken to be parsed"),
            None => format!("tracer has no grammar for {path}, and cannot find `{name}` in it"),
        };
        return Err(Error::question(problem, format!("ask by lines, as in {path}:12-20")));
    };
    match &outline.named(name)[..] {
        [only] => Ok(only.lines.clone()),
        [] => {
            let own_name = name.rsplit([':', '.']).next().unwrap_or(name);
            let hint = match outline.nearest_name(own_name) {
                Some(meant) => format!("did you mean {path}::{meant}?"),
                None => {
                    format!("ask by lines, as in {path}:12-20; for an older version, add --rev REV")
                }
            };
            Err(Error::question(format!("found no function or class `{name}` in {path}"), hint))
        }
        several => {
            let choices = several.iter().take(8).map(|it| {
                format!("{path}:{}-{} ({})", it.lines.start(), it.lines.end(), it.names.join("::"))
            });
            let problem = format!("{path} defines `{name}` {} times", several.len());
            Err(Error::question(
                problem,
                format!("ask about one: {}", Vec::from_iter(choices).join(", ")),
            ))
        }
    }
}

fn read_source(
    archive: &Archive,
    question: &Question,
    commit: Option<(&str, &mut Repository)>,
) -> Result<String> {
    const RELATIVE: &str = "paths are relative to the working directory";
    let (path, file) = (&question.path, archive.workspace.root().join(&question.path));
    let bytes = match commit {
        Some((commit, repository)) => repository.read(commit, &file)?.ok_or_else(|| {
            let revision = question.revision.as_deref().unwrap_or(commit);
            Error::question(format!("{revision} has no file {path}"), RELATIVE)
        })?,
        None if file.is_dir() => {
            let hint = "name a file, or try `tracer ls --file FOLDER`";
            return Err(Error::question(format!("{path} is a folder"), hint));
        }
        None => disk::read_if_present(&file, &limits::PAYLOAD)?.ok_or_else(|| {
            let hint = format!(
                "{RELATIVE}; for a function, write PATH::NAME; for a deleted file, add --rev REV"
            );
            Error::question(format!("there is no file {path}"), hint)
        })?,
    };
    let hint = "`tracer ls --file PATH` lists the sessions that changed it";
    (source_text(&bytes).map(String::from))
        .ok_or_else(|| Error::question(format!("{path} is a binary file, and has no lines"), hint))
}
