//! Explains the frames of a stack trace, or the locations in a compiler's output.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use tracer_git::Git;
use tracer_model::RepoPath;
use tracer_store::disk;

use super::answer::{Explanation, GitStatus, Range, RemovedLines, is_near};
use super::explain::{Question, try_explaining};
use super::frames::{Files, Match};
use super::ranges;
use crate::archive::Archive;
use crate::error::{Error, Result};

const MAX_FRAMES: usize = 200;
const MAX_FILES_WALKED: usize = 200_000;

#[derive(Debug, Serialize)]
pub struct Frame {
    /// The line of the input.
    pub text: String,
    pub path: RepoPath,
    pub line: usize,
    pub matched: Match,
    /// The line as it is in the file.
    pub code: Option<String>,
    /// Why the frame is not explained. `ranges` is empty then.
    pub problem: Option<String>,
    pub ranges: Vec<Range>,
    pub removals: Vec<RemovedLines>,
    #[serde(flatten)]
    pub git: GitStatus,
}

#[derive(Debug, Serialize)]
pub struct Stack {
    /// The frames in this project's files, each once, in the order of the input.
    pub frames: Vec<Frame>,
    /// How many more there were than are explained.
    pub left_out: usize,
}

/// `folder` is the working directory, as a stored path.
pub fn explain_stack(
    archive: &Archive,
    input: &str,
    revision: Option<&str>,
    folder: &str,
) -> Result<Stack> {
    let files = project_files(archive, revision)?;
    let mut seen = HashSet::new();
    let mut locations = Files::new(&files, folder).locations(input);
    locations.retain(|location| seen.insert((location.files.clone(), location.line)));
    if locations.is_empty() {
        let hint = "pipe in a stack trace or compiler output with places such as src/app.py:12";
        return Err(Error::question("the input names no line in a file of this project", hint));
    }
    let left_out = locations.len().saturating_sub(MAX_FRAMES);
    let mut explained: HashMap<RepoPath, Result<Explanation, String>> = HashMap::new();
    let mut frames = Vec::new();
    for location in locations.into_iter().take(MAX_FRAMES) {
        let (path, line) = (RepoPath::from(location.files[0].as_str()), location.line);
        if !explained.contains_key(&path) {
            let question = Question {
                path: path.clone(),
                revision: revision.map(Into::into),
                ..Question::default()
            };
            let answer = try_explaining(archive, &question)?.map_err(|error| error.to_string());
            explained.insert(path.clone(), answer);
        }
        let answer = explained[&path].as_ref();
        let code = answer.ok().and_then(|answer| answer.lines.get(line - 1)).cloned();
        let problem = match (answer, &code, &location.code) {
            _ if location.files.len() > 1 => Some(format!(
                "it could be any of {}",
                location.files[..location.files.len().min(5)].join(", ")
            )),
            (Err(problem), ..) => Some(problem.clone()),
            (_, None, _) => {
                Some("the file has fewer lines here; pass --rev with the version that ran".into())
            }
            (_, Some(here), Some(there)) if here.trim() != there => {
                Some(format!("the code that ran was `{there}`; pass --rev with that version"))
            }
            _ => None,
        };
        let usable = answer.ok().filter(|_| problem.is_none());
        let removals = usable.into_iter().flat_map(|answer| &answer.removals);
        let removals =
            removals.filter(|removal| is_near(removal.line, &(line..=line))).cloned().collect();
        let all = usable.into_iter().flat_map(|answer| &answer.ranges);
        let own = all.filter(|range| (range.start..=range.end).contains(&line));
        let mut ranges: Vec<Range> =
            own.map(|range| Range { start: line, end: line, ..range.clone() }).collect();
        ranges::add_findings(archive, &mut ranges, &path)?;
        let (code, git) = (
            code.filter(|_| location.files.len() == 1),
            answer.map(|answer| answer.git.clone()).unwrap_or_default(),
        );
        frames.push(Frame {
            text: location.text,
            path,
            line,
            matched: location.matched,
            code,
            problem,
            ranges,
            removals,
            git,
        });
    }
    Ok(Stack { frames, left_out })
}

fn project_files(archive: &Archive, revision: Option<&str>) -> Result<Vec<String>> {
    let git = Git::at(archive.workspace.root());
    if let Some(revision) = revision {
        return Ok(git.files(Some(&git.resolve(revision)?))?);
    }
    let mut files = if git.is_in_repository() { git.files(None)? } else { walk(archive) };
    // The agent may have written files that git ignores, or that lie in a submodule.
    let edited = archive.index.changed_paths()?;
    let listed: HashSet<&String> = files.iter().collect();
    let unlisted: Vec<String> = edited
        .iter()
        .map(RepoPath::to_string)
        .filter(|path| !listed.contains(path) && archive.workspace.root().join(path).is_file())
        .collect();
    files.extend(unlisted);
    Ok(files)
}

fn walk(archive: &Archive) -> Vec<String> {
    let (mut files, mut folders) = (Vec::new(), vec![archive.workspace.root().to_owned()]);
    while let Some(folder) = folders.pop().filter(|_| files.len() < MAX_FILES_WALKED) {
        for child in disk::children(&folder).unwrap_or_default() {
            if !child.is_dir() {
                files.push(archive.workspace.shown_path(&child));
            } else if !child.is_symlink()
                && !["node_modules", "target", "venv"].iter().any(|name| child.ends_with(name))
            {
                folders.push(child);
            }
        }
    }
    files
}
