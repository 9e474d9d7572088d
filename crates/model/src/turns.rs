//! A conversation as turns: a prompt, the agent's work, and the end that reports tokens.

use std::ops::Range;

use crate::prices::Prices;
use crate::record::{Action, Record, Tokens};
use crate::usage::Usage;

/// Either end of a turn may be missing: some hosts send neither, and an aborted turn has no end.
pub fn turns(records: &[Record]) -> Vec<Range<usize>> {
    let mut start = 0;
    let same_turn = |earlier: &Record, later: &Record| {
        !earlier.ends_turn() && !matches!(later.action, Action::Prompt { .. })
    };
    let ranges = records.chunk_by(same_turn).map(|turn| {
        start += turn.len();
        start - turn.len()..start
    });
    ranges.collect()
}

/// What one turn used, its subagents included. `None` if it has not ended.
pub fn usage_of_turn(turn: &[Record], prices: &Prices) -> Option<Usage> {
    turn.last().filter(|last| last.ends_turn())?;
    let model_of_thoughts = turn.iter().rev().find_map(|record| match &record.action {
        Action::Thought { model, .. } if !record.subagent => model.as_deref(),
        _ => None,
    });
    let ends = turn.iter().filter_map(|record| match &record.action {
        Action::TurnEnd { model, tokens, .. } => {
            Some(priced(model.as_deref().or(model_of_thoughts), tokens, prices))
        }
        _ => None,
    });
    Some(Usage::total(&Vec::from_iter(ends)))
}

pub fn priced(model: Option<&str>, tokens: &Tokens, prices: &Prices) -> Usage {
    Usage {
        model: model.map(Into::into),
        tokens_in: tokens.tokens_in,
        tokens_out: tokens.tokens_out,
        cost_usd: model.and_then(|model| prices.cost(model, tokens)),
    }
}
