//! Goes through all sessions one at a time, so that memory does not grow with the store.

use std::collections::{BTreeMap, BTreeSet};

use tracer_model::Timestamp;
use tracer_model::mark::{self, Mark};

use crate::archive::Archive;
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::timeline::Timeline;

impl Archive<'_> {
    /// The marks that stand, by session.
    pub(crate) fn marks(&self) -> BTreeMap<String, Vec<Mark>> {
        let store = self.workspace.store();
        let all = store
            .marked_sessions()
            .into_iter()
            .map(|id| (id.to_string(), mark::standing(&store.mark_history(&id).0)));
        all.filter(|(_, marks)| !marks.is_empty()).collect()
    }

    pub(crate) fn started_since(&self, since: Option<Timestamp>) -> Result<BTreeSet<String>> {
        let ids = self.column(
            "SELECT id FROM sessions WHERE started >= ?",
            [since.map_or(i64::MIN, |since| since.0)],
        )?;
        Ok(ids.into_iter().collect())
    }

    /// The sessions that were active or marked since then.
    pub fn changed_since(&self, since: Option<Timestamp>) -> Result<BTreeSet<String>> {
        let (store, since) = (self.workspace.store(), since.unwrap_or(Timestamp(i64::MIN)));
        let mut ids: BTreeSet<String> = self
            .column("SELECT id FROM sessions WHERE until >= ?", [since.0])?
            .into_iter()
            .collect();
        let marked = store
            .marked_sessions()
            .into_iter()
            .filter(|id| store.mark_history(id).0.iter().any(|mark| mark.at >= since));
        ids.extend(marked.map(|id| id.to_string()));
        Ok(ids)
    }

    pub fn survey<E: From<Error>>(
        &self,
        ids: &BTreeSet<String>,
        mut visit: impl FnMut(&Timeline, &Audit) -> Result<(), E>,
    ) -> Result<(), E> {
        for id in ids {
            if let Some(timeline) = self.timeline_of(id)? {
                visit(&timeline, &Audit::new(&timeline, &self.settings))?;
            }
            self.forget_sessions();
        }
        Ok(())
    }
}
