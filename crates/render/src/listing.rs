//! The table of sessions.

use tracer_insight::listing::{Listing, Named};
use tracer_model::Timestamp;
use tracer_model::text::{count, grouped};

use crate::page::{BOLD, DIM, PLAIN, Page, RED, fitted, minute, one_line, state_style};

pub fn write(page: &mut Page, listing: &Listing) {
    page.row(&[(DIM, "SESSION   STARTED (UTC)     OUTCOME    STEPS  FILES  ")], (DIM, "TASK"));
    for session in &listing.sessions {
        let started = Timestamp::parse(&session.started_at).map_or("unknown".into(), minute);
        let state = session.state();
        let cells = [
            format!("{:<10}", format!("{}  ", fitted(&session.session_id, 36))),
            format!("{started:<18}"),
            format!("{:<10}", fitted(state.as_ref(), 9)),
            format!("{:>6}{:>7}  ", session.event_count, session.file_count),
        ];
        let styles = [BOLD, PLAIN, state_style(&state), PLAIN];
        let cells: Vec<_> = styles.into_iter().zip(cells.iter().map(String::as_str)).collect();
        let mark = (RED, if session.marks.is_empty() { "" } else { "[MARKED] " });
        let follows = session
            .origin
            .follows
            .as_ref()
            .map(|id| format!("(follows {}) ", fitted(id, 36)))
            .unwrap_or_default();
        page.row(
            &[&cells[..], &[mark, (DIM, &follows)]].concat(),
            (PLAIN, &one_line(&session.task)),
        );
    }
}

/// What to say when only some of the sessions are listed.
pub fn remainder(listing: &Listing) -> Option<String> {
    let shown = listing.sessions.len();
    (shown < listing.total).then(|| {
        format!(
            "{} of {}; --all lists every one",
            grouped(shown as u64),
            count(listing.total, "session")
        )
    })
}

/// A line for each session that a command acts on.
pub fn briefly(page: &mut Page, sessions: &[Named]) {
    for Named { session_id, task } in sessions {
        page.row(&[(BOLD, session_id), (PLAIN, "  ")], (PLAIN, &one_line(task)));
    }
}
