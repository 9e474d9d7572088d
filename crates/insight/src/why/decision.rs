//! The story behind some lines: the step, its parents, and the session around it.

use schemars::JsonSchema;
use serde::Serialize;
use tracer_index::{Change, Source};
use tracer_model::kinds::{State, StepType};
use tracer_model::mark::Mark;
use tracer_model::record::Action;
use tracer_model::trace::Step;
use tracer_model::{RepoPath, SessionId, StepId, StepIndex, Timestamp};

use crate::archive::Archive;
use crate::audit::Finding;
use crate::error::Result;
use crate::reader::JoinedJournal;
use crate::session::Session;

const MAX_ALTERNATIVES: usize = 10;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ChainStep {
    pub step_id: StepId,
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
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Decision {
    pub session_id: Option<SessionId>,
    pub step_id: Option<StepId>,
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
    pub other_files: Vec<RepoPath>,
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

    /// `names` are those of the file that is asked about.
    pub(crate) fn of_step(session: &Session, index: StepIndex, names: &[RepoPath]) -> Self {
        let Some(step) = session.steps.get(index) else { return Self::of_session(session, None) };
        let around = Self::of_session(session, Some(index));
        Self {
            step_id: Some(step.step_id.clone()),
            reason: Some(step.reason.clone()),
            chain: session.chain(index).map(ChainStep::of).collect(),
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

    fn of_session(session: &Session, step: Option<StepIndex>) -> Self {
        let header = step.map_or(session.header(), |step| &session.part_of(step).header);
        Self {
            session_id: Some(session.id.clone()),
            marks: session.marks_on(step),
            task: Some(header.task.clone()),
            state: Some(session.state_of(header)),
            model: header.cursor_stats.model.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn of_change(
        archive: &Archive,
        change: &Change,
        names: &[RepoPath],
    ) -> Result<Self> {
        if let Some((session, step)) = archive.session(&change.session)?.zip(change.step) {
            let mut alternatives = Vec::new();
            for name in names.iter().filter(|name| session.claims_on(name).len() > 1) {
                let busy = archive.index.steps_that_changed(&session.id, name)?;
                let idle =
                    session.claims_on(name).iter().filter(|it| **it != step && !busy.contains(it));
                alternatives.extend(
                    idle.take(MAX_ALTERNATIVES).map(|it| ChainStep::of(&session.steps[*it])),
                );
            }
            return Ok(Self { alternatives, ..Self::of_step(&session, step, names) });
        }
        let read = archive.journal(&change.journal)?;
        let Some(session) =
            archive.session(&change.session)?.or_else(|| archive.untraced(&change.journal, &read))
        else {
            return Ok(Self { session_id: Some(change.session.clone()), ..Self::default() });
        };
        let (prompt, thought) = prompt_and_thought(&read, change);
        Ok(Self { at: Some(change.at), prompt, thought, ..Self::of_session(&session, None) })
    }
}

/// Equal for the changes that have the same decision: all those of one step, or one undeclared change.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum DecisionKey {
    Step(SessionId, StepIndex),
    Undeclared(Source, u64),
}

impl DecisionKey {
    pub(crate) fn of(change: &Change) -> Self {
        match change.step {
            Some(step) => Self::Step(change.session.clone(), step),
            None => Self::Undeclared(change.journal.clone(), change.offset),
        }
    }
}

/// The prompt of an edit's turn, and the last thought before the edit or else the first after it.
fn prompt_and_thought(read: &JoinedJournal, change: &Change) -> (Option<String>, Option<String>) {
    let JoinedJournal { conversation, offsets, .. } = read;
    let Some(edit) = offsets.position(|offset| *offset == change.offset) else {
        return (None, None);
    };
    let turn = conversation.turn_around(edit);
    let earlier = conversation.records[turn.start..edit].iter().rev();
    let prompt = earlier.clone().find_map(|record| match &record.action {
        Action::Prompt { text } => text.clone(),
        _ => None,
    });
    let later = conversation.records[edit..turn.end].iter();
    let thought = earlier.chain(later).find_map(|record| match &record.action {
        Action::Thought { text, .. } => text.clone(),
        _ => None,
    });
    (prompt, thought)
}
