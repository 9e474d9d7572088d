//! The findings that a trace shows by itself, with or without hooks.

use std::collections::HashSet;
use std::time::Duration;

use tracer_model::kinds::StepType;
use tracer_model::text::{count, excerpt, grouped};
use tracer_model::trace::Step;
use tracer_store::Settings;

use super::{Finding, Severity};
use crate::session::{Link, Session};

const STEPS_BETWEEN_CHECKPOINTS: usize = 20;

pub(super) fn findings(
    session: &Session,
    settings: &Settings,
    is_running: bool,
    idle: Duration,
) -> Vec<Finding> {
    let mut findings = orphans(session);
    findings.extend(dangling_decisions(session, is_running));
    findings.extend(runs_without_checkpoint(session));
    let tokens = session.header().cursor_stats.tokens();
    if let Some((tokens, budget)) =
        tokens.zip(settings.token_budget).filter(|(tokens, budget)| tokens > budget)
    {
        let source = if session.header().cursor_stats.is_measured("tokens_in") {
            "used"
        } else {
            "says it used"
        };
        let message = format!(
            "The session {source} {} tokens, past the budget of {}.",
            grouped(tokens),
            grouped(budget)
        );
        findings.push(Finding::new("over_budget", Severity::Warning, message));
    }
    if session.is_open() && !is_running {
        let hours = idle.as_secs() as usize / 3600;
        let span = if hours < 48 { count(hours, "hour") } else { count(hours / 24, "day") };
        let message = format!("The session was never ended, and has been idle for {span}.");
        findings.push(Finding::new("abandoned", Severity::Warning, message));
    }
    findings
}

fn orphans(session: &Session) -> Vec<Finding> {
    let finding = |(step, link): (&Step, &Link)| {
        let (id, parent) = (&step.step_id, excerpt(step.parent_step_id.as_ref()?, 40));
        let message = match link {
            Link::Orphan => {
                format!("{id} names {parent} as its parent, and there is no such step.")
            }
            Link::Cycle => format!("{id} names {parent} as its parent, which leads back to {id}."),
            _ => return None,
        };
        Some(Finding::new("orphan_step", Severity::Warning, message).on_step(id))
    };
    session.steps.iter().zip(&session.links).filter_map(finding).collect()
}

fn dangling_decisions(session: &Session, is_running: bool) -> Vec<Finding> {
    let parent = |link: &Link| if let Link::Parent(parent) = link { Some(*parent) } else { None };
    let parents: HashSet<usize> = session.links.iter().filter_map(parent).collect();
    // Something may yet follow from any decision of a session that is still going.
    let decisions = session
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| step.kind == StepType::Decision && !is_running);
    let dangling = decisions
        .filter(|(place, step)| !parents.contains(place) && step.files_changed().next().is_none());
    let finding = |id: &str| {
        let message =
            format!("{id} is a decision that no step follows from, and it changes no file.");
        Finding::new("dangling_decision", Severity::Info, message).on_step(id)
    };
    dangling.map(|(_, step)| finding(&step.step_id)).collect()
}

fn runs_without_checkpoint(session: &Session) -> Vec<Finding> {
    let parts = session.parts.iter().map(|part| &session.steps[part.steps.clone()]);
    let runs = parts.flat_map(|steps| steps.split(|step| step.kind == StepType::Checkpoint));
    let finding = |run: &[Step]| {
        let (first, last) = (&run.first()?.step_id, &run.last()?.step_id);
        let message = format!(
            "{} in a row, {first} to {last}, have no checkpoint.",
            count(run.len(), "step")
        );
        Some(Finding::new("no_checkpoint", Severity::Info, message).on_step(first))
    };
    runs.filter(|run| run.len() > STEPS_BETWEEN_CHECKPOINTS).filter_map(finding).collect()
}
