//! Queries about sessions, and the files that hold them.

use rusqlite::{Row, named_params};
use tracer_model::kinds::State;
use tracer_model::{RepoPath, SessionId, Timestamp};

use crate::database::{bound, text};
use crate::error::Result;
use crate::index::Index;
use crate::source::Source;
use crate::summary::Summary;

/// The ids of the sessions that name or changed `:file`, or something below it.
pub(crate) const SESSIONS_WITH_FILE: &str = "
    SELECT s.id FROM mentions m JOIN sessions s ON s.source = m.source
    WHERE m.path = :file OR (m.path > :file || '/' AND m.path < :file || '0')
    UNION SELECT session FROM changes WHERE path = :file OR (path > :file || '/' AND path < :file || '0')";

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub since: Option<Timestamp>,
    pub state: Option<State>,
    /// A file or a folder.
    pub file: Option<RepoPath>,
    pub limit: Option<usize>,
    pub offset: usize,
    /// Also the conversations that have changed nothing.
    pub with_chats: bool,
}

/// `:file` for a filter. The root holds every file, and so is no filter.
pub(crate) fn file_filter(file: Option<&RepoPath>) -> Option<&str> {
    file.filter(|file| !file.is_root()).map(RepoPath::as_str)
}

fn summary(row: &Row) -> rusqlite::Result<Summary> {
    serde_json::from_str(row.get_ref(0)?.as_str()?).map_err(|_| rusqlite::Error::InvalidQuery)
}

impl Index {
    /// One page of the sessions that match, newest first, and how many match in all.
    pub fn summaries(&self, filter: &Filter) -> Result<(Vec<Summary>, usize)> {
        let (since, file) = (filter.since.map(|since| since.0), file_filter(filter.file.as_ref()));
        let state = filter.state.as_ref().map(State::as_ref);
        let table = if filter.with_chats { "sessions_and_chats" } else { "sessions" };
        let matching = format!( "FROM {table} WHERE (:since IS NULL OR started >= :since) AND (:state IS NULL OR state = :state)
             AND (:file IS NULL OR id IN ({SESSIONS_WITH_FILE}))"
        );
        let total = match (since, state, file) {
            (None, None, None) if !filter.with_chats => self.session_count()?,
            _ => self.count(
                &format!("SELECT count(*) {matching}"),
                named_params! { ":since": since, ":state": state, ":file": file },
            )?,
        };
        let sql = format!(
            "SELECT summary, source, file_count, (SELECT max(host) FROM links WHERE session = id)
             {matching} ORDER BY started DESC, source DESC LIMIT :limit OFFSET :offset"
        );
        let values = named_params! {
            ":since": since, ":state": state, ":file": file,
            ":limit": bound(filter.limit), ":offset": bound(Some(filter.offset)),
        };
        let workspace = self.workspace();
        let summaries = self.rows(&sql, values, |row| {
            let file = workspace.shown_path(&text::<Source>(row, 1)?.file(workspace.store()));
            let mut summary = Summary { file, file_count: row.get(2)?, ..summary(row)? };
            summary.origin.host = summary.origin.host.or(row.get(3)?);
            Ok(summary)
        })?;
        Ok((summaries, total))
    }

    /// When the session began, if it is listed, is in `state`, and names or changed `file`.
    pub fn start_if_matching(
        &self,
        id: &SessionId,
        state: Option<&State>,
        file: Option<&RepoPath>,
    ) -> Result<Option<Timestamp>> {
        let sql = format!(
            "SELECT started FROM sessions WHERE id = :id AND (:state IS NULL OR state = :state)
             AND (:file IS NULL OR id IN ({SESSIONS_WITH_FILE}))"
        );
        let values = named_params! { ":id": id.as_str(), ":state": state.map(State::as_ref), ":file": file_filter(file) };
        Ok(self.rows::<_, Vec<_>>(&sql, values, |row| row.get(0))?.pop().map(Timestamp))
    }

    /// The traced sessions that a journal has markers of, the earliest first.
    pub fn traces_kept_in(&self, journal: &Source) -> Result<Vec<SessionId>> {
        let sql = "SELECT DISTINCT s.id FROM links l JOIN sessions s ON s.id = l.session
                   WHERE l.source = ? AND NOT s.untraced ORDER BY s.started";
        self.texts(sql, [journal.as_str()])
    }

    /// A number that changes whenever any trace or journal does.
    pub fn stamp_of_all(&self) -> Result<i64> {
        let stamps: Vec<i64> = self.rows("SELECT stamp FROM sources", (), |row| row.get(0))?;
        Ok(stamps.into_iter().fold(0, i64::wrapping_add))
    }

    fn count(&self, sql: &str, values: impl rusqlite::Params + Copy) -> Result<usize> {
        let counts: Vec<u32> = self.rows(sql, values, |row| row.get(0))?;
        Ok(counts.iter().sum::<u32>() as usize)
    }

    pub fn session_count(&self) -> Result<usize> {
        // Both counts come from an index, where one of the view would read every row.
        let sql = "SELECT (SELECT count(*) FROM all_sessions) - count(*) FROM all_sessions INDEXED BY unlisted_sessions
                   WHERE is_chat OR (is_from_outside AND file_count = 0)";
        self.count(sql, ())
    }

    pub fn task_of(&self, id: &SessionId) -> Result<Option<String>> {
        let sql = "SELECT summary FROM sessions WHERE id = ? ORDER BY source DESC LIMIT 1";
        Ok(self.rows::<_, Vec<_>>(sql, [id.as_str()], summary)?.pop().map(|summary| summary.task))
    }

    /// The program that ran the session's agent, if a record says so.
    pub fn host_of(&self, id: &SessionId) -> Result<Option<String>> {
        let sql = "SELECT summary FROM sessions WHERE id = ?";
        let summaries: Vec<_> = self.rows(sql, [id.as_str()], summary)?;
        if let Some(host) = summaries.into_iter().find_map(|summary| summary.origin.host) {
            return Ok(Some(host));
        }
        let sql = "SELECT host FROM links WHERE session = ? AND host IS NOT NULL ORDER BY host";
        Ok(self.texts(sql, [id.as_str()])?.pop())
    }

    pub fn latest(&self) -> Result<Option<Source>> {
        let sql = "SELECT source FROM sessions ORDER BY started DESC, source DESC LIMIT 1";
        Ok(self.texts(sql, ())?.pop())
    }

    /// The sessions whose ids start with `prefix`, as it is or in lower case. If there are none, the chats.
    pub fn starting_with(&self, prefix: &str) -> Result<Vec<(SessionId, Source)>> {
        let among = |table: &str| -> Result<Vec<_>> {
            // 1114111 is the last character of Unicode.
            let sql = format!(
                "SELECT id, source FROM {table} WHERE id >= ?1 AND id < ?1 || char(1114111)
                 OR id >= lower(?1) AND id < lower(?1) || char(1114111)"
            );
            self.rows(&sql, [prefix], |row| Ok((text(row, 0)?, text(row, 1)?)))
        };
        let sessions = among("sessions")?;
        if sessions.is_empty() { among("sessions_and_chats") } else { Ok(sessions) }
    }

    pub fn started_since(&self, since: Timestamp) -> Result<Vec<SessionId>> {
        self.texts("SELECT id FROM sessions WHERE started >= ?", [since.0])
    }

    /// The oldest first. A session whose start is unknown is left out.
    pub fn started_before(&self, cutoff: Timestamp) -> Result<Vec<Source>> {
        let sql = "SELECT source FROM sessions WHERE started > 0 AND started < ? ORDER BY started";
        self.texts(sql, [cutoff.0])
    }

    pub fn active_since(&self, since: Timestamp) -> Result<Vec<SessionId>> {
        self.texts("SELECT id FROM sessions WHERE until >= ?", [since.0])
    }

    pub fn active_on_branch(&self, branch: &str, since: Timestamp) -> Result<Vec<SessionId>> {
        self.texts("SELECT id FROM sessions WHERE branch = ? AND until >= ?", (branch, since.0))
    }

    /// The earliest time at which something may belong to the session.
    pub fn beginning_of(&self, id: &SessionId) -> Result<Option<Timestamp>> {
        let sql = "SELECT started FROM all_sessions WHERE id = ?1 UNION ALL SELECT since FROM links WHERE session = ?1";
        let times: Vec<i64> = self.rows(sql, [id.as_str()], |row| row.get(0))?;
        Ok(times.into_iter().min().map(Timestamp))
    }

    /// In the order they were started. If several days have a folder of this name, the latest counts.
    pub fn traces_of(&self, id: &SessionId) -> Result<Vec<Source>> {
        let sql = "SELECT source FROM all_sessions WHERE id = ?1 AND folder =
                   (SELECT max(folder) FROM all_sessions WHERE id = ?1 AND NOT untraced) ORDER BY source";
        self.texts(sql, [id.as_str()])
    }

    /// `traces_of` each session behind the latest changes of a file.
    pub fn traces_behind(
        &self,
        path: &RepoPath,
        changes: usize,
    ) -> Result<Vec<(SessionId, Source)>> {
        let sql = "SELECT id, source FROM all_sessions s
                   WHERE id IN (SELECT session FROM changes WHERE path = ? AND has_lines ORDER BY at DESC LIMIT ?)
                   AND folder = (SELECT max(folder) FROM all_sessions WHERE id = s.id AND NOT untraced) ORDER BY id, source";
        self.rows(sql, (path.as_str(), bound(Some(changes))), |row| {
            Ok((text(row, 0)?, text(row, 1)?))
        })
    }

    /// The journals that are shown as the untraced session with this id. Each root of a window has its own.
    pub fn untraced_journals(&self, id: &SessionId) -> Result<Vec<Source>> {
        self.texts("SELECT source FROM sessions WHERE id = ? AND untraced", [id.as_str()])
    }

    /// The journals that hold actions of a session.
    pub fn journals_of(&self, id: &SessionId) -> Result<Vec<Source>> {
        let sql = "SELECT source FROM links WHERE session = ?1 UNION SELECT source FROM changes WHERE session = ?1";
        self.texts(sql, [id.as_str()])
    }

    pub fn journals(&self) -> Result<Vec<Source>> {
        self.texts("SELECT source FROM sources WHERE source LIKE '%.jsonl'", ())
    }

    pub fn subagent_journals_since(&self, since: Timestamp) -> Result<Vec<Source>> {
        self.texts("SELECT source FROM subagent_journals WHERE until >= ?", [since.0])
    }

    /// A number that changes whenever one of the session's traces or journals does.
    pub fn stamp_of(&self, id: &SessionId) -> Result<i64> {
        let sql = "SELECT stamp FROM sources WHERE source IN (SELECT source FROM sessions WHERE id = ?1
                   UNION SELECT source FROM links WHERE session = ?1 UNION SELECT source FROM changes WHERE session = ?1)";
        let stamps: Vec<i64> = self.rows(sql, [id.as_str()], |row| row.get(0))?;
        Ok(stamps.into_iter().fold(0, i64::wrapping_add))
    }

    /// The sources that could not be read in full, each with what is wrong with it.
    pub fn problems(&self) -> Result<Vec<(Source, String)>> {
        let sql = "SELECT source, problem FROM sources WHERE problem IS NOT NULL";
        self.rows(sql, (), |row| Ok((text(row, 0)?, row.get(1)?)))
    }
}
