//! A conversation that changed files outside any trace, presented as a session without steps.

use std::collections::HashSet;
use std::path::Path;

use tracer_model::record::Action;
use tracer_model::trace::{self, Header, Trace};
use tracer_model::usage::{Stats, Usage};
use tracer_model::{Prices, turns};
use tracer_store::journal;

use crate::join::{Conversation, Position, Turn};
use crate::session::Session;

const NO_PROMPT: &str = "(no prompt was recorded)";

/// The records that are in no session, and the prompts that led to the changes among them. Empty
/// if they changed nothing.
pub(crate) fn positions(conversation: &Conversation) -> Vec<Position> {
    let turns = changing_turns(conversation);
    let belongs = |position: &Position| {
        let is_its_prompt = matches!(conversation.action(*position), Action::Prompt { .. })
            && turns.contains(&conversation.turns[*position]);
        !turns.is_empty() && (conversation.session_at(*position).is_none() || is_its_prompt)
    };
    conversation.records.indices().filter(belongs).collect()
}

/// The turns with a change that is in no session.
fn changing_turns(conversation: &Conversation) -> HashSet<Turn> {
    let is_untraced_change = |position: &Position| {
        conversation.session_at(*position).is_none()
            && conversation.action(*position).changes_a_file()
    };
    let changes = conversation.records.indices().filter(is_untraced_change);
    changes.map(|position| conversation.turns[position]).collect()
}

/// Its task is the prompt that led to its first change.
pub(crate) fn session(
    conversation: &Conversation,
    file: &Path,
    prices: &Prices,
) -> Option<Session> {
    let (positions, changing) = (positions(conversation), changing_turns(conversation));
    let Conversation { records, placements, .. } = conversation;
    let mut in_changing_turns =
        positions.iter().filter(|at| changing.contains(&conversation.turns[**at])).peekable();
    let (started, ended) =
        (records[**in_changing_turns.peek()?].at, records[*positions.last()?].at);
    let prompt = in_changing_turns.find_map(|position| match conversation.action(*position) {
        Action::Prompt { text } => text.clone().filter(|text| !text.is_empty()),
        _ => None,
    });
    let usage: Vec<Usage> = turns::turns(&records.raw)
        .into_iter()
        .filter(|turn| placements[turn.end - 1].session.is_none())
        .filter_map(|turn| turns::usage_of_turn(&records.raw[turn], prices))
        .collect();
    let id = journal::untraced_id(file);
    let header = Header {
        session_id: id.clone(),
        slug: trace::slug(prompt.as_deref().unwrap_or_default()),
        task: prompt.unwrap_or(NO_PROMPT.into()),
        started_at: started.to_seconds(),
        started_us: Some(started.0),
        ended_at: Some(ended.to_seconds()),
        ended_us: Some(ended.0),
        cursor_stats: Stats::measured(Usage::total(&usage)),
        ..Header::default()
    };
    let mut session =
        Session::new(id, vec![(file.into(), Trace { session: header, ..Trace::default() })]);
    session.untraced = true;
    Some(session)
}
