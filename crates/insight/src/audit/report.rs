//! Runs the rules.

use schemars::JsonSchema;
use serde::Serialize;
use tracer_model::SessionId;

use super::case::Case;
use super::finding::{Finding, Remark, Severity};
use super::rules::{Check, RULES};
use crate::archive::Archive;
use crate::gaps::Gap;
use crate::path_set::ChangedPaths;
use crate::timeline::Timeline;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Audit {
    pub session_id: SessionId,
    pub task: String,
    /// Whether any hook saw the session. If not, the findings rest on its own account alone.
    pub observed: bool,
    /// How many shell commands may have changed files with no sweep to see it.
    pub unseen_writers: usize,
    /// What the sweeps could not see.
    pub gaps: Vec<Gap>,
    /// The most severe first.
    pub findings: Vec<Finding>,
}

impl Audit {
    pub fn new(timeline: &Timeline, archive: &Archive) -> Self {
        let case = Case::new(timeline, archive);
        Self {
            session_id: timeline.session.id.clone(),
            task: timeline.session.header().task.clone(),
            observed: timeline.is_observed(),
            unseen_writers: case.commands.iter().filter(|command| command.is_unseen_writer).count(),
            gaps: timeline.gaps(),
            findings: findings(|check| match check {
                Check::Session(check) => check(&case),
                Check::Diff(_) => Vec::new(),
            }),
        }
    }

    pub(crate) fn against_diff(timeline: &Timeline, diff: &ChangedPaths) -> Vec<Finding> {
        findings(|check| match check {
            Check::Diff(check) => check(timeline, diff),
            Check::Session(_) => Vec::new(),
        })
    }

    pub fn fails_check(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity >= Severity::Warning)
    }
}

fn findings(run: impl Fn(&Check) -> Vec<Remark>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in RULES {
        findings.extend(run(&rule.check).into_iter().map(|remark| remark.into_finding(rule.kind)));
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}
