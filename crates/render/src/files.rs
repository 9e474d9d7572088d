//! What happened to each file of a session, and in which steps.

use tracer_insight::Timeline;
use tracer_model::StepIndex;
use tracer_model::trace::Touch;

use crate::page::{CYAN, DIM, PLAIN, Page, RED};

/// `read:`, padded so that the lists after such labels line up.
pub(crate) fn label(touch: Touch) -> String {
    format!("{:<10}", format!("{}:", touch.label()))
}

pub(crate) fn write(page: &mut Page, timeline: &Timeline) {
    let (session, files) = (&timeline.session, timeline.files());
    if files.is_empty() {
        page.line(&[(DIM, "The session touched no file.")]);
    }
    let name =
        |step: &StepIndex| match session.parts.iter().position(|part| part.steps.contains(step)) {
            Some(part) if session.parts.len() > 1 => {
                format!("{} (trace {})", session.steps[*step].step_id, part + 1)
            }
            _ => session.steps[*step].step_id.to_string(),
        };
    for (path, history) in files {
        page.line(&[(CYAN, path)]);
        for (touch, steps) in &history.declared {
            page.field(
                "    ",
                &label(*touch),
                &[(PLAIN, &steps.iter().map(name).collect::<Vec<_>>().join(", "))],
            );
        }
        for touch in &history.undeclared {
            page.field("    ", &label(*touch), &[(RED, "[UNDECLARED]"), (PLAIN, " in no step")]);
        }
    }
}
