//! One conversation's records, and where the join has put each.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use index_vec::{IndexVec, define_index_type};
use tracer_model::record::{Action, Marker, Record};
use tracer_model::{SessionId, StepIndex, turns};

use crate::session::Session;

define_index_type! {
    /// A record's position in its conversation.
    pub struct Position = usize;
}

define_index_type! {
    /// One of the sessions that a conversation took part in.
    pub struct SessionIndex = usize;
}

define_index_type! {
    /// A turn of a conversation: a prompt, and all that the agent did about it.
    pub struct Turn = usize;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Placement {
    pub session: Option<SessionIndex>,
    /// The step that lists the action's file.
    pub step: Option<StepIndex>,
    /// The step that was last declared when the action happened.
    pub after: Option<StepIndex>,
}

/// A call of one of tracer's tools, about a session that still exists.
pub(super) struct Call {
    pub position: Position,
    pub session: SessionIndex,
    /// The step that it declared.
    pub step: Option<StepIndex>,
    pub ends_session: bool,
}

pub(crate) struct Conversation {
    pub records: IndexVec<Position, Record>,
    pub placements: IndexVec<Position, Placement>,
    pub turns: IndexVec<Position, Turn>,
    pub sessions: IndexVec<SessionIndex, Rc<Session>>,
}

impl Conversation {
    /// With no record placed yet.
    pub(super) fn new(
        records: Vec<Record>,
        mut find: impl FnMut(&SessionId) -> Option<Rc<Session>>,
    ) -> (Self, Vec<Call>) {
        let numbered = turns::turns(&records).into_iter().enumerate();
        let turns = numbered.flat_map(|(number, turn)| turn.map(move |_| Turn::new(number)));
        let (turns, records) = (turns.collect(), IndexVec::from_vec(records));
        let (mut sessions, mut known, mut calls) =
            (IndexVec::<_, Rc<Session>>::new(), HashMap::new(), Vec::new());
        for (position, record) in records.iter_enumerated() {
            let Action::Trace { session: id, marker } = &record.action else { continue };
            let found = known.entry(id).or_insert_with(|| Some(sessions.push(find(id)?)));
            let Some(session): Option<SessionIndex> = *found else { continue };
            let step = match marker {
                Marker::Append { step } => sessions[session].index_of(step),
                Marker::Start | Marker::End => None,
            };
            calls.push(Call { position, session, step, ends_session: *marker == Marker::End });
        }
        let placements = records.iter().map(|_| Placement::default()).collect();
        (Self { records, placements, turns, sessions }, calls)
    }

    pub(crate) fn action(&self, position: Position) -> &Action {
        &self.records[position].action
    }

    pub(crate) fn session_at(&self, position: Position) -> Option<&Session> {
        self.placements[position].session.map(|session| &*self.sessions[session])
    }

    /// The records of the turn that `position` is in.
    pub(crate) fn turn_around(&self, position: Position) -> Range<Position> {
        let first_of = |turn: Turn| Position::new(self.turns.raw.partition_point(|it| *it < turn));
        first_of(self.turns[position])..first_of(self.turns[position] + 1)
    }

    /// A subagent's conversation has no prompt, no end of a turn, and no trace of its own.
    pub(crate) fn looks_like_a_subagents(&self) -> bool {
        let is_a_main_agents = |action: &Action| {
            matches!(action, Action::Prompt { .. } | Action::TurnEnd { .. } | Action::Trace { .. })
        };
        !self.records.iter().any(|record| is_a_main_agents(&record.action))
    }
}
