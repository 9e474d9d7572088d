//! Tells an agent, once in a turn, that it has changed files with no trace open.

use serde_json::Value;
use tracer_hosts::Observation;
use tracer_model::record::Action;

use crate::destination::{Destination, Identity};
use crate::tally::Tally;

const REMINDER: &str = "You have changed files with no trace open: call start_trace of cursor-session-tracer, \
                        say why with append_trace, and carry on with your task.";

/// What the hook is to print, if the reminder is due now.
pub(crate) fn due(destination: &Destination) -> Option<Value> {
    let Observation { host, source, .. } = destination.observation;
    let can_remind = host
        .setup()
        .events
        .iter()
        .any(|it| it.can_remind && it.name.eq_ignore_ascii_case(&source.event_name));
    // It is for the main agent to keep the trace, which hears of a subagent's changes at its next tool.
    let is_subagent = source.subagent.is_some() || source.delegation.is_some();
    if !can_remind || is_subagent || !destination.settings.remind {
        return None;
    }
    let tally = Tally::of(destination);
    let occasion = Identity { result: tally.turns_begun(), ..Identity::of("reminder", "") };
    (tally.needs_reminder()
        && destination.append_once(occasion, destination.blank(Action::Reminder)))
    .then(|| host.context(&source.event_name, REMINDER))
}
