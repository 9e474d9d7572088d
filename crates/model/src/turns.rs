//! A conversation as turns: a prompt, the agent's work, and the end that reports tokens.

use std::ops::Range;

use crate::id::SessionId;
use crate::prices::Prices;
use crate::record::{Action, Marker, Record};
use crate::usage::Usage;

/// Either end of a turn may be missing: some hosts send neither, and an aborted turn has no end.
pub fn turns(records: &[Record]) -> Vec<Range<usize>> {
    let mut start = 0;
    let same_turn = |earlier: &Record, later: &Record| {
        !matches!(earlier.action, Action::TurnEnd { .. })
            && !matches!(later.action, Action::Prompt { .. })
    };
    let ranges = records.chunk_by(same_turn).map(|turn| {
        start += turn.len();
        start - turn.len()..start
    });
    ranges.collect()
}

/// Each turn with the sessions that were active in it: those it called tracer about, or else the
/// one that the conversation last left open.
pub fn sessions_by_turn(records: &[Record]) -> Vec<(Range<usize>, Vec<&SessionId>)> {
    let mut left_open = None;
    let mut ended = Vec::new();
    let with_sessions = |turn: Range<usize>| {
        let carried = left_open;
        let mut active = Vec::new();
        for record in &records[turn.clone()] {
            if let Action::Trace { session, marker } = &record.action {
                if *marker == Marker::End {
                    ended.push(session);
                }
                left_open = Some(session).filter(|session| !ended.contains(session));
                if !active.contains(&session) {
                    active.push(session);
                }
            }
        }
        if active.is_empty() {
            active.extend(carried);
        }
        (turn, active)
    };
    turns(records).into_iter().map(with_sessions).collect()
}

/// What one turn used, or `None` if it has not ended.
pub fn usage_of_turn(turn: &[Record], prices: &Prices) -> Option<Usage> {
    let Action::TurnEnd { model, tokens, .. } = &turn.last()?.action else { return None };
    let model = model.as_ref().or_else(|| {
        turn.iter().rev().find_map(|record| match &record.action {
            Action::Thought { model, .. } if !record.subagent => model.as_ref(),
            _ => None,
        })
    });
    Some(Usage {
        model: model.cloned(),
        tokens_in: tokens.tokens_in,
        tokens_out: tokens.tokens_out,
        cost_usd: model.and_then(|model| prices.cost(model, tokens)),
    })
}
