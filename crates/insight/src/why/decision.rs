//! The story behind some lines: the step, its parents, and the session around it.

use serde::Serialize;
use tracer_model::Timestamp;
use tracer_model::kinds::{State, StepType};
use tracer_model::mark::Mark;
use tracer_model::record::Action;
use tracer_model::trace::Step;

use super::history::Change;
use crate::archive::Archive;
use crate::audit::{Audit, Finding};
use crate::error::Result;
use crate::session::Session;
use crate::timeline::Timeline;

const MAX_ALTERNATIVES: usize = 10;

#[derive(Clone, Debug, Serialize)]
pub struct ChainStep {
    pub step_id: String,
    #[serde(rename = "type")]
    pub kind: StepType,
    pub reason: String,
}

impl ChainStep {
    fn of(step: &Step) -> Self {
        Self { step_id: step.step_id.clone(), kind: step.kind.clone(), reason: step.reason.clone() }
    }
}

/// Every field is null or empty where nothing is known.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Decision {
    pub session_id: Option<String>,
    pub step_id: Option<String>,
    pub reason: Option<String>,
    /// From the step up to its root.
    pub chain: Vec<ChainStep>,
    /// Other steps of the session that list the file, and to which no edit of it is traced. Where
    /// an agent declares several steps at once, the lines may be theirs.
    pub alternatives: Vec<ChainStep>,
    /// The marks on the step, on its parents, and on its session.
    pub marks: Vec<Mark>,
    pub notes: Option<String>,
    pub task: Option<String>,
    /// The session's outcome, or `open` or `untraced`.
    pub state: Option<State>,
    pub model: Option<String>,
    pub at: Option<Timestamp>,
    /// The other files that the step lists as changed.
    pub other_files: Vec<String>,
    /// For an edit that no step lists: what the user had asked, and what the agent was thinking.
    pub prompt: Option<String>,
    pub thought: Option<String>,
    /// The session's findings about this file. They are looked up only when lines are asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<Vec<Finding>>,
}

impl Decision {
    /// Whether two ranges tell the same story.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.session_id, &self.step_id, self.at) == (&other.session_id, &other.step_id, other.at)
    }

    pub(crate) fn of_step(session: &Session, place: usize, names: &[String]) -> Self {
        let Some(step) = session.steps.get(place) else { return Self::of_session(session, place) };

        let around = Self::of_session(session, place);
        Self {
            step_id: Some(step.step_id.clone()),
            reason: Some(step.reason.clone()),
            chain: session.chain(place).map(ChainStep::of).collect(),
            notes: Some(step.notes.clone()).filter(|notes| !notes.is_empty()),
            model: step.model_override.clone().or(around.model.clone()),
            at: step.at(),
            other_files: step
                .files_changed()
                .filter(|path| !names.contains(path))
                .cloned()
                .collect(),
            ..around
        }
    }

    fn of_session(session: &Session, place: usize) -> Self {
        let header = &session.part_of(place).header;
        Self {
            session_id: Some(session.id.clone()),
            marks: session.marks_on(place),
            task: Some(header.task.clone()),
            state: Some(session.state_of(header)),
            model: header.cursor_stats.model.clone(),
            ..Self::default()
        }
    }
}

impl Archive<'_> {
    pub(crate) fn decision_of(&self, change: &Change, names: &[String]) -> Result<Decision> {
        if let Some((session, step)) = self.session(&change.session).zip(change.step) {
            let mut alternatives = Vec::new();
            for name in names.iter().filter(|name| session.claims_on(name).len() > 1) {
                let sql =
                    "SELECT step FROM changes WHERE session = ? AND path = ? AND step IS NOT NULL";
                let traced: Vec<u32> = self.column(sql, (&session.id, name))?;
                let idle = session
                    .claims_on(name)
                    .iter()
                    .filter(|other| **other != step && !traced.contains(&(**other as u32)));
                alternatives.extend(
                    idle.take(MAX_ALTERNATIVES).map(|other| ChainStep::of(&session.steps[*other])),
                );
            }
            return Ok(Decision { alternatives, ..Decision::of_step(&session, step, names) });
        }
        let Some(timeline) = self.timeline_of(&change.session)? else {
            return Ok(Decision {
                session_id: Some(change.session.clone()),
                ..Decision::default()
            });
        };
        let (prompt, thought) = self.context_of(change)?;
        Ok(Decision {
            at: Some(change.at),
            prompt,
            thought,
            ..Decision::of_session(&timeline.session, usize::MAX)
        })
    }

    /// The prompt of an edit's turn, and the last thought before it or else the first after it.
    fn context_of(&self, change: &Change) -> Result<(Option<String>, Option<String>)> {
        let joined = self.join(&change.source)?;
        let Some(edit) = joined.offsets.iter().position(|offset| *offset == change.offset) else {
            return Ok((None, None));
        };
        let in_turn = |position: &usize| joined.turns[*position] == joined.turns[edit];
        let earlier = (0..edit).rev().take_while(in_turn);
        let prompt = earlier.clone().find_map(|position| match joined.action(position) {
            Action::Prompt { text } => text.clone(),
            _ => None,
        });
        let later = (edit..joined.records.len()).take_while(in_turn);
        let thought = earlier.chain(later).find_map(|position| match joined.action(position) {
            Action::Thought { text, .. } => text.clone(),
            _ => None,
        });
        Ok((prompt, thought))
    }

    /// What the audit says about one file, and a failure that the whole session ended with.
    pub(super) fn findings_on(&self, timeline: &Timeline, names: &[String]) -> Vec<Finding> {
        let mut findings = Audit::new(timeline, &self.settings).findings;
        findings.retain(|finding| match &finding.path {
            Some(path) => names.contains(path),
            None => finding.severity == crate::audit::Severity::Error,
        });
        findings
    }
}
