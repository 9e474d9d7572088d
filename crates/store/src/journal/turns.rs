//! A conversation as turns: a prompt, the agent's work, and the end that reports tokens.

use std::ops::Range;

use super::{Action, Entry, Marker, Tokens};
use crate::usage::Usage;
use crate::{Price, SessionId, Settings};

/// Either end of a turn may be missing: Cursor's CLI sends neither, and an aborted turn has no end.
pub fn turns(entries: &[Entry]) -> Vec<Range<usize>> {
    let mut start = 0;
    let same_turn = |earlier: &Entry, later: &Entry| {
        !matches!(earlier.record.action, Action::TurnEnd { .. })
            && !matches!(later.record.action, Action::Prompt { .. })
    };
    let ranges = entries.chunk_by(same_turn).map(|turn| {
        start += turn.len();
        start - turn.len()..start
    });
    ranges.collect()
}

/// Each turn with the sessions that were active in it: those it called tracer about, or else the
/// one that the conversation last left open.
pub fn sessions_by_turn(entries: &[Entry]) -> Vec<(Range<usize>, Vec<&SessionId>)> {
    let mut left_open = None;
    let mut ended = Vec::new();
    let with_sessions = |turn: Range<usize>| {
        let carried = left_open;
        let mut active = Vec::new();
        for entry in &entries[turn.clone()] {
            if let Action::Trace { session, marker } = &entry.record.action {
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
    turns(entries).into_iter().map(with_sessions).collect()
}

/// What one turn used, or `None` if it has not ended.
pub fn usage_of_turn(turn: &[Entry], settings: &Settings) -> Option<Usage> {
    let Action::TurnEnd { model, tokens, .. } = &turn.last()?.record.action else { return None };
    let model = model.as_ref().or_else(|| {
        turn.iter().rev().find_map(|entry| match &entry.record.action {
            Action::Thought { model, .. } if !entry.record.subagent => model.as_ref(),
            _ => None,
        })
    });
    Some(Usage {
        model: model.cloned(),
        tokens_in: tokens.tokens_in,
        tokens_out: tokens.tokens_out,
        cost_usd: model.and_then(|model| cost(tokens, settings.price(model)?)),
    })
}

fn cost(tokens: &Tokens, price: &Price) -> Option<f64> {
    let (read, written) = (tokens.cache_read.unwrap_or(0), tokens.cache_write.unwrap_or(0));
    let fresh = tokens.tokens_in?.saturating_sub(read).saturating_sub(written);
    let per_million = fresh as f64 * price.input
        + read as f64 * price.cache_read.unwrap_or(price.input)
        + written as f64 * price.cache_write.unwrap_or(price.input)
        + tokens.tokens_out? as f64 * price.output;
    Some(per_million / 1e6)
}
