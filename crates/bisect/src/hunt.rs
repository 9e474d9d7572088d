//! The whole search, from the two ends to the answer.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use tracer_git::{Git, Mirror};
use tracer_insight::Archive;
use tracer_insight::review::{self, Piece, What};
use tracer_insight::why::{self, Commit, Evidence, Question, Range};
use tracer_model::{RepoPath, file_kinds, paths};

use crate::answer::{Answer, Culprit, Patch};
use crate::commits::{self, FirstBad, STATES_IN_A_COMMIT};
use crate::ends::Ends;
use crate::error::{Error, Result};
use crate::narrow::{self, Search};
use crate::parts::{self, Part};
use crate::reduce::Set;
use crate::revert;
use crate::scratch::Scratch;
use crate::trials::{Plan, Trials};

pub struct Request<'a> {
    /// `GOOD` or `GOOD..BAD`, and empty for the defaults.
    pub range: &'a str,
    /// The user's working directory. The command runs at the same place in the scratch checkout.
    pub folder: &'a Path,
    /// What to bring in from the user's work tree.
    pub links: &'a [PathBuf],
    pub plan: Plan<'a>,
}

pub fn bisect(archive: &Archive, request: &Request) -> Result<Answer> {
    // Ctrl-C also reaches git, which then fails.
    let is_interrupted = || request.plan.interrupted.load(Ordering::Relaxed);
    hunt(archive, request)
        .map_err(|error| if is_interrupted() { Error::Interrupted } else { error })
}

fn hunt(archive: &Archive, request: &Request) -> Result<Answer> {
    let top = Git::at(archive.workspace.root()).top()?;
    let links = request.links.iter().map(|link| link_from_top(&top, &request.folder.join(link)));
    let links = links.collect::<Result<_>>()?;
    // Inside the project, tools would find the real tree's packages and settings by looking upwards.
    let temporary = tempfile::Builder::new().prefix("tracer-bisect-").tempdir()?;
    let scratch = Scratch::create(
        &top,
        &temporary.path().join(top.file_name().unwrap_or("project".as_ref())),
    )?;
    let ends = Ends::find(&scratch.mirror, request.range)?;
    let folder = request.folder.strip_prefix(&top).unwrap_or(Path::new(""));
    let mut trials = Trials::new(&request.plan, scratch, folder, links);

    let suspects =
        trials.mirror().git.suspects(&ends.bad.commit, std::slice::from_ref(&ends.good.commit))?;
    trials.expect(suspects.len(), 2 + STATES_IN_A_COMMIT);
    ends.check(&mut trials)?;
    let FirstBad { commit, base, untested } = commits::first_bad(&mut trials, &ends)?;
    let committed = Some(commit.clone()).filter(|commit| ends.uncommitted.as_ref() != Some(commit));

    let mut files = trials.mirror().git.diff(&base, Some(&commit))?;
    let is_linked = |path: &str| {
        trials.links.iter().any(|link| link == path || paths::below(link, path).is_some())
    };
    files.retain(|file| !is_linked(parts::path_of(file)));
    let pieces = review::pieces(
        archive,
        &committed.as_ref().map_or(base.clone(), |head| format!("{base}..{head}")),
    )?;
    let teller = Teller {
        archive,
        top: &top,
        commit: committed
            .as_ref()
            .map(|id| trials.mirror().git.describe(id))
            .transpose()?
            .map(Into::into),
        is_sure_of_commit: untested.is_empty(),
    };
    let mut by_path: HashMap<&RepoPath, Vec<&Piece>> = HashMap::new();
    pieces.iter().for_each(|piece| by_path.entry(&piece.path).or_default().push(piece));
    let parts = Vec::from_iter(files.iter().flat_map(|file| {
        parts::of_file(
            file,
            by_path.get(&teller.stored(parts::path_of(file))).map_or(&[], Vec::as_slice),
        )
    }));

    let (all, runs_before) = (Set::from_iter(0..parts.len()), trials.runs);
    let mut search =
        Search { trials: &mut trials, commit: &commit, parts: &parts, best: all.clone() };
    let complete = match search.run() {
        Err(Error::OutOfRuns) => false,
        searched => searched.map(|()| true)?,
    };
    let found = search.best;
    let undone =
        trials.mirror().tree(&commit, &revert::changes(trials.mirror(), &parts, &found)?, &[])?;
    Ok(Answer {
        commit: committed,
        untested,
        decisions: narrow::by_decision(&parts, &all).0.len(),
        hunks: parts.len(),
        runs: trials.runs,
        runs_in_commit: trials.runs - runs_before,
        complete,
        culprits: found.iter().map(|index| teller.culprit(&parts[*index], complete)).collect(),
        patch: patch(trials.mirror(), &commit, &undone, &ends.bad.commit)?,
        details: teller.commit,
    })
}

fn link_from_top(top: &Path, link: &Path) -> Result<String> {
    let [top_name, name] = [top, link].map(|path| paths::tidy(&path.to_string_lossy()));
    let below = paths::below(&top_name, &name)
        .filter(|it| link.exists() && !matches!(it.split('/').next(), Some("" | "." | ".git")));
    let hint = "--link takes a file or a folder inside the project, such as node_modules";
    below.map(Into::into).ok_or_else(|| Error::question(format!("cannot link {name}"), hint))
}

/// From `bad` to the same with the cause undone, or else from `commit` to `undone`.
fn patch(mirror: &Mirror, commit: &str, undone: &str, bad: &str) -> Result<Patch> {
    let bytes = mirror.patch(commit, undone)?;
    Ok(match mirror.patched(bad, &bytes)? {
        Some(mended) => Patch { bytes: mirror.patch(bad, &mended)?, fits_bad: true },
        None => Patch { bytes, fits_bad: false },
    })
}

/// Gives a part its story, as `why` would.
struct Teller<'a> {
    archive: &'a Archive,
    top: &'a Path,
    /// `None` for uncommitted work.
    commit: Option<Commit>,
    is_sure_of_commit: bool,
}

impl Teller<'_> {
    fn stored(&self, path_from_top: &str) -> RepoPath {
        self.archive.workspace.repo_path(&self.top.join(path_from_top).to_string_lossy())
    }

    fn culprit(&self, part: &Part, with_history: bool) -> Culprit {
        let path = self.stored(part.path());
        let (start, end) = part
            .lines
            .as_ref()
            .map_or((1, 1), |it| (it.added.start + 1, it.added.end.max(it.added.start + 1)));
        let mut range = Range {
            start,
            end,
            evidence: part.piece.map_or(Evidence::None, |piece| piece.evidence),
            decision: part.piece.map(|piece| piece.decision().clone()).unwrap_or_default(),
            cause: part.piece.and_then(|piece| piece.cause.clone()),
            inferred: false,
            respaced_by: None,
            history: None,
            commit: self.commit.clone().filter(|_| self.is_sure_of_commit),
        };
        if with_history && part.what == What::Lines {
            let revision = self.commit.as_ref().map(|commit| commit.id.clone());
            let question = Question {
                path: path.clone(),
                lines: Some(start..=end),
                revision,
                ..Question::default()
            };
            // The answer stands without this, as for a file outside the workspace.
            let ranges =
                why::explain(self.archive, &question).map(|it| it.ranges).unwrap_or_default();
            if let Some(told) = ranges.into_iter().find(|it| it.decision.is_same(&range.decision)) {
                range = Range {
                    start,
                    end,
                    commit: range.commit.or(told.commit),
                    cause: range.cause,
                    ..told
                };
            }
        }
        let names = [&part.file.old, &part.file.new]
            .map(|side| side.as_ref().map(|it| self.stored(&it.path)));
        let [removed, added] = if names.iter().flatten().any(file_kinds::holds_secrets) {
            Default::default()
        } else {
            part.texts()
        };
        let diff = removed
            .iter()
            .map(|it| format!("-{it}"))
            .chain(added.iter().map(|it| format!("+{it}")));
        let old_path = names[0].clone().filter(|_| part.what == What::Renamed);
        Culprit { path, what: part.what, old_path, diff: diff.collect(), range }
    }
}
