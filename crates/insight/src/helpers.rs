//! The conversations of Cursor's subagents, which mostly have no link to their parents.

use tracer_model::record::Action;

use crate::archive::Archive;
use crate::error::Result;
use crate::join::{self, Joined, Placement};

impl Joined {
    /// Whether this looks like a subagent's conversation, which has no prompt and no end.
    pub(crate) fn is_helper(&self) -> bool {
        let is_own = |action: &Action| {
            matches!(action, Action::Prompt { .. } | Action::TurnEnd { .. } | Action::Trace { .. })
        };
        !self.records.iter().any(|record| is_own(&record.action))
    }
}

impl Archive<'_> {
    /// A Cursor subagent's journal has no link to its parent. Where it changed a file that exactly
    /// one open session claims, and that claim needs a change to bear it out, this is that change.
    pub(crate) fn adopt_helper(&self, joined: &mut Joined) -> Result<()> {
        let sql = "SELECT DISTINCT s.id FROM mentions m JOIN sessions s ON s.source = m.source
                   WHERE m.path = ?1 AND m.changed AND s.until >= ?2 AND (
                     EXISTS (SELECT 1 FROM links WHERE session = s.id AND subagent AND since <= ?2)
                     OR s.started <= ?2 AND NOT EXISTS (
                       SELECT 1 FROM changes c WHERE c.session = s.id AND c.path = ?1 AND NOT c.helper))";
        for (record, placement) in joined.records.iter().zip(&mut joined.placements) {
            let (Some(path), at) = (record.action.changed_path(), record.at) else {
                continue;
            };
            let claimants: Vec<String> = self.column(sql, (path, at.0))?;
            let [claimant] = &claimants[..] else { continue };
            let Some(session) = self.session(claimant) else { continue };
            let step = join::nearest_in_time(&session, session.claims_on(path), at);
            let known = joined.sessions.iter().position(|known| known.id == session.id);
            let place = known.unwrap_or_else(|| {
                joined.sessions.push(session);
                joined.sessions.len() - 1
            });
            *placement = Placement { session: Some(place), step, after: step };
        }
        Ok(())
    }
}
