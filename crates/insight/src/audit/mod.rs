//! Where a session's account and its actions disagree, and what it left undone.
//!
//! A false alarm costs more than a missed one. What may have an innocent cause that no hook can
//! see is reported as `info`, which `--check` lets pass.

mod account;
mod commands;
mod conduct;

use std::time::Duration;

use serde::Serialize;
use tracer_model::Timestamp;
use tracer_store::Settings;

use crate::timeline::Timeline;

/// An open session that has been idle this long counts as abandoned.
pub(crate) const IDLE_LIMIT: Duration = Duration::from_secs(6 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: &'static str,
    pub severity: Severity,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_id: Option<String>,
}

impl Finding {
    pub(crate) fn new(kind: &'static str, severity: Severity, message: String) -> Self {
        Self { kind, severity, message, path: None, step_id: None }
    }

    pub(crate) fn on_file(self, path: &str) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    pub(crate) fn on_step(self, step_id: &str) -> Self {
        Self { step_id: Some(step_id.into()), ..self }
    }
}

#[derive(Debug, Serialize)]
pub struct Audit {
    pub session_id: String,
    pub task: String,
    /// Whether any hook saw the session. If not, the findings rest on its own account alone.
    pub observed: bool,
    /// How many shell commands may have changed files. No hook sees such a change.
    pub unseen_writers: usize,
    /// The most severe first.
    pub findings: Vec<Finding>,
}

impl Audit {
    pub fn new(timeline: &Timeline, settings: &Settings) -> Self {
        let session = &timeline.session;
        let idle =
            timeline.last_active().map(|last| Timestamp::now().since(last)).unwrap_or_default();
        let is_running = session.is_open() && idle < IDLE_LIMIT;
        let runs = conduct::runs(timeline, settings);
        let mut findings = conduct::findings(timeline, &runs, settings, is_running);
        findings.extend(account::findings(session, settings, is_running, idle));
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        Self {
            session_id: session.id.clone(),
            task: session.header().task.clone(),
            observed: timeline.is_observed(),
            unseen_writers: runs.iter().filter(|run| run.may_write).count(),
            findings,
        }
    }

    pub fn fails_check(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity >= Severity::Warning)
    }
}
