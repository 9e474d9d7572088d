//! A person's word that a decision caused a regression.

use tracer_model::mark::Mark;

use crate::page::{PLAIN, Page, RED};

pub(crate) fn sentence(mark: &Mark) -> String {
    format!(
        "{} caused a regression: {}",
        mark.step_id.as_deref().unwrap_or("This session"),
        mark.note.as_deref().unwrap_or_default()
    )
}

pub(crate) fn write<'m>(page: &mut Page, margin: &str, marks: impl IntoIterator<Item = &'m Mark>) {
    for mark in marks {
        page.hanging(
            margin,
            &format!("{margin}         "),
            &[(RED, "[MARKED] "), (PLAIN, &sentence(mark))],
        );
    }
}
