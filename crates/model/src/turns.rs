//! A conversation as turns: a prompt, the agent's work, and the end that reports tokens.

use std::ops::Range;

use crate::prices::Prices;
use crate::record::{Action, Record, Tokens};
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

/// What one turn used, or `None` if it has not ended.
pub fn usage_of_turn(turn: &[Record], prices: &Prices) -> Option<Usage> {
    let Action::TurnEnd { model, tokens, .. } = &turn.last()?.action else { return None };
    let model = model.as_ref().or_else(|| {
        turn.iter().rev().find_map(|record| match &record.action {
            Action::Thought { model, .. } if !record.subagent => model.as_ref(),
            _ => None,
        })
    });
    Some(priced(model.map(String::as_str), tokens, prices))
}

pub fn priced(model: Option<&str>, tokens: &Tokens, prices: &Prices) -> Usage {
    Usage {
        model: model.map(Into::into),
        tokens_in: tokens.tokens_in,
        tokens_out: tokens.tokens_out,
        cost_usd: model.and_then(|model| prices.cost(model, tokens)),
    }
}
