//! Puts a review together.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tracer_git::Git;
use tracer_model::{RepoPath, SessionId, StepIndex};

use super::branch::Branch;
use super::causes::{Causes, Piece};
use super::files::{self, Status};
use super::findings::{self, SessionFinding};
use super::hunks::{self, Split};
use super::tasks::{self, Task};
use crate::archive::Archive;
use crate::audit::Severity;
use crate::cause::Cause;
use crate::error::{Error, Result};
use crate::gaps::Gap;
use crate::repository::Repository;
use crate::timelines;
use crate::why::{Evidence, Range};

/// Changed lines by their evidence. Generated files are left out.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Share {
    pub changed: usize,
    pub observed: usize,
    /// A step lists the file, and no hook saw the lines.
    pub declared: usize,
    pub undeclared: usize,
    pub unrecorded: usize,
    /// Observed and declared together, rounded down to a tenth.
    pub explained_percent: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Unexplained {
    #[serde(flatten)]
    pub piece: Piece,
    pub session_id: Option<SessionId>,
    pub prompt: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReviewedFile {
    pub path: RepoPath,
    pub old_path: Option<RepoPath>,
    pub status: Status,
    pub binary: bool,
    pub generated: bool,
    /// The added and changed lines.
    pub ranges: Vec<Range>,
}

/// The files in which one command has reformatted lines. Those lines are not counted.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Reformatting {
    pub cause: Cause,
    pub paths: Vec<RepoPath>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Review {
    /// What the base was called, and the merge base with it.
    pub against: String,
    pub base: String,
    /// Null for the work tree.
    pub head: Option<String>,
    pub share: Share,
    /// A hook saw the agent make these, and no step lists them.
    pub undeclared: Vec<Unexplained>,
    /// Of these there is no record at all.
    pub unrecorded: Vec<Unexplained>,
    pub findings: Vec<SessionFinding>,
    /// What the sweeps could not see.
    pub gaps: Vec<Gap>,
    pub reformatted: Vec<Reformatting>,
    /// The oldest first.
    pub sessions: Vec<Task>,
    pub files: Vec<ReviewedFile>,
}

impl Review {
    pub fn fails_check(&self, min_explained: f64, require_observed: bool) -> bool {
        let Share { changed, observed, declared, .. } = self.share;
        let explained = if require_observed { observed } else { observed + declared };
        100.0 * (explained as f64) < min_explained * changed as f64
            || self.findings.iter().any(|found| found.finding.severity >= Severity::Warning)
    }
}

impl Share {
    fn add(&mut self, piece: &Piece) {
        self.changed += piece.weight;
        *match (piece.evidence, piece.origin.step) {
            (Evidence::None, _) => &mut self.unrecorded,
            (_, None) => &mut self.undeclared,
            (Evidence::Observed, _) => &mut self.observed,
            (Evidence::Declared, _) => &mut self.declared,
        } += piece.weight;
    }
}

/// `range` is `BASE` or `BASE..HEAD`. Without a head, uncommitted and untracked work is included.
pub fn review(archive: &Archive, range: Option<&str>, with_diff: bool) -> Result<Review> {
    let root = archive.workspace.root();
    let branch = Branch::find(&Git::at(root), range)?;
    let mut repository = Repository::containing(root)
        .ok_or_else(|| Error::question("this folder has no work tree", ""))?;
    let changed = files::changed(root, &mut repository, &branch)?;
    let mut causes = Causes::new(archive, &branch, repository, with_diff)?;
    let mut by_session: BTreeMap<SessionId, BTreeMap<StepIndex, Vec<Piece>>> =
        branch.sessions(archive)?.into_iter().map(|id| (id, BTreeMap::new())).collect();
    let (mut share, mut undeclared, mut unrecorded, mut files) =
        (Share::default(), Vec::new(), Vec::new(), Vec::new());
    let mut reformatted: Vec<Reformatting> = Vec::new();
    for file in &changed {
        let Split { pieces, ranges, formatter } = hunks::split(&mut causes, file)?;
        if let Some(cause) = formatter.as_ref().map(Cause::of_change) {
            match reformatted.iter_mut().find(|known| known.cause == cause) {
                Some(known) => known.paths.push(file.path.clone()),
                None => reformatted.push(Reformatting { cause, paths: vec![file.path.clone()] }),
            }
        }
        for piece in pieces {
            let decision = piece.origin.decision.clone();
            if !file.generated {
                share.add(&piece);
            }
            let steps = decision.session_id.clone().map(|id| by_session.entry(id).or_default());
            let unexplained = |piece| Unexplained {
                piece,
                session_id: decision.session_id.clone(),
                prompt: decision.prompt.clone(),
            };
            match (steps, piece.origin.step) {
                (Some(steps), Some(step)) if file.generated => {
                    steps.entry(step).or_default().push(Piece { diff: Vec::new(), ..piece })
                }
                (Some(steps), Some(step)) => steps.entry(step).or_default().push(piece),
                _ if file.generated => {}
                (Some(_), None) => undeclared.push(unexplained(piece)),
                (None, _) => unrecorded.push(unexplained(piece)),
            }
        }
        let (path, old_path) = (file.path.clone(), file.old_path.clone());
        files.push(ReviewedFile {
            path,
            old_path,
            status: file.status,
            binary: file.binary,
            generated: file.generated,
            ranges,
        });
    }
    share.explained_percent = (1000 * (share.observed + share.declared))
        .checked_div(share.changed)
        .map_or(100.0, |tenths| tenths as f64 / 10.0);

    let (mut sessions, mut timelines) = (Vec::new(), Vec::new());
    for (id, pieces) in by_session {
        let Some(timeline) = timelines::by_id(archive, &id)? else { continue };
        sessions.push(tasks::task(&mut causes, &timeline, pieces)?);
        timelines.push(timeline);
    }
    sessions.sort_by_key(|task| task.started_at);
    let findings = findings::findings(archive, &timelines, &changed)?;
    let in_sessions =
        timelines.iter().flat_map(|timeline| timeline.gaps()).map(|gap| (gap.at, gap.message));
    let gaps = Gap::distinct(in_sessions.chain(archive.index.gaps_since(branch.since, true)?));
    let Branch { against, base, head, .. } = &branch;
    Ok(Review {
        against: against.clone(),
        base: base.clone(),
        head: head.clone(),
        share,
        undeclared,
        unrecorded,
        findings,
        gaps,
        reformatted,
        sessions,
        files,
    })
}
