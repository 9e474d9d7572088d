//! Works out what deleting sessions has to delete.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use tracer_model::Timestamp;
use tracer_model::record::Action;

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::listing::Named;
use crate::select::Target;

#[derive(Debug, Default)]
pub struct Removal {
    pub sessions: Vec<Named>,
    pub folders: Vec<PathBuf>,
    /// The ids of the records in each journal.
    pub records: BTreeMap<PathBuf, HashSet<String>>,
}

impl Removal {
    pub fn record_count(&self) -> usize {
        self.records.values().map(HashSet::len).sum()
    }
}

impl Archive<'_> {
    pub fn removal_of(&self, targets: &[Target]) -> Result<Removal> {
        let mut removal = Removal::default();
        for target in targets {
            self.add_to(&mut removal, target)?;
        }
        Ok(removal)
    }

    /// The sessions that were last active before `cutoff`, and the old records that are in no
    /// session, such as the prompts of a chat that changed nothing.
    pub fn removal_before(&self, cutoff: Timestamp) -> Result<Removal> {
        let mut removal = Removal::default();
        let sql = "SELECT DISTINCT CASE WHEN untraced THEN source ELSE folder END FROM sessions
                   WHERE started > 0 AND started < ? ORDER BY started";
        for source in self.column::<String>(sql, [cutoff.0])? {
            let target = self.target(&source);
            let timeline = self.timeline(&target)?;
            if timeline.last_active().max(timeline.session.header().ended()) < Some(cutoff) {
                self.add_to(&mut removal, &target)?;
            }
        }
        for source in
            self.column::<String>("SELECT source FROM sources WHERE source LIKE 'journal/%'", [])?
        {
            let Ok(joined) = self.join(&source) else { continue };
            let untraced = joined.untraced_positions();
            for (position, record) in joined.records.iter().enumerate() {
                let is_loose = joined.placements[position].session.is_none() && untraced.is_empty();
                // Its session may be there but unreadable, and then its actions must stay with it.
                if matches!(record.action, Action::Trace { .. }) && is_loose {
                    break;
                }
                if is_loose && record.at < cutoff {
                    removal
                        .records
                        .entry(self.file(&source))
                        .or_default()
                        .insert(record.id.clone());
                }
            }
        }
        Ok(removal)
    }

    fn add_to(&self, removal: &mut Removal, target: &Target) -> Result<()> {
        if let Target::Traced(folder) = target {
            if !folder.starts_with(self.workspace.store().folder()) {
                let problem = format!("{} is not a session of this workspace", folder.display());
                return Err(Error::question(problem, "`tracer ls` lists the sessions"));
            }
            if removal.folders.contains(folder) {
                return Ok(());
            }
            removal.folders.push(folder.clone());
        }
        match self.timeline(target) {
            Ok(timeline) => {
                removal.sessions.push(Named {
                    session_id: timeline.session.id.clone(),
                    task: timeline.session.header().task.clone(),
                });
                for action in timeline.actions {
                    removal
                        .records
                        .entry(action.journal.to_path_buf())
                        .or_default()
                        .insert(action.record.id);
                }
            }
            Err(Error::Store(_)) => removal
                .sessions
                .push(Named { session_id: self.name_of(target), task: "(unreadable)".into() }),
            Err(other) => return Err(other),
        }
        Ok(())
    }
}
