//! The sessions of a workspace, newest first.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};
use tracer_model::Timestamp;
use tracer_model::kinds::{Outcome, State};
use tracer_model::mark::Mark;
use tracer_model::trace::Header;
use tracer_model::usage::Stats;

use crate::archive::Archive;
use crate::error::Result;
use crate::session::Unreadable;

/// The ids of the sessions that name or changed `:file`, or something below it.
pub(crate) const SESSIONS_WITH_FILE: &str = "
    SELECT s.id FROM mentions m JOIN sessions s ON s.source = m.source
    WHERE m.path = :file OR (m.path > :file || '/' AND m.path < :file || '0')
    UNION SELECT session FROM changes WHERE path = :file OR (path > :file || '/' AND path < :file || '0')";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub session_id: String,
    pub slug: String,
    pub task: String,
    pub started_at: String,
    pub ended_at: Option<String>,
    pub outcome: Option<Outcome>,
    pub event_count: usize,
    pub cursor_stats: Stats,
    /// The trace file, or the journal of an untraced conversation.
    pub file: String,
    pub adr_id: Option<String>,
    /// How many files were changed, whether declared or observed.
    pub file_count: u32,
    pub untraced: bool,
    pub marks: Vec<Mark>,
}

impl Summary {
    pub(crate) fn new(id: &str, header: &Header, event_count: usize, untraced: bool) -> Self {
        let Header { slug, task, started_at, ended_at, outcome, cursor_stats, adr_id, .. } =
            header.clone();
        let (session_id, file, file_count) = (id.into(), String::new(), 0);
        Self {
            session_id,
            slug,
            task,
            started_at,
            ended_at,
            outcome,
            event_count,
            cursor_stats,
            file,
            adr_id,
            file_count,
            untraced,
            marks: Vec::new(),
        }
    }

    pub fn state(&self) -> State {
        match self.untraced {
            true => State::Untraced,
            false => State::of_trace(self.outcome.as_ref(), self.ended_at.is_some()),
        }
    }
}

/// Enough of a session for a person to recognise it.
#[derive(Clone, Debug, Serialize)]
pub struct Named {
    pub session_id: String,
    pub task: String,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub since: Option<Timestamp>,
    pub state: Option<State>,
    /// A stored path, of a file or a folder.
    pub file: Option<String>,
    pub limit: Option<usize>,
    pub offset: usize,
}

#[derive(Debug, Serialize)]
pub struct Listing {
    pub sessions: Vec<Summary>,
    /// How many sessions match, whatever the limit.
    pub total: usize,
    pub unreadable: Vec<Unreadable>,
}

impl Archive<'_> {
    pub fn list(&self, filter: &Filter) -> Result<Listing> {
        let file = filter.file.as_deref().filter(|file| *file != ".");
        let since = filter.since.map(|since| since.0);
        let matching = format!(
            "FROM sessions WHERE (:since IS NULL OR started >= :since) AND (:state IS NULL OR state = :state)
             AND (:file IS NULL OR id IN ({SESSIONS_WITH_FILE}))"
        );
        let total: Vec<u32> = match (since, &filter.state, file) {
            (None, None, None) => self.column("SELECT count(*) FROM sessions", [])?,
            _ => self.column(
                &format!("SELECT count(*) {matching}"),
                named_params! { ":since": since, ":state": filter.state.as_ref().map(State::as_ref), ":file": file },
            )?,
        };
        let sql = format!(
            "SELECT summary, source, file_count {matching} ORDER BY started DESC, source DESC LIMIT :limit OFFSET :offset"
        );
        let bound = |number: usize| i64::try_from(number).unwrap_or(i64::MAX);
        let values = named_params! {
            ":since": since, ":state": filter.state.as_ref().map(State::as_ref), ":file": file,
            ":limit": filter.limit.map_or(-1, bound), ":offset": bound(filter.offset),
        };
        let store = self.workspace.shown_path(self.workspace.store().folder());
        let marks = self.marks();
        let sessions = self.rows(&sql, values, |row| {
            let summary: Summary = serde_json::from_str(row.get_ref(0)?.as_str()?)
                .map_err(|_| rusqlite::Error::InvalidQuery)?;
            Ok(Summary {
                file: format!("{store}/{}", row.get_ref(1)?.as_str()?),
                file_count: row.get(2)?,
                marks: marks.get(&summary.session_id).cloned().unwrap_or_default(),
                ..summary
            })
        })?;
        Ok(Listing {
            sessions,
            total: total.iter().sum::<u32>() as usize,
            unreadable: self.unreadable()?,
        })
    }

    pub fn unreadable(&self) -> Result<Vec<Unreadable>> {
        self.rows("SELECT source, problem FROM sources WHERE problem IS NOT NULL", [], |row| {
            Ok(Unreadable {
                file: self.workspace.shown_path(&self.file(row.get_ref(0)?.as_str()?)),
                error: row.get(1)?,
            })
        })
    }
}
