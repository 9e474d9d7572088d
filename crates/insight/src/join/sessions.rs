//! The first half of the join: which session each record belongs to.

use std::collections::HashSet;

use tracer_model::RepoPath;

use super::conversation::{Call, Conversation, Placement, Position, SessionIndex};

pub(super) fn assign(conversation: &mut Conversation, calls: &[Call]) {
    let outside = assign_while_open(conversation, calls);
    adopt_listed_changes(conversation, calls, &outside);
}

impl Conversation {
    fn is_listed_by(&self, session: SessionIndex, path: &RepoPath) -> bool {
        !self.sessions[session].claims_on(path).is_empty()
    }
}

/// The calls just before and just after a position, the nearer first.
fn neighbours(calls: &[Call], position: Position) -> Vec<&Call> {
    let next = calls.partition_point(|call| call.position < position);
    let mut both: Vec<_> = calls[next.saturating_sub(1)..].iter().take(1 + next.min(1)).collect();
    both.sort_by_key(|call| call.position.index().abs_diff(position.index()));
    both
}

/// A session is open from its first call to its end. Returns the changes that were made while none
/// was open, or only one that an earlier turn had left open.
fn assign_while_open(conversation: &mut Conversation, calls: &[Call]) -> Vec<Position> {
    let called_in: HashSet<_> =
        calls.iter().map(|call| (conversation.turns[call.position], call.session)).collect();
    let (mut open, mut ended, mut outside) = (Vec::new(), HashSet::new(), Vec::new());
    let mut upcoming = calls.iter().peekable();
    for position in conversation.records.indices() {
        let turn = conversation.turns[position];
        if let Some(call) = upcoming.next_if(|call| call.position == position) {
            open.retain(|session| *session != call.session);
            if call.ends_session {
                ended.insert(call.session);
            } else if !ended.contains(&call.session) {
                open.push(call.session);
            }
            conversation.placements[position] =
                Placement { session: Some(call.session), step: call.step, after: None };
            continue;
        }
        let mut active =
            open.iter().rev().copied().filter(|session| called_in.contains(&(turn, *session)));
        let latest = active.clone().next();
        let session = match conversation.action(position).changed_path() {
            Some(path) => {
                outside.extend(latest.is_none().then_some(position));
                active.find(|session| conversation.is_listed_by(*session, path)).or(latest)
            }
            // A prompt or a test run goes with the nearest call of its turn.
            None => latest.or_else(|| {
                let mut near = neighbours(calls, position).into_iter();
                near.find(|call| conversation.turns[call.position] == turn).map(|call| call.session)
            }),
        };
        conversation.placements[position].session = session.or(open.last().copied());
    }
    outside
}

/// Agents often start a trace only when the work is done, or end it before the last edit. So a
/// change outside any trace joins a neighbouring one that lists its file.
fn adopt_listed_changes(conversation: &mut Conversation, calls: &[Call], outside: &[Position]) {
    let turns = &conversation.turns;
    let already_changed: HashSet<(SessionIndex, &RepoPath)> = (conversation.records.iter())
        .zip(&conversation.placements)
        .filter_map(|(record, placement)| placement.session.zip(record.action.changed_path()))
        .collect();
    let adopter = |position: Position| {
        let path = conversation.action(position).changed_path()?;
        let same_turn = |call: &Call| turns[call.position] == turns[position];
        let lacks_the_change = |call: &Call| !already_changed.contains(&(call.session, path));
        let is_explained = (conversation.placements[position].session)
            .is_some_and(|session| conversation.is_listed_by(session, path));
        let mut near = neighbours(calls, position);
        // Across turns, only a claim that no other edit accounts for is evidence enough.
        near.retain(|call| {
            conversation.is_listed_by(call.session, path)
                && (same_turn(call) || (lacks_the_change(call) && !is_explained))
        });
        let best = near.into_iter().min_by_key(|call| (!same_turn(call), !lacks_the_change(call)));
        best.map(|call| call.session)
    };
    let adopted: Vec<_> =
        outside.iter().filter_map(|position| Some((*position, adopter(*position)?))).collect();
    let next_call =
        |position: Position| calls.get(calls.partition_point(|call| call.position < position));
    let mut late_starts = HashSet::new();
    for (position, session) in adopted {
        conversation.placements[position].session = Some(session);
        let start = next_call(position).filter(|call| call.session == session);
        late_starts.extend(start.map(|call| (call.position, turns[position])));
    }
    // A trace that accounts for some of a turn's earlier work should account for all of it.
    for &position in outside {
        let late = next_call(position)
            .filter(|call| late_starts.contains(&(call.position, turns[position])));
        let placement = &mut conversation.placements[position];
        placement.session = placement.session.or(late.map(|call| call.session));
    }
}
