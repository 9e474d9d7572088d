use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tracer_model::SessionId;
use tracer_model::kinds::{Outcome, State};
use tracer_model::mark::Mark;
use tracer_model::trace::Header;
use tracer_model::usage::Stats;

/// One row of the list of sessions.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub session_id: SessionId,
    pub slug: String,
    pub task: String,
    pub started_at: String,
    pub ended_at: Option<String>,
    pub outcome: Option<Outcome>,
    /// How many steps it has.
    pub event_count: usize,
    pub cursor_stats: Stats,
    /// The trace file, or the journal of an untraced conversation.
    pub file: String,
    pub adr_id: Option<String>,
    /// How many files were changed, whether declared or observed.
    pub file_count: u32,
    pub untraced: bool,
    pub marks: Vec<Mark>,
    #[serde(flatten)]
    pub origin: Origin,
}

/// What only the journals know of a session.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    /// The program that ran the agent, as `tracer init --agent` names it. Null if no hook said so.
    pub host: Option<String>,
    /// For an untraced session: the one that its conversation had ended before it went on.
    pub follows: Option<SessionId>,
}

impl Summary {
    /// Without its file, the count of its files and its marks, which are filled in when it is listed.
    pub(crate) fn new(
        id: &SessionId,
        header: &Header,
        event_count: usize,
        untraced: bool,
        origin: Origin,
    ) -> Self {
        let Header { slug, task, started_at, ended_at, outcome, cursor_stats, adr_id, .. } =
            header.clone();
        Self {
            session_id: id.clone(),
            slug,
            task,
            started_at,
            ended_at,
            outcome,
            event_count,
            cursor_stats,
            file: String::new(),
            adr_id,
            file_count: 0,
            untraced,
            marks: Vec::new(),
            origin,
        }
    }

    pub fn state(&self) -> State {
        match self.untraced {
            true => State::Untraced,
            false => State::of_trace(self.outcome.as_ref(), self.ended_at.is_some()),
        }
    }
}
