//! Queries about claims. A session claims a file when one of its steps lists the file as changed.

use tracer_model::{RepoPath, SessionId, Timestamp};

use crate::database::bound;
use crate::error::Result;
use crate::index::Index;

#[derive(Clone, Copy, Default)]
pub struct ClaimFilter {
    /// Only the sessions that were aborted, or only the others.
    pub aborted: Option<bool>,
    pub active_since: Option<Timestamp>,
    pub limit: Option<usize>,
}

impl Index {
    /// The sessions that claim `path`, the latest first.
    pub fn claimants(&self, path: &RepoPath, filter: ClaimFilter) -> Result<Vec<SessionId>> {
        let sql = "SELECT s.id FROM mentions m JOIN all_sessions s ON s.source = m.source
                   WHERE m.path = ?1 AND m.changed AND (?2 IS NULL OR (s.state = 'aborted') = ?2)
                   AND (?3 IS NULL OR s.until >= ?3) ORDER BY s.started DESC LIMIT ?4";
        let since = filter.active_since.map(|since| since.0);
        self.texts(sql, (path.as_str(), filter.aborted, since, bound(filter.limit)))
    }

    /// The same, but only those in which no hook saw which lines of it changed, or saw it deleted.
    pub fn claimants_without_lines(&self, path: &RepoPath, limit: usize) -> Result<Vec<SessionId>> {
        let sql = "SELECT s.id FROM mentions m JOIN all_sessions s ON s.source = m.source WHERE m.path = ?1 AND m.changed
                   AND NOT EXISTS (SELECT 1 FROM changes c WHERE c.session = s.id AND c.path = ?1
                                   AND (c.has_lines AND NOT c.is_formatting OR c.is_deletion))
                   GROUP BY s.id ORDER BY max(s.started) DESC LIMIT ?2";
        self.texts(sql, (path.as_str(), bound(Some(limit))))
    }

    /// The sessions that claim `path` and were open at that time, and that either used a subagent or
    /// made no change of their own to the file.
    pub fn claimants_that_may_have_delegated(
        &self,
        path: &RepoPath,
        at: Timestamp,
    ) -> Result<Vec<SessionId>> {
        let sql = "SELECT DISTINCT s.id FROM mentions m JOIN all_sessions s ON s.source = m.source
                   WHERE m.path = ?1 AND m.changed AND s.until >= ?2 AND (
                     EXISTS (SELECT 1 FROM links WHERE session = s.id AND subagent AND since <= ?2)
                     OR s.started <= ?2 AND NOT EXISTS (
                       SELECT 1 FROM changes c WHERE c.session = s.id AND c.path = ?1 AND NOT c.by_subagent))";
        self.texts(sql, (path.as_str(), at.0))
    }

    /// The paths at or below `path` that a step lists as changed, or that an agent was seen to change.
    pub fn changed_within(&self, path: &RepoPath, limit: usize) -> Result<Vec<RepoPath>> {
        let sql = "SELECT path FROM mentions WHERE changed AND (path = ?1 OR path > ?1 || '/' AND path < ?1 || '0')
                   UNION SELECT path FROM changes WHERE (step IS NOT NULL OR NOT is_formatting) AND (path = ?1 OR path > ?1 || '/' AND path < ?1 || '0')
                   LIMIT ?2";
        self.texts(sql, (path.as_str(), bound(Some(limit))))
    }
}
