//! The answers of the JSON routes that hold more than a command's `--json` does.

use schemars::JsonSchema;
use serde::Serialize;
use tracer_insight::Summary;
use tracer_insight::audit::Finding;
use tracer_insight::search::Hit;
use tracer_insight::source::Surviving;
use tracer_insight::why::Explanation;
use tracer_render::json::SessionView;

#[derive(Serialize, JsonSchema)]
pub(super) struct Health {
    pub status: &'static str,
    pub service: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct AuditedSummary {
    #[serde(flatten)]
    pub summary: Summary,
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct VersionedSession {
    #[serde(flatten)]
    pub session: SessionView,
    /// Changes whenever the session does.
    pub version: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Traces {
    /// The earliest first.
    pub traces: Vec<tracer_model::SessionId>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SurvivingLines {
    pub surviving: Vec<Surviving>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ExplainedFile {
    #[serde(flatten)]
    pub explanation: Explanation,
    /// The file's text.
    pub lines: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct HighlightedHit {
    #[serde(flatten)]
    pub hit: Hit,
    /// The text, cut so that every second part is a match.
    pub parts: Vec<String>,
    /// The same for the notes, and for each path.
    pub note_parts: Vec<String>,
    pub path_parts: Vec<Vec<String>>,
}
