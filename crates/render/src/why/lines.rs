//! Lines that were asked about, by number or through a stack trace.

use tracer_insight::why::{Evidence, Explanation, Match, Stack};
use tracer_model::text::{count, excerpt};

use super::story::{self, Teller};
use crate::page::{BOLD, CYAN, DIM, PLAIN, Page, YELLOW, short_id};

/// The lines that were asked about, each run with its story.
pub fn lines(page: &mut Page, explanation: &Explanation, verbose: bool) {
    let mut teller = Teller::new(&explanation.candidates, verbose);
    for (number, range) in explanation.ranges.iter().enumerate() {
        if number > 0 {
            page.blank();
        }
        let lines = if range.start == range.end {
            format!(":{}", range.start)
        } else {
            format!(":{}-{}", range.start, range.end)
        };
        page.line(&[
            (CYAN.bold(), &explanation.path),
            (BOLD, &lines),
            (DIM, &at_revision(explanation)),
        ]);
        for line in range.start..=range.end {
            code(page, line, &explanation.lines[line - 1]);
        }
        page.blank();
        teller.tell(page, range, &explanation.git);
    }
    story::removals(page, "  ", &explanation.removals);
}

pub(super) fn at_revision(explanation: &Explanation) -> String {
    explanation
        .revision
        .as_ref()
        .map(|commit| format!(" at {}", short_id(commit)))
        .unwrap_or_default()
}

fn code(page: &mut Page, number: usize, text: &str) {
    page.hanging(&format!("{number:>5} │ "), "      │ ", &[(PLAIN, &excerpt(text, 400))]);
}

pub fn stack(page: &mut Page, stack: &Stack, verbose: bool) {
    let mut teller = Teller::new(&[], verbose);
    for frame in &stack.frames {
        let guess =
            if frame.matched == Match::Name { "  (matched by the file's name alone)" } else { "" };
        page.line(&[
            (CYAN.bold(), &frame.path),
            (BOLD, &format!(":{}", frame.line)),
            (YELLOW, guess),
        ]);
        if let Some(text) = &frame.code {
            code(page, frame.line, text);
        }
        if let Some(problem) = &frame.problem {
            page.field("  ", "", &[(YELLOW, "Not explained: "), (PLAIN, problem)]);
        }
        for range in &frame.ranges {
            match range.evidence {
                Evidence::None if range.respaced_by.is_none() => page.field(
                    "  ",
                    "",
                    &[(DIM, &format!("No record; {}.", story::commit(range, &frame.git)))],
                ),
                _ => teller.tell(page, range, &frame.git),
            }
        }
        story::removals(page, "  ", &frame.removals);
        page.blank();
    }
    let written = stack
        .frames
        .iter()
        .flat_map(|frame| &frame.ranges)
        .filter(|range| range.evidence == Evidence::Observed)
        .count();
    let more = if stack.left_out > 0 {
        format!(" {} more were left out.", stack.left_out)
    } else {
        String::new()
    };
    let removed = match stack.frames.iter().filter(|frame| !frame.removals.is_empty()).count() {
        0 => String::new(),
        frames => format!(", and to remove lines near {frames}"),
    };
    page.line(&[(
        PLAIN,
        &format!(
            "An agent was seen to write {written} of the {} in this project{removed}.{more}",
            count(stack.frames.len(), "frame")
        ),
    )]);
}
