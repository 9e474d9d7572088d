use schemars::JsonSchema;
use serde::Serialize;
use strum::IntoStaticStr;
use tracer_model::{RepoPath, StepId};

/// Each has a row in `RULES`, which says what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, IntoStaticStr, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    UndeclaredChange,
    UnobservedClaim,
    OutOfScope,
    UntestedChange,
    FailingAtEnd,
    OrphanStep,
    DanglingDecision,
    NoCheckpoint,
    OverBudget,
    Abandoned,
    UnsupportedClaim,
    TestsWeakened,
    AdrDrift,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Severity {
    pub(super) fn warning_unless(is_excused: bool) -> Self {
        if is_excused { Self::Info } else { Self::Warning }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_id: Option<StepId>,
}

impl Finding {
    /// The most severe first, but for weakened tests, since those take the worth out of all else.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        std::cmp::Reverse((
            self.kind == FindingKind::TestsWeakened && self.severity >= Severity::Warning,
            self.severity,
        ))
    }
}

/// What a rule's check returns: a finding, but for its kind, which is the rule's.
pub(super) struct Remark {
    severity: Severity,
    message: String,
    path: Option<RepoPath>,
    step_id: Option<StepId>,
}

impl Remark {
    pub(super) fn new(severity: Severity, message: String) -> Self {
        Self { severity, message, path: None, step_id: None }
    }

    pub(super) fn on_file(self, path: &RepoPath) -> Self {
        Self { path: Some(path.clone()), ..self }
    }

    pub(super) fn on_step(self, step_id: &StepId) -> Self {
        Self { step_id: Some(step_id.clone()), ..self }
    }

    pub(super) fn into_finding(self, kind: FindingKind) -> Finding {
        let Self { severity, message, path, step_id } = self;
        Finding { kind, severity, message, path, step_id }
    }
}
