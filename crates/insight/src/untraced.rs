//! A conversation that changed files outside any trace, presented as a session without steps.

use std::collections::HashSet;
use std::path::Path;

use tracer_model::record::Action;
use tracer_model::trace::{self, Header, Trace};
use tracer_model::turns;
use tracer_model::usage::{Stats, Usage};
use tracer_store::{Settings, journal};

use crate::join::Joined;
use crate::session::Session;

const NO_PROMPT: &str = "(no prompt was recorded)";

impl Joined {
    /// The positions of the actions that are in no session, with the prompts that led to the
    /// changes among them. Empty if they changed nothing.
    pub(crate) fn untraced_positions(&self) -> Vec<usize> {
        let turns = self.untraced_turns();
        let belongs = |position: &usize| {
            let is_its_prompt = matches!(self.action(*position), Action::Prompt { .. })
                && turns.contains(&self.turns[*position]);
            !turns.is_empty() && (self.placements[*position].session.is_none() || is_its_prompt)
        };
        (0..self.records.len()).filter(belongs).collect()
    }

    fn untraced_turns(&self) -> HashSet<usize> {
        let unplaced =
            (0..self.records.len()).filter(|position| self.placements[*position].session.is_none());
        unplaced
            .filter(|position| self.action(*position).changes_a_file())
            .map(|position| self.turns[position])
            .collect()
    }

    pub(crate) fn untraced_session(&self, file: &Path, settings: &Settings) -> Option<Session> {
        let positions = self.untraced_positions();
        let turns = self.untraced_turns();
        let mut changing =
            positions.iter().filter(|position| turns.contains(&self.turns[**position])).peekable();
        let started = self.records[**changing.peek()?].at;
        let ended = self.records[*positions.last()?].at;
        let prompt = changing.find_map(|position| match self.action(*position) {
            Action::Prompt { text } => text.clone().filter(|text| !text.is_empty()),
            _ => None,
        });
        let own_turns = turns::turns(&self.records)
            .into_iter()
            .filter(|turn| self.placements[turn.end - 1].session.is_none());
        let usage: Vec<_> = own_turns
            .filter_map(|turn| turns::usage_of_turn(&self.records[turn], &settings.prices))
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
            Session::new(&id, vec![(file.into(), Trace { session: header, ..Trace::default() })]);
        session.untraced = true;
        Some(session)
    }
}
