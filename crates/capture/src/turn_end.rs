//! The end of a turn, which is the one moment at which a hook writes to a trace: its usage.

use std::path::Path;

use tracer_hosts::TurnEnd;
use tracer_model::record::Action;
use tracer_model::turns;
use tracer_model::usage::Usage;
use tracer_store::journal::Journal;
use tracer_store::{Error, Recorder, Settings};

use crate::destination::{Destination, Identity};
use crate::excerpts::NAME_CHARS;

/// Prompts share it, so that a prompt between two equal ends shows that they are two.
pub(crate) fn identity() -> Identity {
    Identity::of("turn", "")
}

pub(crate) fn observe(destination: &Destination, end: &TurnEnd, settings: &Settings) {
    let redactor = settings.redactor();
    let name = |name: Option<&String>| name.map(|name| redactor.excerpt(name, NAME_CHARS));
    let file = destination.workspace.store().journal_file(&destination.name);
    let counted = end.transcript.as_ref().and_then(|transcript| {
        let earlier = Journal::read(&file).unwrap_or_default().records;
        let position = earlier.iter().rev().find_map(|record| match &record.action {
            Action::TurnEnd { transcript, .. } => transcript.as_ref(),
            _ => None,
        });
        destination.observation.host.usage(Path::new(transcript), position)
    });
    let action = Action::TurnEnd {
        status: name(end.status.as_ref()),
        model: name(counted.as_ref().map_or(&end.model, |counted| &counted.model).as_ref()),
        tokens: counted.as_ref().map_or(end.tokens, |counted| counted.tokens),
        transcript: counted.as_ref().map(|counted| counted.position.clone()),
    };
    // Two ends can look alike, but one that brings new usage is no copy.
    let result = counted.map_or(0, |counted| counted.position.offset);
    if destination.record(Identity { result, ..identity() }, action) {
        store_usage(destination, &Journal::read(&file).unwrap_or_default(), settings);
    }
}

fn store_usage(destination: &Destination, journal: &Journal, settings: &Settings) {
    let turns = turns::sessions_by_turn(&journal.records);
    let conversation = destination
        .observation
        .source
        .conversation
        .as_ref()
        .map(|id| settings.redactor().excerpt(id, NAME_CHARS));
    let mut recorder = Recorder::new(destination.workspace.clone());
    for session in turns.last().into_iter().flat_map(|(_, active)| active) {
        let own_turns = turns.iter().filter(|(_, active)| active.contains(session));
        let parts: Vec<Usage> = own_turns
            .filter_map(|(turn, _)| {
                turns::usage_of_turn(&journal.records[turn.clone()], &settings.prices)
            })
            .collect();
        match recorder.measure(
            session,
            conversation.as_deref(),
            &destination.name,
            &Usage::total(&parts),
        ) {
            // The session was deleted, or belongs to another root.
            Err(Error::UnknownSession(_)) => {}
            result => drop(destination.counting_failure(result)),
        }
    }
}
