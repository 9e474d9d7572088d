//! A running session as a log. What is printed stays printed, so steps come in order of time, and
//! a step names its parent where that is not the one before it.

use std::collections::HashSet;

use tracer_insight::{Link, Observed, Timeline};
use tracer_model::StepIndex;
use tracer_model::kinds::State;
use tracer_model::record::Action;

use crate::page::{BOLD, DIM, PLAIN, Page, RED, listed, state_style};
use crate::{actions, session, tree};

const MARGIN: &str = "│ ";

#[derive(Default)]
pub struct Follower {
    verbose: bool,
    parts: usize,
    steps: usize,
    records: HashSet<String>,
}

impl Follower {
    pub fn new(verbose: bool) -> Self {
        Self { verbose, ..Self::default() }
    }

    /// Writes what is new since the last call.
    pub fn write(&mut self, page: &mut Page, timeline: &Timeline) {
        let session = &timeline.session;
        for part in session.parts.iter().skip(self.parts) {
            session::header(page, session, part, self.verbose);
        }
        self.parts = session.parts.len();
        let fresh: Vec<&Observed> = timeline
            .actions
            .iter()
            .filter(|action| self.records.insert(action.record.id.clone()))
            .collect();
        let is_marker = |action: &Observed| matches!(action.record.action, Action::Trace { .. });
        for run in fresh.chunk_by(|_, next| !is_marker(next)) {
            self.steps_until(page, timeline, run[0].after.map_or(0, |step| step.index() + 1));
            actions::write(
                page,
                MARGIN,
                run,
                actions::Options { verbose: self.verbose, flags_undeclared: false },
            );
        }
        self.steps_until(page, timeline, session.steps.len());
        let state = session.state();
        if state != State::Open {
            page.line(&[(BOLD, "The session ended: "), (state_style(&state), state.as_ref())]);
            let undeclared: Vec<_> = timeline.undeclared_files().into_iter().collect();
            if !undeclared.is_empty() {
                page.line(&[(RED, "[UNDECLARED] "), (PLAIN, &listed(&undeclared, usize::MAX))]);
            }
        }
    }

    fn steps_until(&mut self, page: &mut Page, timeline: &Timeline, end: usize) {
        let session = &timeline.session;
        for step in (self.steps..end).map(StepIndex::new) {
            session::step(
                page,
                session,
                &tree::Row { step, head: "● ".into(), body: MARGIN.into() },
                self.verbose,
            );
            match session.links[step] {
                Link::Parent(parent) if parent + 1 != step => {
                    page.field(MARGIN, "follows:  ", &[(DIM, &session.steps[parent].step_id)]);
                }
                Link::Root if step > 0 => page.field(MARGIN, "follows:  ", &[(DIM, "no step")]),
                _ => {}
            }
        }
        self.steps = self.steps.max(end);
    }
}
