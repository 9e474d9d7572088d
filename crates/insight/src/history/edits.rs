use tracer_index::Change;
use tracer_model::fingerprint::Line;
use tracer_model::record::{Action, Edit};
use tracer_model::{RepoPath, Timestamp};
use tracer_store::journal::Journal;

use crate::archive::Archive;
use crate::error::Result;

/// An edit that has fingerprints, and where the join put it.
pub(crate) struct RecordedEdit {
    pub change: Change,
    pub edit: Edit,
    /// Its time, or a later one if the clock had stepped back.
    pub sorts_at: Timestamp,
}

impl RecordedEdit {
    pub(crate) fn lines(&self) -> &[Line] {
        self.edit.lines.as_ref().map_or(&[], |image| &image.0)
    }
}

pub(crate) fn edits_of(archive: &Archive, path: &RepoPath) -> Result<Vec<RecordedEdit>> {
    let load = |change: Change| {
        let record = Journal::read_at(&archive.file(&change.journal), change.offset)?;
        let Action::Edit(edit) = record.action else { return None };
        let sorts_at = record.sorts_at.unwrap_or(change.at).max(change.at);
        // The journal may have been rewritten since it was indexed.
        (edit.path == *path && edit.lines.is_some()).then_some(RecordedEdit {
            change,
            edit,
            sorts_at,
        })
    };
    Ok(archive.index.changes_with_lines(path)?.into_iter().filter_map(load).collect())
}
