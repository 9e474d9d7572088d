//! The end of a turn, which is the one moment at which a hook writes to a trace: its usage.

use std::path::Path;

use tracer_hosts::TurnEnd;
use tracer_model::record::Action;
use tracer_store::{Error, Recorder};

use crate::destination::{Destination, Identity};
use crate::excerpts::NAME_CHARS;
use crate::tally::Tally;

/// Prompts share it, so that a prompt between two equal ends shows that they are two.
pub(crate) fn identity() -> Identity {
    Identity::of("turn", "")
}

pub(crate) fn observe(destination: &Destination, end: &TurnEnd) {
    let Destination { settings, observation, workspace, .. } = destination;
    let (redactor, mut tally) = (settings.redactor(), Tally::of(destination));
    let name = |name: Option<&String>| name.map(|name| redactor.excerpt(name, NAME_CHARS));
    let counted = end
        .transcript
        .as_ref()
        .and_then(|file| observation.host.usage(Path::new(file), tally.transcript().as_ref()));
    let action = Action::TurnEnd {
        status: name(end.status.as_ref()),
        model: name(counted.as_ref().map_or(&end.model, |counted| &counted.model).as_ref()),
        tokens: counted.as_ref().map_or(end.tokens, |counted| counted.tokens),
        transcript: counted.as_ref().map(|counted| counted.position.clone()),
    };
    // Two ends can look alike, but one that brings new usage is no copy.
    let result = counted.map_or(0, |counted| counted.position.offset);
    if !destination.record(Identity { result, ..identity() }, action).is_some_and(|it| it.is_new) {
        return;
    }
    tally.catch_up(destination);
    tally.save(destination);
    let (conversation, mut recorder) =
        (name(observation.source.conversation.as_ref()), Recorder::new((*workspace).clone()));
    for (session, usage) in tally.last_turn(&settings.prices) {
        match recorder.measure(session, conversation.as_deref(), &destination.name, &usage) {
            // The session was deleted, or belongs to another root.
            Err(Error::UnknownSession(_)) => {}
            result => drop(destination.counting_failure(result)),
        }
    }
}
