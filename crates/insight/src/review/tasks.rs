//! A session as a reviewer sees it: which of its steps shipped, which were dropped, and which of
//! its claims the diff does not bear out.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use tracer_git::Git;
use tracer_model::fingerprint::Image;
use tracer_model::kinds::{State, StepType};
use tracer_model::mark::Mark;
use tracer_model::{Timestamp, paths, text};

use super::causes::{Causes, Piece};
use super::files::{self, ChangedFile};
use crate::audit::{Audit, Finding, Severity};
use crate::error::Result;
use crate::path_set::{Covered, with_folders};
use crate::session::Link;
use crate::timeline::Timeline;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// Something that it changed is in the diff.
    Shipped,
    /// It made changes, and all were undone or replaced.
    Dropped,
    /// A decision, or another step whose work cannot be told apart.
    Context,
}

#[derive(Debug, Serialize)]
pub struct ReviewedStep {
    pub step_id: String,
    #[serde(rename = "type")]
    pub kind: StepType,
    pub reason: String,
    pub notes: String,
    /// The nearest of its parents that is listed too, by its place in the list.
    pub parent: Option<usize>,
    pub fate: Fate,
    pub files: Vec<String>,
    pub pieces: Vec<Piece>,
}

#[derive(Debug, Serialize)]
pub struct Task {
    pub session_id: String,
    pub task: String,
    pub state: State,
    pub model: Option<String>,
    pub started_at: Option<Timestamp>,
    pub observed: bool,
    pub marks: Vec<Mark>,
    /// Its decisions, and its steps that changed files, in order.
    pub steps: Vec<ReviewedStep>,
}

#[derive(Debug, Serialize)]
pub struct SessionFinding {
    pub session_id: String,
    #[serde(flatten)]
    pub finding: Finding,
}

/// The paths of a diff, with the folders above them.
pub(super) struct DiffPaths {
    all: Covered,
    generated: HashSet<String>,
}

impl DiffPaths {
    pub(super) fn new(files: &[ChangedFile]) -> Self {
        let names: Vec<String> = files.iter().flat_map(ChangedFile::names).collect();
        Self {
            all: names.iter().map(String::as_str).collect(),
            generated: files
                .iter()
                .filter(|file| file.generated)
                .map(|file| file.path.clone())
                .collect(),
        }
    }
}

impl Causes<'_> {
    /// `pieces` are those of the session, by their step's place.
    pub(super) fn task(
        &mut self,
        timeline: &Timeline,
        mut pieces: BTreeMap<usize, Vec<Piece>>,
    ) -> Result<Task> {
        let (session, header) = (&timeline.session, timeline.session.header());
        let state = session.state();
        let mut changed: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for action in timeline.actions.iter().filter(|action| action.record.action.changes_a_file())
        {
            action
                .step
                .zip(action.record.action.changed_path())
                .inspect(|(step, path)| changed.entry(*step).or_default().push(path));
        }
        let mut steps = Vec::new();
        // For each step of the session, the nearest listed one at or above it.
        let mut listed: Vec<Option<usize>> = Vec::new();
        for (place, step) in session.steps.iter().enumerate() {
            let parent = match session.links[place] {
                Link::Parent(parent) => listed.get(parent).copied().flatten(),
                _ => None,
            };
            let (pieces, files) = (
                pieces.remove(&place).unwrap_or_default(),
                step.files_changed().cloned().collect::<Vec<_>>(),
            );
            let fate = match changed.get(&place) {
                _ if !pieces.is_empty() => Fate::Shipped,
                Some(paths) if !self.survives(&session.id, place, paths)? => Fate::Dropped,
                None if state == State::ABORTED && !files.is_empty() => Fate::Dropped,
                _ => Fate::Context,
            };
            let is_listed =
                fate != Fate::Context || step.kind == StepType::Decision || !files.is_empty();
            listed.push(if is_listed { Some(steps.len()) } else { parent });
            if is_listed {
                let (step_id, kind, reason, notes) = (
                    step.step_id.clone(),
                    step.kind.clone(),
                    step.reason.clone(),
                    step.notes.clone(),
                );
                steps.push(ReviewedStep {
                    step_id,
                    kind,
                    reason,
                    notes,
                    parent,
                    fate,
                    files,
                    pieces,
                });
            }
        }
        Ok(Task {
            session_id: session.id.clone(),
            task: header.task.clone(),
            model: header.cursor_stats.model.clone(),
            started_at: header.started(),
            observed: timeline.is_observed(),
            marks: session.marks.clone(),
            state,
            steps,
        })
    }

    /// Whether a step's work is there though not in the diff, because the base has it too or git
    /// does not track the file.
    fn survives(&mut self, session: &str, step: usize, paths: &[&str]) -> Result<bool> {
        let root = self.archive.workspace.root();
        for path in paths.iter().collect::<HashSet<_>>() {
            let Some(bytes) = files::read_head(root, &mut self.repository, self.branch, path)
            else {
                continue;
            };
            let attribution = self.attribute(path, None, &Image::of(&text::decode(&bytes)).0)?;
            let mut changes = attribution
                .writers
                .iter()
                .flatten()
                .map(|writer| &attribution.changes[writer.change]);
            if changes.any(|change| change.session == session && change.step == Some(step)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn findings(
        &self,
        timelines: &[Timeline],
        diff: &DiffPaths,
    ) -> Result<Vec<SessionFinding>> {
        let mut findings = Vec::new();
        for timeline in timelines {
            let mut own = Audit::new(timeline, &self.archive.settings).findings;
            // A claim that the diff bears out needs no hook, and one that it does not is reported below.
            own.retain(|finding| finding.kind != "unobserved_claim");
            for finding in own.iter_mut().filter(|finding| finding.kind != "untested_change") {
                if finding
                    .path
                    .as_ref()
                    .is_some_and(|path| !diff.all.bears_out(path) || diff.generated.contains(path))
                {
                    finding.severity = Severity::Info;
                }
            }
            own.extend(unsupported_claims(timeline, diff));
            findings.extend(own.into_iter().map(|finding| SessionFinding {
                session_id: timeline.session.id.clone(),
                finding,
            }));
        }
        let claimed: Vec<&str> = findings
            .iter()
            .filter_map(|found| found.finding.path.as_deref())
            .filter(|path| paths::is_inside(path) && !diff.all.bears_out(path))
            .collect();
        let ignored = if claimed.is_empty() {
            HashSet::new()
        } else {
            Git::at(self.archive.workspace.root()).ignored(&claimed)?
        };
        findings.retain(|found| {
            found
                .finding
                .path
                .as_ref()
                .is_none_or(|path| paths::is_inside(path) && !ignored.contains(path))
        });
        findings.sort_by_key(|found| std::cmp::Reverse(found.finding.severity));
        Ok(findings)
    }
}

/// A change that a hook saw was really made, and is a dropped attempt if it is gone.
fn unsupported_claims(timeline: &Timeline, diff: &DiffPaths) -> Vec<Finding> {
    let state = timeline.session.state();
    let seen = timeline.actions.iter().filter_map(|action| action.record.action.changed_path());
    let mut settled: HashSet<&str> = seen.flat_map(with_folders).collect();
    let mut findings = Vec::new();
    for step in timeline.session.steps.iter().filter(|_| state != State::ABORTED) {
        for path in
            step.files_changed().filter(|path| !diff.all.bears_out(path) && settled.insert(path))
        {
            let message =
                format!("{} claims a change to {path}, and the diff has none.", step.step_id);
            let severity = if state == State::Open { Severity::Info } else { Severity::Warning };
            findings.push(
                Finding::new("unsupported_claim", severity, message)
                    .on_file(path)
                    .on_step(&step.step_id),
            );
        }
    }
    findings
}
